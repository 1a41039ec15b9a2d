import { z } from "zod";
import { findNextQuestionOffer, recordAnswer } from "../../src/application/answers.js";
import type { Application } from "../../src/application/application.js";
import { createQuestionParts } from "../../src/conversation/cards/question.js";
import { formatCardPartsAsText } from "../../src/conversation/messages/card-builders.js";
import type { QuestionView } from "../../src/engine/views.js";
import { UserError } from "../../src/errors.js";
import { selectVisibleColumns, toOptionRecord } from "../../src/exchange/json-records.js";

const nonEmptyString = z.string().min(1);

const REQUEST_SCHEMA = z.discriminatedUnion("op", [
  z.object({ op: z.literal("next"), person: nonEmptyString, utterance: nonEmptyString.optional() }),
  z.object({
    op: z.literal("answer"),
    person: nonEmptyString,
    question: nonEmptyString,
    choice: nonEmptyString,
    seconds: z.number().nonnegative().nullish(),
  }),
]);

/** Handles one input line of `label --json` and returns the reply. */
export async function handleLabelRequest(
  line: string,
  application: Application,
  expert: boolean,
): Promise<Record<string, unknown>> {
  const request = parseLabelProtocolRequest(line);
  const session = application.openSession({ role: "operator", person: request.person, isExpert: expert });
  if (request.op === "next") {
    const offer = await findNextQuestionOffer(session, { utterance: request.utterance });
    return { question: offer && toQuestionRecord(application, offer.question) };
  }
  const { question, choice, seconds } = request;
  const { careless } = recordAnswer(session, { question, choice, seconds: seconds ?? undefined });
  return { ok: true, careless };
}

function parseLabelProtocolRequest(line: string): z.infer<typeof REQUEST_SCHEMA> {
  let json: unknown;
  try {
    // PowerShell starts what it pipes with a byte-order mark, which `trim` removes.
    json = JSON.parse(line.trim());
  } catch {
    throw new UserError('Each line must be JSON, such as {"op": "next", "person": "ann"}.');
  }
  const { data, error } = REQUEST_SCHEMA.safeParse(json);
  if (data) return data;
  throw new UserError(error.issues.map(({ path, message }) => [...path, message].join(": ")).join("; "));
}

function toQuestionRecord(application: Application, question: QuestionView): Record<string, unknown> {
  const { id, utterance, text, example, scene, options } = question;
  const shown = Object.fromEntries(scene.tables.map((table) => [table.name, selectVisibleColumns(table)]));
  return {
    id,
    utterance,
    text,
    card: formatCardPartsAsText(createQuestionParts({ application }, question)),
    ...(scene.text === undefined && { shown }),
    ...example,
    notes: scene.notes,
    options: options.map(toOptionRecord),
  };
}
