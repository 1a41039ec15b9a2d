// Records which steps have run, and on which input. A step is due again when its current input differs from the stored
// one. A change to these schemas changes the store's format.

import { z } from "zod";
import { createJsonCodec } from "../../json-codec.js";
import { statusReasonSchema } from "./reasons.js";
import { STATUSES } from "./status.js";
import { delaySchema, validationSchema } from "./validation.js";

const inspectionInputSchema = z.object({
  /** The hash of the leader's reported program and of any audited program in its group. */
  programHash: z.number(),
  answeredQuestionCount: z.number(),
});
export type InspectionInput = z.infer<typeof inspectionInputSchema>;

const searchInputSchema = inspectionInputSchema.extend({
  candidateCount: z.number(),
  mergedCandidateCount: z.number(),
});
export type SearchInput = z.infer<typeof searchInputSchema>;

const wideningInputSchema = z.object({
  /** The number of questions that somebody answered with "None of these". */
  noneQuestionCount: z.number(),
  /** Zero unless the missing mass has grown. */
  answeredQuestionCount: z.number(),
});
export type WideningInput = z.infer<typeof wideningInputSchema>;

const guaranteesSchema = z.record(z.string(), z.array(z.number()));
/** For each table or column ("table", "table.column"), the hashes of the properties that a source guarantees for it. */
export type Guarantees = z.infer<typeof guaranteesSchema>;

const stepProgressSchema = z.object({
  needsSamples: z.boolean().optional(),
  /** True once the examples that the request's text states, if any, are stored. */
  hasStatedExamples: z.boolean().optional(),
  /** The last "ask" step, or "check" step that found a question, and the number of such searches on that input. */
  lastSearch: z.object({ input: searchInputSchema, attemptCount: z.number() }).optional(),
  lastCheck: z.object({ input: searchInputSchema }).optional(),
  lastWidening: z.object({ input: wideningInputSchema }).optional(),
  wideningCount: z.number().optional(),
  lastInspection: z
    .object({
      input: inspectionInputSchema,
      untested: z.array(z.string()),
      portable: z.string().optional(),
      description: z.string().optional(),
      /** True if an example distinguishes the audited program from its group's reported one. */
      auditDiffers: z.boolean().optional(),
    })
    .optional(),
  lastValidation: validationSchema.optional(),
  /** Set while a step cannot run because the source is unavailable. */
  stepDelay: delaySchema.optional(),
  /** The state before the source changed, and the guarantees that the source must give to restore that state. */
  beforeStale: z
    .object({
      status: z.enum(STATUSES),
      reason: statusReasonSchema.nullable(),
      approvedBy: z.string().nullable(),
      /** The program's text is not copied here, because unsharing may have to erase it. */
      hadProgram: z.boolean(),
      reliedOn: guaranteesSchema,
    })
    .optional(),
});
export type StepProgress = z.infer<typeof stepProgressSchema>;
export const PROGRESS_JSON = createJsonCodec<StepProgress>()(stepProgressSchema);
