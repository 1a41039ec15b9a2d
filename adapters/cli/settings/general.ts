import { z } from "zod";
import { DEFAULT_POLICY } from "../../../src/engine/policy.js";
import { createEnumSchema, createIntegerSchema } from "./parser.js";

const confidenceError = "expected a number above 0.5 and below 1, such as 0.95";
const factorError = "expected a number of 0 or more, such as 1";

export const GENERAL_SETTINGS = z.object({
  APEL_HOME: z.string().optional(),
  APEL_LOG_LEVEL: createEnumSchema(["debug", "info", "warn", "error", "silent"]).default("info"),
  APEL_CONFIDENCE: z.coerce
    .number({ error: confidenceError })
    .gt(0.5, confidenceError)
    .lt(1, confidenceError)
    .optional(),
  APEL_TODAY: z.iso.date({ error: "expected a date as YYYY-MM-DD, such as 2030-01-31" }).optional(),
  APEL_PEOPLE: createIntegerSchema(1).optional(),
  APEL_MAX_QUESTIONS: createIntegerSchema(1).default(DEFAULT_POLICY.maxQuestions),
  APEL_READING_TIME_FACTOR: z.coerce
    .number({ error: factorError })
    .min(0, factorError)
    .default(DEFAULT_POLICY.readingTimeFactor),
});
