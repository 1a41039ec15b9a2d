import type { RequestExportOptions } from "../../application/exchange/export.js";
import { listHeldRequests } from "../../application/knowledge.js";
import { yieldToEventLoop } from "../../event-loop.js";
import { EXPORT_FORMATS, isExportFormat } from "../../exchange/export-formats.js";
import { LIMITS } from "../../limits.js";
import {
  createDeferredResponse,
  createFormResponse,
  createUserError,
  type InteractionContext,
} from "../context/interaction-context.js";
import { createButtonRows, createOptionalNote, createPhraseCard, truncateText } from "../messages/card-builders.js";
import { formatList, formatPhrase } from "../messages/phrases.js";
import type { Card } from "../platform/card.js";
import type { FormSubmission, PrivateResponse, UploadedFile } from "../platform/events.js";
import { buildActionId, createButton, toPrimaryButton } from "../routing/action-ids.js";

const MAX_FILE_MEGABYTES = LIMITS.uploadBytes / 2 ** 20;
const MAX_QUOTED_FIELDS_LENGTH = 200;

type UploadPurpose = "upload" | "audit";

/** `source` is the default for entries that do not specify one. */
export function openUploadForm(
  interaction: InteractionContext,
  purpose: UploadPurpose,
  source: string,
): PrivateResponse {
  interaction.assertCanPostCards();
  return createFormResponse({
    id: buildActionId(purpose, source && interaction.scope.getSourceName(source)),
    title: formatPhrase(`form.${purpose}Title`),
    fields: [
      { kind: "file", name: "file", label: formatPhrase("form.file"), hint: formatPhrase(`form.${purpose}Hint`) },
    ],
  });
}

export function submitUpload(
  interaction: InteractionContext,
  { upload: file }: FormSubmission,
  purpose: UploadPurpose,
  source = "",
): PrivateResponse {
  if (!file) throw createUserError("files.none");
  return createDeferredResponse(importFile(interaction, file, purpose, source));
}

async function importFile(
  interaction: InteractionContext,
  file: UploadedFile,
  purpose: UploadPurpose,
  source: string,
): Promise<Card[]> {
  const { chat, session } = interaction;
  const { importRequests } = await import("../../application/exchange/import.js");
  const ignoredFields: string[] = [];
  const { ids, addedCount, withoutProgramsCount } = await importRequests(session, file, {
    source: source || undefined,
    audit: purpose === "audit",
    onIgnored: (fields) => ignoredFields.push(...fields),
  });
  const warnings = createOptionalNote([
    addedCount < ids.length && formatPhrase("files.known", { count: ids.length - addedCount }),
    ignoredFields.length > 0 &&
      formatPhrase("files.ignored", { fields: truncateText(ignoredFields.join(", "), MAX_QUOTED_FIELDS_LENGTH) }),
    addedCount > 0 && !chat.local && formatPhrase("files.paced", { most: chat.maxOpenCards }),
    withoutProgramsCount > 0 &&
      !chat.application.hasModel &&
      formatPhrase("files.noModel", { count: withoutProgramsCount }),
  ]);
  const nextButtonRows = createButtonRows([toPrimaryButton(createButton("next", "next"))]);
  return [createPhraseCard("files.added", { count: addedCount, name: file.name }, ...warnings, ...nextButtonRows)];
}

/** `argument` may contain a format name, then a source's name, and "all" to include unverified utterances. */
export function exportUtterances(interaction: InteractionContext, argument: string): PrivateResponse {
  const tokens = argument.toLowerCase().split(/\s+/).filter(Boolean);
  const [format = "jsonl", source, ...extraTokens] = tokens.filter((word) => word !== "all");
  if (!isExportFormat(format) || extraTokens.length > 0 || (source && !interaction.scope.findSourceName(source))) {
    throw createUserError("files.unknownFormat", { formats: formatList(Object.keys(EXPORT_FORMATS)) });
  }
  return createDeferredResponse(createExportCards(interaction, { format, source, all: tokens.includes("all") }));
}

async function createExportCards(interaction: InteractionContext, options: RequestExportOptions): Promise<Card[]> {
  const { format, source, all } = options;
  const { session, scope } = interaction;
  if (scope.listUtterances({ source, statuses: all ? undefined : ["verified"], limit: 1 }).length === 0) {
    return [createPhraseCard(all ? "status.empty" : "files.nothingVerified")];
  }
  const { exportRequests } = await import("../../application/exchange/export.js");
  const chunks: Buffer[] = [];
  let byteCount = 0;
  for await (const chunk of exportRequests(session, options)) {
    chunks.push(Buffer.from(chunk));
    byteCount += Buffer.byteLength(chunk);
    if (byteCount > LIMITS.uploadBytes)
      throw createUserError("files.exportTooLarge", { most: MAX_FILE_MEGABYTES, format });
    // Keeps clicks responsive during a long export.
    await yieldToEventLoop();
  }
  const heldCount = all ? 0 : listHeldRequests(session, source).length;
  const file = { name: `apel-${format}.${EXPORT_FORMATS[format].extension}`, bytes: Buffer.concat(chunks) };
  return [
    {
      ...createPhraseCard(
        all ? "files.exportAll" : "files.export",
        { format },
        ...createOptionalNote([heldCount > 0 && formatPhrase("files.held", { count: heldCount })]),
        ...interaction.createFileDeliveryNote(),
      ),
      file,
    },
  ];
}
