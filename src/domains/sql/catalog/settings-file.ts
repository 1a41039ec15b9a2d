import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type Document, parseDocument, stringify } from "yaml";
import { z } from "zod";
import { UserError } from "../../../errors.js";
import { readTextFile } from "../../../text-decoding.js";
import { READ_AS_VALUES } from "../csv/csv-settings.js";
import type { SourceSettings } from "./settings.js";

const textSchema = z.string().trim();
const textListSchema = z.union([z.array(textSchema), textSchema.transform((item) => [item])]).default([]);
const resultLevelSchema = z
  .union([z.literal("shared"), z.literal("all").transform(() => true), z.stringbool()], "Write off, shared or all")
  .default(false);

const SETTINGS_SCHEMA = z.strictObject({
  description: textSchema.default(""),
  notes: textListSchema,
  channels: textListSchema,
  answersInChat: resultLevelSchema,
  tables: textListSchema,
  share: textListSchema.transform((list) => (list.length === 1 && list[0]?.toLowerCase() === "all" ? "all" : list)),
  descriptions: z.record(textSchema, textSchema).default({}),
  keys: z.record(textSchema, textListSchema).default({}),
  addRules: textListSchema,
  dropRules: textListSchema,
  filters: textListSchema,
  metrics: z.record(textSchema, textSchema).default({}),
  requireSignOff: z.stringbool().default(false),
  readAs: z.record(textSchema, z.enum(READ_AS_VALUES)).default({}),
}) satisfies z.ZodType<SourceSettings>;

const SETTING_COMMENTS: Record<keyof SourceSettings, string> = {
  description: "What this source is. Shown on cards.",
  notes: 'For the model, and for the cards that they bear on, such as ["revenue excludes refunds"].',
  channels: "Ids of the only chat channels that may use this source. [] means all.",
  answersInChat:
    "Results on the real data in chat: false (off), shared (numbers and shared columns; recommended) or true (all).",
  tables: "The only tables and views to read. [] means all.",
  share: "Columns whose values may reach chat and the model: all, or [orders.status, products.*].",
  descriptions: "For cards and the model, such as {orders: One row for each order, orders.total: In cents}.",
  keys: "Primary keys of tables that declare none, such as {orders: [id]}.",
  addRules: "Rules for examples to keep, such as [orders.buyer refers to customers.id].",
  dropRules: "Inferred rules that are wrong, in the words of `apel source show`.",
  filters: `Conditions that every query must have, such as ["SELECT * FROM orders WHERE status <> 'refunded'"].`,
  metrics: `What terms mean, such as {revenue: "SELECT sum(total) FROM orders WHERE status = 'delivered'"}.`,
  requireSignOff: "Whether a verified request is exported only after an owner has approved it.",
  readAs: `For CSV columns and lines, such as {orders.placed: day-first, "orders:3": header}. One of ${READ_AS_VALUES.join(", ")}.`,
};

/** If the file omits `channels` or `tables`, its value in `current` applies, so that only `[]` lifts a limit. */
export function readSettingsFile(path: string, current?: SourceSettings): SourceSettings {
  const limits = { channels: current?.channels, tables: current?.tables };
  const content = readYamlDocument(path).toJS() ?? {};
  const nonEmpty =
    typeof content === "object"
      ? { ...limits, ...Object.fromEntries(Object.entries(content).filter(([, value]) => value)) }
      : content;
  const { data, error } = SETTINGS_SCHEMA.safeParse(nonEmpty);
  if (data) return data;
  const [issue] = error.issues;
  const knownKeysHint =
    issue?.code === "unrecognized_keys" ? ` The settings are ${Object.keys(SETTING_COMMENTS).join(", ")}.` : "";
  throw new UserError(`${[path, issue?.path.join("."), issue?.message].filter(Boolean).join(": ")}.${knownKeysHint}`);
}

export function writeSettingsFile(path: string, name: string, settings: SourceSettings): void {
  const entries = Object.entries(SETTING_COMMENTS).map(
    ([key, comment]) => `# ${comment}\n${stringify({ [key]: settings[key as keyof SourceSettings] })}`,
  );
  writeFileAtomically(path, [`# Edit this file, then run: apel source refresh ${name}\n`, ...entries].join("\n"));
}

/** Sets `key` to `value`, preserving the owner's comments and other edits. */
export function updateSettingsFile<Key extends keyof SourceSettings>(
  path: string,
  key: Key,
  value: SourceSettings[Key],
): void {
  const document = readYamlDocument(path);
  document.set(key, document.createNode(typeof value === "boolean" ? String(value) : value));
  writeFileAtomically(path, document.toString());
}

/** Every scalar is parsed as a string, so that a Discord ID keeps all its digits and a table can be named "no". */
function readYamlDocument(path: string): Document {
  const document = parseDocument(readTextFile(path), { schema: "failsafe" });
  const [error] = document.errors;
  if (error) throw new UserError(`${path}: ${error.message.split("\n")[0]?.replace(/:$/, ".")}`);
  return document;
}

function writeFileAtomically(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.new`, content, { mode: 0o600 });
  renameSync(`${path}.new`, path);
}
