import { createHash } from "node:crypto";
import { findByName } from "../../domains/sql/semantic-models/semantic-model.js";
import { UserError } from "../../errors.js";
import type { ExportSource } from "./export-source.js";

const GENIE_LIMITS = { instructions: 100, listItems: 10_000, stringCharacters: 25_000 };

/** Ids are 32 hexadecimal digits. Derived from `parts`, they stay the same from one export to the next. */
function computeId(...parts: string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 32);
}

/** Genie joins these strings with no separator. */
function splitIntoLines(text: string): string[] {
  return (
    text.match(
      new RegExp(`[^\\n]{0,${GENIE_LIMITS.stringCharacters - 1}}\\n|[^\\n]{1,${GENIE_LIMITS.stringCharacters}}`, "gu"),
    ) ?? []
  );
}

/** The API refuses a list that is not sorted by its key. */
function sortByKey<Key extends string, Item extends Record<Key, string>>(items: Item[], key: Key): Item[] {
  return items.toSorted((a, b) => (a[key] < b[key] ? -1 : 1));
}

/** Builds a `serialized_space`. Every request is a benchmark, and the latest distinct queries are examples too. */
export function buildGenieSpace({ definition, relations, pairs, conventions }: ExportSource): object {
  if (pairs.length > GENIE_LIMITS.listItems)
    throw new UserError(`The export has ${pairs.length} requests; Genie's maximum is ${GENIE_LIMITS.listItems}.`);
  const textInstructions =
    conventions.length > 0 ? [{ id: computeId("conventions"), content: splitIntoLines(conventions.join("\n")) }] : [];
  const examples = [...new Map(pairs.map((pair) => [pair.sql, pair])).values()]
    .slice(textInstructions.length - GENIE_LIMITS.instructions)
    .map(({ id, text, sql }) => ({ id: computeId("example", id), question: [text], sql: splitIntoLines(sql) }));
  const benchmarks = pairs.map(({ id, text, sql }) => ({
    id: computeId("benchmark", id),
    question: [text],
    answer: [{ format: "SQL", content: splitIntoLines(sql) }],
  }));
  const tables = relations.map(({ name, path, description }) => {
    const columnConfigs = (findByName(definition.tables, name)?.columns ?? []).flatMap((column) =>
      column.description ? { column_name: column.name, description: splitIntoLines(column.description) } : [],
    );
    return {
      identifier: [path.database, path.schema, path.table].join("."),
      ...(description && { description: splitIntoLines(description) }),
      ...(columnConfigs.length > 0 && { column_configs: sortByKey(columnConfigs, "column_name") }),
    };
  });
  return {
    version: 2,
    data_sources: { tables: sortByKey(tables, "identifier") },
    instructions: { text_instructions: textInstructions, example_question_sqls: sortByKey(examples, "id") },
    benchmarks: { questions: sortByKey(benchmarks, "id") },
  };
}
