// Reads Apache Ossie 0.3, and the earlier versions that have a `semantic_model` list and `expression.dialects`.

import { z } from "zod";
import { createListSchema, namesSchema, textSchema } from "./field-schemas.js";
import { addUniqueKey, type LogicalTable, type ModelFormat, type SemanticModel } from "./semantic-model.js";

/** Ossie has no field for verified queries, so apel keeps them in an extension under this vendor name. */
export const OSSIE_VENDOR_NAME = "APEL";

const dialectsSchema = createListSchema(z.object({ dialect: z.string(), expression: z.string() }));
const expressionSchema = z
  .object({ sql: textSchema, dialects: dialectsSchema, nonportable_dialects: dialectsSchema })
  .transform(({ sql, dialects, nonportable_dialects }) => {
    const spellings = [...dialects, ...nonportable_dialects];
    return sql ?? (spellings.find(({ dialect }) => dialect === "ANSI_SQL") ?? spellings[0])?.expression ?? "";
  });
const contextSchema = z.preprocess(
  (context) => (typeof context === "string" ? { instructions: context } : (context ?? {})),
  z.object({ instructions: textSchema, synonyms: namesSchema }),
);
const fieldsSchema = createListSchema(
  z.object({
    name: z.string(),
    expression: expressionSchema,
    description: textSchema,
    datatype: textSchema,
    ai_context: contextSchema,
  }),
);

const modelSchema = z.object({
  ai_context: contextSchema,
  datasets: createListSchema(
    z.object({
      name: z.string(),
      source: z.union([z.string(), z.object({ identifier: z.array(z.string()) })]),
      description: textSchema,
      primary_key: namesSchema,
      unique_keys: createListSchema(namesSchema),
      fields: fieldsSchema,
      metrics: fieldsSchema,
    }),
  ),
  relationships: createListSchema(
    z
      .object({
        from: z.string(),
        to: z.string(),
        from_columns: namesSchema,
        to_columns: namesSchema,
        cardinality: textSchema,
      })
      .refine((item) => item.from_columns.length === item.to_columns.length, "Give as many columns on each side"),
  ),
  metrics: fieldsSchema,
  nonportable_extensions: createListSchema(z.object({ vendor_name: z.string(), data: z.unknown() })),
});
type OssieModel = z.infer<typeof modelSchema>;

const EXTENSION_SCHEMA = z.object({
  verified_queries: createListSchema(z.object({ question: z.string(), sql: z.string() })),
});

function addMetrics(model: SemanticModel, metrics: OssieModel["metrics"], logicalTable?: LogicalTable): void {
  for (const { name, expression, description, ai_context } of metrics)
    model.metrics.push({ names: [name, ...ai_context.synonyms], expression, description, logicalTable });
}

function addDataset(model: SemanticModel, dataset: OssieModel["datasets"][number]): void {
  const { name, source, fields } = dataset;
  const path = typeof source === "string" ? model.parseName(source) : source.identifier;
  if (!path) {
    model.warnings.push(`The dataset ${name} is left out, because its source is a query.`);
    return;
  }
  const table = model.getOrAddTable(path);
  table.description ??= dataset.description;
  const logicalTable = model.addLogicalTable(
    name,
    table,
    fields.map((field) => ({ ...field, dataType: field.datatype })),
  );
  for (const [index, key] of [dataset.primary_key, ...dataset.unique_keys].entries()) {
    const columns = key.map((field) => model.getPhysicalColumnName(logicalTable, field));
    addUniqueKey(table, columns, index === 0);
  }
  addMetrics(model, dataset.metrics, logicalTable);
}

function addModel(model: SemanticModel, parsed: OssieModel): void {
  for (const dataset of parsed.datasets) addDataset(model, dataset);
  for (const { from, to, from_columns, to_columns, cardinality } of parsed.relationships) {
    const pairs = from_columns.map((column, index): [string, string] => [column, to_columns[index] ?? column]);
    if (cardinality !== "OneToMany") model.addRelationship(from, to, pairs);
    else
      model.addRelationship(
        to,
        from,
        pairs.map(([fromColumn, toColumn]) => [toColumn, fromColumn]),
      );
  }
  addMetrics(model, parsed.metrics);
  if (parsed.ai_context.instructions) model.instructions.push(parsed.ai_context.instructions);
  for (const { vendor_name, data } of parsed.nonportable_extensions)
    if (vendor_name === OSSIE_VENDOR_NAME) model.verifiedQueries.push(...EXTENSION_SCHEMA.parse(data).verified_queries);
}

export const ossieModelFormat: ModelFormat = {
  description: "an Apache Ossie model",
  matches: ({ datasets, semantic_model }) => Array.isArray(datasets ?? semantic_model),
  getDialectHint: () => undefined,
  read(model, document) {
    const { semantic_model } = z.object({ semantic_model: z.array(modelSchema).optional() }).parse(document);
    for (const parsed of semantic_model ?? [modelSchema.parse(document)]) addModel(model, parsed);
  },
};
