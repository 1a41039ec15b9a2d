import { z } from "zod";
import { UserError } from "../../../src/errors.js";

/**
 * Parses `environment` with `schema`, whose keys are variable names. An empty or whitespace-only value counts as unset.
 */
export function parseEnvironmentSettings<Schema extends z.ZodType>(
  schema: Schema,
  environment: NodeJS.ProcessEnv = process.env,
): z.output<Schema> {
  const entries = Object.entries(environment).map(([name, value]) => [name, value?.trim() || undefined]);
  const result = schema.safeParse(Object.fromEntries(entries));
  if (result.success) return result.data;
  // The message omits the value, which may be a secret.
  const issueMessages = result.error.issues.map(({ path, message }) => `${String(path[0] ?? "Settings")}: ${message}.`);
  throw new UserError(`${issueMessages.join(" ")} Mend this in .env or the environment.`);
}

export function createIntegerSchema(min: number, max: number = Number.MAX_SAFE_INTEGER): z.ZodType<number> {
  const error = `expected a whole number ${max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`}`;
  return z.coerce.number({ error }).refine((value) => Number.isInteger(value) && value >= min && value <= max, error);
}

/** A list of items separated by commas, semicolons or whitespace. */
export const listSchema = z
  .string()
  .default("")
  .transform((text) => text.split(/[\s,;]+/).filter(Boolean));

export function createEnumSchema<const Value extends string>(values: readonly [Value, ...Value[]]): z.ZodType<Value> {
  return z.string().toLowerCase().pipe(z.enum(values));
}
