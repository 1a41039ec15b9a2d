import { z } from "zod";
import { createJsonCodec } from "../../json-codec.js";

/** Why an utterance is disputed, stuck, failed or stale. templates/reasons.yaml has a sentence for each `code`. */
export const statusReasonSchema = z.discriminatedUnion("code", [
  z.object({
    code: z.enum([
      "disputed",
      "no-fitting-candidate",
      "far-from-proposals",
      "unresolvable-rival",
      "contradicts-request",
      "question-limit",
      "no-useful-question",
      "approved-program-failed",
      "no-model",
      "no-candidates",
      "internal-error",
      "source-removed",
      "value-unshared",
    ]),
  }),
  z.object({ code: z.literal("missing-coverage"), tag: z.string() }),
  z.object({ code: z.literal("candidates-refused"), refusal: z.string() }),
  z.object({ code: z.literal("source-changed"), objects: z.array(z.string()) }),
  // `finding` says which assumption about the real data is false.
  z.object({ code: z.enum(["assumption-failed", "examples-outdated"]), finding: z.string() }),
  z.object({ code: z.enum(["source-unavailable", "step-delayed"]), cause: z.string() }),
  // `message` is that of a `UserError`, such as a model provider's error.
  z.object({ code: z.literal("step-failed"), message: z.string() }),
]);
export type StatusReason = z.infer<typeof statusReasonSchema>;
export const STATUS_REASON_JSON = createJsonCodec<StatusReason>()(statusReasonSchema);

/** The change that ended an utterance's verification. templates/reasons.yaml has a sentence for each `cause`. */
export const withdrawalSchema = z.object({
  cause: z.enum([
    "contrary-answer",
    "changed-answer",
    "recount",
    "careless-clicks",
    "explanation",
    "new-candidates",
    "refit",
    "owner-reopened",
    "owner-program",
    "audited-program",
    "assumption-failed",
    "convention-retracted",
    "convention-in-doubt",
    "rule-violated",
    "template-withdrawn",
    "parent-changed",
    "unknown",
  ]),
  /** The answer that caused it. Its author is looked up on demand, so that erasing a person needs no update here. */
  answerId: z.number().optional(),
  /** Says which assumption about the real data is false. */
  finding: z.string().optional(),
});
export type Withdrawal = z.infer<typeof withdrawalSchema>;
export const WITHDRAWAL_JSON = createJsonCodec<Withdrawal>()(withdrawalSchema);
