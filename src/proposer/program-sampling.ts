import { getErrorMessage, UserError } from "../errors.js";
import { LIMITS } from "../limits.js";
import { Random } from "../random.js";
import { formatExcerpt } from "./clients/client.js";
import { stripReasoning } from "./extraction/reply-blocks.js";
import { findSimilarVerifiedPairs } from "./few-shot-examples.js";
import type { CompletionFunction, ModelReply, ModelSettings } from "./model-types.js";
import { loadPromptTemplate, renderPrompt } from "./prompts.js";
import type { AnsweredExample, Proposal, ProposalTask } from "./proposer.js";
import { type ReplyTally, tallyProgramsInReplies } from "./reply-tally.js";
import { TokenBudget } from "./token-budget.js";

const TEMPERATURE = 1;
const SIMILAR_PAIR_COUNT = 8;
const PAIRS_PER_PROMPT = 4;
const MAX_EXPLANATIONS = 12;
const MAX_ANSWERED_EXAMPLES = 4;
const MAX_MISTAKES_SHOWN = 3;
/** If this share of replies says that the source cannot answer the request, the others are treated as hallucinated. */
const MIN_OBJECTION_SHARE = 0.75;

/** Samples programs. If none of them runs, samples once more with the errors included in the prompt. */
export async function proposePrograms(
  task: ProposalTask,
  complete: CompletionFunction,
  settings: ModelSettings,
  onWarning: (message: string) => void,
): Promise<Proposal[]> {
  const budget = new TokenBudget(complete, task.allowance, task.signal);
  let mistakes: ReplyTally["mistakes"] = [];
  for (const isLastAttempt of [false, true]) {
    const { replies, failure } = await sampleModelReplies(task, budget, settings, mistakes);
    const tally = await tallyProgramsInReplies(replies, task);
    const [objection] = tally.objections;
    const shouldReportObjection =
      tally.proposals.length === 0 || tally.objections.length >= MIN_OBJECTION_SHARE * replies.length;
    if (objection !== undefined && shouldReportObjection) {
      throw new UserError(`The model says that this source cannot answer the request: ${formatExcerpt(objection)}`);
    }
    if (tally.proposals.length > 0) {
      const truncatedCount = replies.filter(({ truncated }) => truncated).length;
      if (truncatedCount > 0) {
        onWarning(
          `${truncatedCount} of the model's ${replies.length} replies were cut off. ` +
            `Raise APEL_MODEL_REPLY_TOKENS (${settings.replyTokens}), or lower APEL_MODEL_EFFORT.`,
        );
      }
      if (failure)
        onWarning(`The model gave ${replies.length} of ${settings.samples} replies. ${getErrorMessage(failure)}`);
      return tally.proposals.slice(0, LIMITS.candidatesPerUtterance);
    }
    mistakes = tally.mistakes.slice(0, MAX_MISTAKES_SHOWN);
    if (mistakes.length === 0 && !isLastAttempt) throw new UserError(describeMissingProgram(replies));
  }
  throw new UserError(`None of the model's programs runs. ${formatExcerpt(mistakes[0]?.refusal ?? "")}`.trim());
}

/** Includes only the columns that the card showed, since people judged the outputs by those. */
function formatAnsweredExample({ scene, correctOutput, wrongOutputs }: AnsweredExample): string {
  const tables = scene.tables.map(({ name, columns, rows }) => ({
    name,
    columns: columns.flatMap((column) => (column.matters ? column.name : [])),
    rows: rows.map((row) => row.filter((_, index) => columns[index]?.matters)),
  }));
  return JSON.stringify({
    tables,
    notes: scene.notes,
    correctOutput: correctOutput?.rows,
    wrongOutputs: wrongOutputs.map(({ rows }) => rows),
  });
}

/** Divides `samples` among the template's styles. If a call fails, the replies already received are still returned. */
async function sampleModelReplies(
  task: ProposalTask,
  budget: TokenBudget,
  { samples, replyTokens }: ModelSettings,
  mistakes: ReplyTally["mistakes"],
): Promise<{ replies: ModelReply[]; failure?: unknown }> {
  const { styles = [""] } = loadPromptTemplate(task.brief.template);
  const similarPairs = findSimilarVerifiedPairs(task.request, task.verified, SIMILAR_PAIR_COUNT);
  // JSON encoding keeps an explanation on one line, so that it cannot imitate a section of the prompt.
  const remarks = task.remarks.slice(-MAX_EXPLANATIONS).map((explanation) => JSON.stringify(explanation));
  const answeredExamples = task.answeredExamples?.slice(-MAX_ANSWERED_EXAMPLES).map(formatAnsweredExample);
  const view = {
    ...task.brief,
    request: task.request,
    notes: task.notes,
    conventions: task.conventions,
    parent: task.parent,
    remarks,
    answeredExamples,
    mistakes,
  };

  const repliesByStyle = styles.map((): ModelReply[] => []);
  const outcomes = await Promise.allSettled(
    repliesByStyle.map(async (styleReplies, index) => {
      const random = new Random(task.seed + index);
      const requestedCount = Math.ceil((samples - index) / styles.length);
      // Many servers ignore `n`, so calls are repeated until there are `requestedCount` replies.
      while (styleReplies.length < requestedCount) {
        const examples = [
          ...random.shuffle(similarPairs.slice(1)).slice(0, PAIRS_PER_PROMPT - 1),
          ...similarPairs.slice(0, 1),
        ];
        const prompt = renderPrompt(task.brief.template, { ...view, examples, style: styles[index] });
        const replies = await budget.send({
          prompt,
          count: requestedCount - styleReplies.length,
          replyTokens,
          temperature: TEMPERATURE,
        });
        if (replies.length === 0) return;
        styleReplies.push(...replies);
      }
    }),
  );
  task.signal.throwIfAborted();
  const replies = repliesByStyle.flat();
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (failure && replies.length === 0) throw failure.reason;
  return { replies, failure: failure?.reason };
}

function describeMissingProgram(replies: ModelReply[]): string {
  const proseReply = replies.find(({ text, truncated }) => !truncated && stripReasoning(text) !== "");
  if (proseReply) return `The model wrote no program. It said: ${formatExcerpt(stripReasoning(proseReply.text))}`;
  if (replies.some(({ declined }) => declined)) return "The model declined the request. Try other words.";
  if (replies.some(({ truncated }) => truncated)) {
    return "The model's replies were cut off before a program was complete. An owner can raise APEL_MODEL_REPLY_TOKENS.";
  }
  return "The model's replies were empty. Try again.";
}
