import { z } from "zod";
import { LIMITS } from "../limits.js";
import { findLastJsonObject } from "./extraction/reply-blocks.js";
import type { CompletionFunction, ModelSettings } from "./model-types.js";
import { renderPrompt } from "./prompts.js";
import type { ReplyReading, ReplyReadingTask } from "./proposer.js";
import { TokenBudget } from "./token-budget.js";

const readingSchema = z.union([
  z.object({ intent: z.literal("follow-up"), question: z.string().trim().min(1).max(LIMITS.requestCharacters) }),
  z.object({ intent: z.enum(["question", "complaint", "explanation", "chatter", "unsure"]) }),
]);

export async function readThreadReply(
  { request, text, isFollowUp, allowance, signal }: ReplyReadingTask,
  complete: CompletionFunction,
  { replyTokens }: ModelSettings,
): Promise<ReplyReading> {
  const prompt = renderPrompt("reply", { request: JSON.stringify(request), reply: JSON.stringify(text), isFollowUp });
  const budget = new TokenBudget(complete, allowance, signal);
  const [reply] = await budget.send({ prompt, count: 1, replyTokens, temperature: 0 });
  return findLastJsonObject(reply?.text ?? "", readingSchema) ?? { intent: "unsure" };
}
