import {
  isRealDataAllowedInChat,
  isVerified,
  queryLeadingReadings,
  queryRealData,
} from "../../application/real-data.js";
import type { UtteranceView } from "../../engine/views.js";
import {
  createDescriptionParts,
  createOutcomeCard,
  createProvisionalCard,
  type OutcomeCardOptions,
} from "../cards/outcome.js";
import { createResultActionParts } from "../cards/result-actions.js";
import {
  createCardResponse,
  createDeferredResponse,
  createUserError,
  type InteractionContext,
} from "../context/interaction-context.js";
import { createCard, createHeading, createOptionalNote, createTextPart } from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { Card } from "../platform/card.js";
import type { PrivateResponse } from "../platform/events.js";
import { buildFailureView } from "./post-results.js";
import { waitForQuery } from "./query-wait.js";
import { createResultFile, MAX_FILE_ROWS } from "./result-file.js";
import {
  addQueryTime,
  buildProvisionalView,
  buildResultView,
  createResultViewParts,
  MAX_DISPLAY_QUERY_ROWS,
} from "./result-view.js";

type PrivateOutcomeOptions = Omit<OutcomeCardOptions, "channel" | "result">;

export function hasRealResult({ scope }: InteractionContext, view: UtteranceView): boolean {
  return isVerified(view) && isRealDataAllowedInChat(scope, view.source);
}

/** Returns the outcome of `view`, led by its result if it is verified and its source shows results. */
export async function createPrivateOutcomeCard(
  interaction: InteractionContext,
  view: UtteranceView,
  options: PrivateOutcomeOptions = {},
): Promise<Card> {
  const { chat, channel, session } = interaction;
  if (!hasRealResult(interaction, view)) return createOutcomeCard(chat, view, { ...options, channel });
  const query = queryRealData(session, view.id, MAX_DISPLAY_QUERY_ROWS).then(
    (queried) => ({ view: queried.view, result: addQueryTime(buildResultView(queried.result), chat.now()) }),
    (error) => ({ view, result: buildFailureView(error, (fault) => chat.reportError(fault)) }),
  );
  // The terminal has no posts, so this card is the only place for the result.
  const outcome = (await (chat.local ? query : waitForQuery(query))) ?? {
    view,
    result: { notes: [formatPhrase("result.slow")] },
  };
  return createOutcomeCard(chat, outcome.view, { ...options, channel, result: outcome.result });
}

/** Like `createPrivateOutcomeCard`, but responds at once if there is no query to run. */
export function showPrivateOutcome(
  interaction: InteractionContext,
  view: UtteranceView,
  options: PrivateOutcomeOptions = {},
): PrivateResponse {
  const { chat, channel } = interaction;
  return hasRealResult(interaction, view)
    ? createDeferredResponse(createPrivateOutcomeCard(interaction, view, options).then((card) => [card]))
    : createCardResponse(createOutcomeCard(chat, view, { ...options, channel }));
}

/** Returns the provisional answer to request `id`, or no card if there is none in time. */
export async function createProvisionalCards(
  { chat, session, scope }: InteractionContext,
  id: string,
): Promise<Card[]> {
  if (!isRealDataAllowedInChat(scope, scope.getUtterance(id).source)) return [];
  // A failure is reported with the verified result, which runs the query again.
  const query = Promise.try(() => queryLeadingReadings(session, id, MAX_DISPLAY_QUERY_ROWS)).catch(() => undefined);
  const queried = await waitForQuery(query, chat.provisionalTimeoutMs);
  const result = queried && buildProvisionalView(queried.readings);
  return result?.summary ? [createProvisionalCard(result)] : [];
}

/** Runs the best program of request `id` now. A result that is too long to display comes with a CSV file. */
export function runOnRealData(interaction: InteractionContext, id: string): PrivateResponse {
  if (id === "") throw createUserError("status.showWhich");
  const cards = queryRealData(interaction.session, id, MAX_FILE_ROWS).then(async ({ view, result }) => {
    const resultView = addQueryTime(buildResultView(result), interaction.chat.now());
    const file = resultView.isPartial ? await createResultFile(result) : undefined;
    const card = createCard(view.text, [
      createHeading(view.text),
      ...createResultViewParts(resultView, ...createDescriptionParts(view)),
      createTextPart(formatPhrase(isVerified(view) ? "state.verified" : "result.provisional")),
      ...createOptionalNote([
        file && result.cut && formatPhrase("result.fileCut", { count: result.rows.length.toLocaleString("en-US") }),
      ]),
      ...(file ? interaction.createFileDeliveryNote() : []),
      ...createResultActionParts(interaction.chat, view, interaction.channel),
    ]);
    return [{ ...card, file }];
  });
  return createDeferredResponse(cards);
}
