import type { TermDefinition } from "../../domains/knowledge.js";
import { type ColumnDefinition, getForeignKeys, type TableDefinition } from "../../domains/sql/catalog/definition.js";
import { OSSIE_VENDOR_NAME } from "../../domains/sql/semantic-models/ossie-model.js";
import type { Engine } from "../../engine/api.js";
import { createIdentifierGenerator, type ExportSource, formatYaml } from "./export-source.js";

const OSSIE_VERSION = "0.3.0.dev0";
const DATA_TYPES: Partial<Record<ColumnDefinition["type"], string>> = {
  integer: "Integer",
  real: "Decimal",
  text: "String",
  uuid: "String",
  boolean: "Boolean",
  date: "Date",
  time: "Time",
  timestamp: "DateTime",
};

interface Metric {
  term: string;
  expression: string;
  description: string;
}

function buildDataset({ syntax }: ExportSource, table: TableDefinition): object {
  const { name, sqlName, description, primaryKey, uniques, columns } = table;
  return {
    name,
    source: sqlName,
    description,
    ...(primaryKey.length > 0 && { primary_key: primaryKey }),
    ...(uniques.length > 0 && { unique_keys: uniques }),
    fields: columns.map((column) => ({
      name: column.name,
      expression: { sql: syntax.quoteIdentifier(column.name) },
      datatype: (!column.array && DATA_TYPES[column.type]) || "Opaque",
      description: column.description,
      ...(column.holds === "date" && { dimension: { is_time: true } }),
    })),
  };
}

/** A term with no amount, such as "active", is no metric. Its rules are among the instructions. */
function listOwnerMetrics(engine: Engine, { name }: ExportSource): Metric[] {
  const rules = engine.knowledge.list({ sources: [name] }).filter(({ status, term }) => status === "rule" && term);
  return [...Map.groupBy(rules, ({ term = "" }) => term)].flatMap(([term, members]) => {
    const listValues = (kind: string): string[] =>
      members.flatMap((rule) => (rule.kind === kind ? (rule.value ?? []) : []));
    const [amount] = listValues("measure");
    if (amount === undefined) return [];
    return {
      term,
      expression: formatMetricExpression({ aggregate: "sum", amount, conditions: listValues("filter") }),
      description: "Defined by an owner.",
    };
  });
}

/** A request with further phrases, such as "French", may have a filter that is no part of its term. */
async function listLearnedMetrics(engine: Engine, { name, pairs }: ExportSource): Promise<Metric[]> {
  const heldIds = engine.knowledge.listHeldIds();
  const verifiedIds = new Set(engine.list({ source: name, statuses: ["verified"] }).map(({ id }) => id));
  const metrics: Metric[] = [];
  for (const { text, sql } of pairs.filter(({ id }) => verifiedIds.has(id) && !heldIds.has(id))) {
    const { term, metric, otherPhrases } = (await engine.sources.domain(name).readTermDefinition(text, sql)) ?? {};
    if (term && metric && otherPhrases?.length === 0)
      metrics.push({
        term,
        expression: formatMetricExpression(metric),
        description: `Learned from the verified request: ${text}`,
      });
  }
  return metrics;
}

function formatMetricExpression({ aggregate, amount, conditions }: NonNullable<TermDefinition["metric"]>): string {
  const operand = conditions.length > 0 ? `CASE WHEN ${conditions.join(" AND ")} THEN ${amount} END` : amount;
  return `${aggregate.toUpperCase()}(${operand})`;
}

export async function formatOssieModel(engine: Engine, source: ExportSource): Promise<string> {
  const { name, description, definition, pairs, conventions } = source;
  const generateName = createIdentifierGenerator();
  // An owner's definition of a term replaces a learned one, and a later one an earlier.
  const metrics = [...(await listLearnedMetrics(engine, source)), ...listOwnerMetrics(engine, source)];
  const verifiedQueries = pairs.map(({ text, sql }) => ({ question: text, sql }));
  return formatYaml({
    version: OSSIE_VERSION,
    name,
    description,
    ...(conventions.length > 0 && { ai_context: { instructions: conventions.join("\n") } }),
    datasets: definition.tables.map((table) => buildDataset(source, table)),
    metrics: [...new Map(metrics.map((metric) => [metric.term, metric])).values()].map((metric) => ({
      name: metric.term.replaceAll(" ", "_"),
      expression: { sql: metric.expression },
      description: metric.description,
    })),
    relationships: definition.tables.flatMap((table) =>
      getForeignKeys(table).map(({ columns, parent, parentColumns }) => ({
        name: generateName(`${table.name} to ${parent}`),
        from: table.name,
        to: parent,
        from_columns: columns,
        to_columns: parentColumns,
      })),
    ),
    nonportable_extensions: [{ vendor_name: OSSIE_VENDOR_NAME, data: { verified_queries: verifiedQueries } }],
  });
}
