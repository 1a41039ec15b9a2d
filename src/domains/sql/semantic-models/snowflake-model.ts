import { z } from "zod";
import { createListSchema, namesSchema, textSchema } from "./field-schemas.js";
import {
  addUniqueKey,
  type LogicalTable,
  type ModelFormat,
  type ModelMetric,
  type SemanticModel,
  splitQualifiedName,
} from "./semantic-model.js";

const fieldsSchema = createListSchema(
  z.object({
    name: z.string(),
    expr: textSchema,
    data_type: textSchema,
    description: textSchema,
    synonyms: namesSchema,
    unique: z.boolean().nullish(),
    default_aggregation: textSchema,
  }),
);
type Field = z.infer<typeof fieldsSchema>[number];

const tableSchema = z.object({
  name: z.string(),
  description: textSchema,
  base_table: z.object({ schema: textSchema, table: z.string() }),
  primary_key: z.object({ columns: namesSchema }).nullish(),
  dimensions: fieldsSchema,
  time_dimensions: fieldsSchema,
  facts: fieldsSchema,
  measures: fieldsSchema,
  metrics: fieldsSchema,
  filters: fieldsSchema,
});

const MODEL_SCHEMA = z.object({
  tables: createListSchema(tableSchema),
  relationships: createListSchema(
    z.object({
      left_table: z.string(),
      right_table: z.string(),
      relationship_columns: createListSchema(z.object({ left_column: z.string(), right_column: z.string() })),
      relationship_type: textSchema,
    }),
  ),
  metrics: fieldsSchema,
  verified_queries: createListSchema(z.object({ question: z.string(), sql: z.string() })),
  custom_instructions: textSchema,
  module_custom_instructions: z.object({ sql_generation: textSchema }).nullish(),
});

function toMetric({ name, synonyms, description, expr }: Field, logicalTable?: LogicalTable): ModelMetric {
  return { names: [name, ...synonyms], description, expression: expr ?? name, logicalTable };
}

function addTable(model: SemanticModel, declaration: z.infer<typeof tableSchema>): void {
  const { base_table, primary_key, dimensions, time_dimensions, facts, measures } = declaration;
  const table = model.getOrAddTable(
    [base_table.schema ?? [], base_table.table].flat().flatMap((name) => model.parseName(name) ?? name),
  );
  table.description ??= declaration.description;
  const fields = [...time_dimensions, ...dimensions, ...facts, ...measures];
  const logicalTable = model.addLogicalTable(
    declaration.name,
    table,
    fields.map(({ name, expr = name, data_type, description }) => ({
      name,
      expression: expr,
      dataType: data_type,
      description,
    })),
  );
  const keyFields = primary_key?.columns ?? [];
  addUniqueKey(
    table,
    keyFields.map((name) => model.getPhysicalColumnName(logicalTable, name)),
    true,
  );
  for (const { name, column } of logicalTable.fields) {
    // Real models mark a part of a composite key as unique, which would make the rest of the key needless.
    if (column && fields.some((field) => field.name === name && field.unique) && !keyFields.includes(name))
      addUniqueKey(table, [column.name]);
  }
  model.metrics.push(
    ...declaration.metrics.map((metric) => toMetric(metric, logicalTable)),
    ...declaration.filters.map((filter) => ({ ...toMetric(filter, logicalTable), isFilter: true })),
    ...[...facts, ...measures]
      .map((fact) => {
        const { expr = fact.name, default_aggregation } = fact;
        return toMetric(
          { ...fact, expr: default_aggregation ? `${default_aggregation}(${expr})` : expr },
          logicalTable,
        );
      })
      .filter(({ expression }) => splitQualifiedName(expression) === undefined),
  );
}

export const snowflakeModelFormat: ModelFormat = {
  description: "a Snowflake semantic model",
  matches: ({ tables, verified_queries }) =>
    Array.isArray(verified_queries) || (Array.isArray(tables) && tables.some((table) => table?.base_table)),
  getDialectHint: () => "Snowflake",
  read(model, document) {
    const parsed = MODEL_SCHEMA.parse(document);
    for (const table of parsed.tables) addTable(model, table);
    for (const { left_table, right_table, relationship_columns, relationship_type } of parsed.relationships) {
      if (relationship_type?.endsWith("_to_many")) continue;
      model.addRelationship(
        left_table,
        right_table,
        relationship_columns.map(({ left_column, right_column }) => [left_column, right_column]),
      );
    }
    model.metrics.push(...parsed.metrics.map((metric) => toMetric(metric)));
    model.verifiedQueries.push(...parsed.verified_queries);
    const { custom_instructions, module_custom_instructions } = parsed;
    model.instructions.push(...[custom_instructions ?? [], module_custom_instructions?.sql_generation ?? []].flat());
  },
};
