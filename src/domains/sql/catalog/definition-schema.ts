import { z } from "zod";
import { createJsonCodec } from "../../../json-codec.js";
import { CSV_COLUMN_FORMATS, CSV_COLUMN_TYPES, READ_AS_VALUES } from "../csv/csv-settings.js";
import { DIALECT_NAMES } from "../dialect-registry.js";
import type { SqlDefinition } from "./definition.js";

const strings = z.array(z.string());
const cells = z.array(z.union([z.string(), z.number(), z.boolean(), z.null()]));
const readAs = z.record(z.string(), z.enum(READ_AS_VALUES));
const csvTable = z.object({
  name: z.string(),
  columns: z.array(
    z.object({
      name: z.string(),
      type: z.enum(CSV_COLUMN_TYPES),
      format: z.enum(CSV_COLUMN_FORMATS).optional(),
      unit: z.string().optional(),
    }),
  ),
});
export const FOREIGN_KEY_SCHEMA = z.object({
  columns: strings,
  parent: z.string(),
  parentColumns: strings,
  addedByOwner: z.boolean().optional(),
});

const column = z.object({
  name: z.string(),
  declaredType: z.string(),
  type: z.enum([
    "integer",
    "real",
    "text",
    "boolean",
    "date",
    "time",
    "timestamp",
    "interval",
    "uuid",
    "json",
    "blob",
    "other",
  ]),
  array: z.boolean().optional(),
  notNull: z.boolean(),
  generated: z.boolean().optional(),
  collation: z.string().optional(),
  hasUnknownCollation: z.boolean().optional(),
  choices: cells.optional(),
  length: z.number().optional(),
  description: z.string().optional(),
  holds: z.enum(["key", "number", "date", "flag", "category", "text", "opaque"]),
  storedAs: z.enum(["number", "text", "boolean"]),
  hasNulls: z.boolean(),
  isMostlyNull: z.boolean().optional(),
  least: z.number().optional(),
  magnitude: z.number().optional(),
  fractions: z.boolean().optional(),
  years: z.boolean().optional(),
  dateFormat: z.string().optional(),
  flags: cells.optional(),
  documents: z.enum(["objects", "arrays"]).optional(),
  mask: z.string().optional(),
  shared: z.boolean(),
  sharedMembers: z.array(z.string()).optional(),
  values: cells,
  copied: z.boolean(),
  stored: strings.optional(),
  rareValues: cells.optional(),
  label: z.boolean().optional(),
});

export const DATA_RULE_SCHEMA = z.discriminatedUnion("kind", [
  FOREIGN_KEY_SCHEMA.extend({ kind: z.literal("reference"), hasOrphans: z.boolean().optional() }),
  z.object({ kind: z.literal("unique"), column: z.string() }),
  z.object({ kind: z.literal("filled"), column: z.string() }),
  z.object({ kind: z.literal("determines"), column: z.string(), dependent: z.string() }),
  z.object({ kind: z.literal("ordered"), low: z.string(), high: z.string() }),
  z.object({
    kind: z.literal("follows"),
    column: z.string(),
    via: z.string(),
    parent: z.string(),
    parentColumn: z.string(),
  }),
  z.object({ kind: z.literal("past"), column: z.string() }),
  z.object({ kind: z.literal("range"), column: z.string(), min: z.number(), max: z.number().optional() }),
  z.object({ kind: z.literal("sum"), total: z.string(), added: strings, subtracted: strings }),
  z.object({
    kind: z.literal("status"),
    column: z.string(),
    state: z.enum(["filled", "blank", "zero"]),
    status: z.string(),
    values: strings,
  }),
  z.object({ kind: z.literal("age"), age: z.string(), birth: z.string(), year: z.number() }),
]);

/** The serialized form of a SQL source, used in the store and in exported suites. Changing it requires a migration. */
export const SQL_DEFINITION_JSON = createJsonCodec<SqlDefinition>()(
  z.object({
    dialect: z.enum<string[]>(DIALECT_NAMES),
    origin: z.union([
      z.object({
        format: z.string(),
        path: z.string(),
        readAs: readAs.optional(),
        csvTables: z.array(csvTable).optional(),
      }),
      z.object({ format: z.string(), url: z.string() }),
    ]),
    hasData: z.boolean(),
    preamble: strings,
    tables: z.array(
      z.object({
        name: z.string(),
        sqlName: z.string(),
        description: z.string().optional(),
        columns: z.array(column),
        primaryKey: strings,
        keyGuessed: z.boolean().optional(),
        hasRowSecurity: z.boolean().optional(),
        uniques: z.array(strings),
        foreignKeys: z.array(FOREIGN_KEY_SCHEMA),
        checks: strings,
        ddl: strings,
        rules: z.array(DATA_RULE_SCHEMA),
        rows: z.array(cells),
      }),
    ),
    views: z.array(
      z.object({
        name: z.string(),
        description: z.string().optional(),
        columns: strings,
        hiddenColumn: z.string().optional(),
        reads: strings,
        sql: z.string().optional(),
        ddl: z.string(),
        fingerprint: z.number().optional(),
      }),
    ),
    settings: z.object({
      description: z.string(),
      notes: strings,
      channels: strings,
      answersInChat: z.literal([false, true, "shared"]),
      tables: strings,
      share: z.union([z.literal("all"), strings]),
      descriptions: z.record(z.string(), z.string()),
      keys: z.record(z.string(), strings),
      addRules: strings,
      dropRules: strings,
      filters: strings.default([]),
      metrics: z.record(z.string(), z.string()).default({}),
      requireSignOff: z.boolean().default(false),
      readAs,
    }),
    remarks: strings,
  }),
);
