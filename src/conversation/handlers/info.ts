import { STATUSES, type UtteranceSummary } from "../../engine/views.js";
import { getOrCreateUtteranceHandle } from "../../store/chat/handles.js";
import { createCardResponse, createUserError, type InteractionContext } from "../context/interaction-context.js";
import {
  createButtonRows,
  createHeading,
  createPhraseCard,
  createPhraseNotePart,
  createTextPart,
  truncateText,
} from "../messages/card-builders.js";
import { formatList, formatPhrase } from "../messages/phrases.js";
import type { CardPart } from "../platform/card.js";
import type { PrivateResponse } from "../platform/events.js";
import { showPrivateOutcome } from "../results/private-results.js";
import { type ButtonAction, buildActionId, createButton, toPrimaryButton } from "../routing/action-ids.js";
import { listSlashSubcommands } from "../routing/command-list.js";

const MAX_LISTED_UTTERANCES = 5;
const MAX_LIST_ITEM_LENGTH = 120;

export function showHelp(interaction: InteractionContext): PrivateResponse {
  const lines = listSlashSubcommands()
    .filter(({ permission }) => interaction.session.hasPermission(permission))
    .map(({ name, argument, description }) =>
      formatPhrase("help.line", {
        usage: argument?.required ? `${name} ${argument.name.toUpperCase()}` : name,
        description,
      }),
    );
  const buttons = createButtonRows([
    toPrimaryButton(createButton("next", "next")),
    createButton("tutorial", "lesson", 0),
  ]);
  return createCardResponse(createPhraseCard("help.about", {}, createTextPart(lines.join("\n")), ...buttons));
}

export function showSources(interaction: InteractionContext): PrivateResponse {
  const lines = interaction.scope
    .listSources()
    .map(({ name, description }) =>
      description ? `${name}: ${truncateText(description, MAX_LIST_ITEM_LENGTH)}` : name,
    );
  return createCardResponse(
    createPhraseCard(
      "status.sources",
      {},
      createTextPart(lines.join("\n")),
      createPhraseNotePart("status.sourcesNote"),
    ),
  );
}

/** Creates a numbered list of `summaries`, with one `action` button per item. */
export function createUtteranceList(
  interaction: InteractionContext,
  summaries: UtteranceSummary[],
  action: ButtonAction,
): CardPart[] {
  const lines = summaries.map(({ status, text }, index) =>
    formatPhrase("status.line", {
      number: index + 1,
      label: formatPhrase(`label.${status}`),
      request: truncateText(text, MAX_LIST_ITEM_LENGTH),
    }),
  );
  const buttons = summaries.map(({ id }, index) => ({
    id: buildActionId(action, getOrCreateUtteranceHandle(interaction.chat.store, id)),
    label: formatPhrase("button.numbered", { number: index + 1 }),
  }));
  return [createTextPart(lines.join("\n")), ...createButtonRows(buttons)];
}

export function showStatus(interaction: InteractionContext): PrivateResponse {
  const { scope } = interaction;
  const counts = scope.countUtterances();
  const statusCounts = STATUSES.filter((name) => counts[name] > 0).map(
    (name) => `${counts[name]} ${formatPhrase(`label.${name}`).toLowerCase()}`,
  );
  if (statusCounts.length === 0) return createCardResponse(createPhraseCard("status.empty"));
  const listOptions = { newestFirst: true, limit: MAX_LISTED_UTTERANCES };
  const ownUtterances = scope.listUtterances({ ...listOptions, asker: interaction.person });
  const listed =
    ownUtterances.length > 0 ? ownUtterances : scope.listUtterances({ ...listOptions, statuses: ["verified"] });
  const title = createHeading(formatPhrase(ownUtterances.length > 0 ? "status.yours" : "status.verified"));
  return createCardResponse(
    createPhraseCard(
      "status.counts",
      { counts: formatList(statusCounts) },
      ...(listed.length > 0 ? [title, ...createUtteranceList(interaction, listed, "show")] : []),
      ...createButtonRows([counts.open + counts.preparing > 0 && toPrimaryButton(createButton("next", "next"))]),
    ),
  );
}

export function showUtterance(interaction: InteractionContext, id: string): PrivateResponse {
  if (id === "") throw createUserError("status.showWhich");
  const view = interaction.scope.getUtterance(id);
  const reviewButton =
    interaction.session.hasPermission("review") &&
    !view.discarded &&
    createButton("review", "review", getOrCreateUtteranceHandle(interaction.chat.store, id));
  return showPrivateOutcome(interaction, view, { detailed: true, buttons: [reviewButton] });
}
