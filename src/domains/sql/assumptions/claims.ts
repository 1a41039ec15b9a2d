import { z } from "zod";
import { DATA_RULE_SCHEMA, FOREIGN_KEY_SCHEMA } from "../catalog/definition-schema.js";

const table = z.string();
const column = z.string();

/** The stored form of an assumption. It contains no value of a column that is or could become private. */
export const CLAIM_SCHEMA = z.discriminatedUnion("kind", [
  // `columns` are those of `table` that the rule names.
  z.object({ kind: z.literal("rule"), table, columns: z.array(column), rule: DATA_RULE_SCHEMA }),
  // A primary key or foreign key that the database does not enforce.
  z.object({ kind: z.literal("primary-key"), table, columns: z.array(column) }),
  z.object({ kind: z.literal("foreign-key"), table, key: FOREIGN_KEY_SCHEMA }),
  // The values of an enum, a CHECK or a flag.
  z.object({ kind: z.literal("choices"), table, column, values: z.array(z.string()) }),
  z.object({ kind: z.literal("categories"), table, column, count: z.number() }),
  z.object({ kind: z.literal("date-format"), table, column, format: z.string() }),
  z.object({ kind: z.literal("number-format"), table, column }),
  z.object({ kind: z.literal("conversion"), table, column }),
  z.object({ kind: z.literal("collation"), table, column }),
  z.object({ kind: z.literal("blanks"), table, column }),
  z.object({ kind: z.literal("uniform-spelling"), table, column }),
  z.object({ kind: z.literal("magnitude"), table, column, magnitude: z.number() }),
  z.object({ kind: z.literal("unit"), table, column, unit: z.string() }),
  // The literals themselves are read from the program.
  z.object({ kind: z.literal("literals"), table, column }),
  z.object({ kind: z.literal("text-probes"), table, column }),
]);

export type Claim = z.infer<typeof CLAIM_SCHEMA>;
export type ClaimOf<Kind extends Claim["kind"]> = Extract<Claim, { kind: Kind }>;
