import { z } from "zod";
import { getNonCommentTokens, unquoteToken } from "../catalog/sql-tokenizer.js";
import { createListSchema, namesSchema, textSchema } from "./field-schemas.js";
import {
  addForeignKey,
  addUniqueKey,
  findByName,
  getOrAddColumn,
  isSameName,
  type ModelFormat,
  type ModelTable,
  type SemanticModel,
  splitQualifiedName,
} from "./semantic-model.js";

const constraintsSchema = createListSchema(
  z.object({ type: z.string(), columns: namesSchema, expression: textSchema, to: textSchema, to_columns: namesSchema }),
);

const nodeSchema = z.object({
  resource_type: z.string(),
  name: z.string(),
  schema: textSchema,
  alias: textSchema,
  identifier: textSchema,
  relation_name: textSchema,
  description: textSchema,
  config: z
    .object({
      enabled: z.boolean().nullish(),
      materialized: textSchema,
      severity: textSchema,
      where: textSchema,
      error_if: textSchema,
    })
    .nullish(),
  columns: z
    .record(
      z.string(),
      z.object({ name: z.string(), description: textSchema, data_type: textSchema, constraints: constraintsSchema }),
    )
    .default({}),
  constraints: constraintsSchema,
  test_metadata: z
    .object({ name: z.string(), namespace: textSchema, kwargs: z.record(z.string(), z.unknown()) })
    .nullish(),
  attached_node: textSchema,
  depends_on: z.object({ nodes: namesSchema }).nullish(),
});
type DbtNode = z.infer<typeof nodeSchema>;

const nodesSchema = z.record(z.string(), nodeSchema).default({});
const MANIFEST_SCHEMA = z.object({ nodes: nodesSchema, sources: nodesSchema });

const catalogNodesSchema = z
  .record(
    z.string(),
    z.object({
      metadata: z.object({ comment: textSchema }),
      columns: z.record(
        z.string(),
        z.object({ name: z.string(), type: textSchema, index: z.number(), comment: textSchema }),
      ),
    }),
  )
  .default({});
const CATALOG_SCHEMA = z.object({ nodes: catalogNodesSchema, sources: catalogNodesSchema });
type CatalogNode = z.infer<typeof catalogNodesSchema>[string];

const testArgumentsSchema = z.object({
  column_name: textSchema.catch(undefined),
  field: textSchema.catch(undefined),
  to: textSchema.catch(undefined),
  values: z.array(z.union([z.string(), z.number(), z.boolean()])).catch([]),
  combination_of_columns: namesSchema.catch([]),
});

const RELATION_TYPES = ["model", "seed", "snapshot", "source"];

interface Relation {
  model: SemanticModel;
  id: string;
  node: DbtNode;
  table: ModelTable;
  /** True if catalog.json lists its columns, so that it has no others. */
  isInCatalog: boolean;
}

function addRelation(model: SemanticModel, id: string, node: DbtNode, catalogNode?: CatalogNode): Relation {
  const nameParts = [node.schema ?? [], node.identifier ?? node.alias ?? node.name].flat();
  const table = model.getOrAddTable(model.parseName(node.relation_name ?? nameParts.join(".")) ?? nameParts);
  table.description ??= node.description ?? catalogNode?.metadata.comment;
  for (const { name, type, comment } of Object.values(catalogNode?.columns ?? {}).sort((a, b) => a.index - b.index))
    Object.assign(getOrAddColumn(table, name), { dataType: type, description: comment });
  const relation = { model, id, node, table, isInCatalog: !!catalogNode };
  for (const { name, description, data_type } of Object.values(node.columns)) {
    const [columnName] = resolveColumnNames(relation, [name]) ?? [];
    if (columnName === undefined) continue;
    const column = getOrAddColumn(table, columnName);
    column.dataType ??= data_type;
    column.description = description ?? column.description;
  }
  return relation;
}

/** Returns undefined if an item of `texts` is an expression, a nested field, or a column that the table lacks. */
function resolveColumnNames(
  { model, table, isInCatalog }: Relation,
  texts: (string | undefined)[],
): string[] | undefined {
  const columnNames = texts.flatMap((text = "") => {
    const parts = model.parseName(text);
    const name = findByName(table.columns, text)?.name ?? (parts?.length === 1 ? parts[0] : undefined);
    return name === undefined || (isInCatalog && !findByName(table.columns, name)) ? [] : name;
  });
  return columnNames.length > 0 && columnNames.length === texts.length ? columnNames : undefined;
}

/** `target` is `ref('model')`, `source('name', 'table')`, or a table's name. */
function findTargetRelation(relations: Relation[], target: string): Relation | undefined {
  const tokens = getNonCommentTokens(target).filter(({ kind }) => kind !== "symbol");
  const [callName, ...callArguments] = tokens.map(unquoteToken);
  if (target.includes("(") && (callName === "ref" || callName === "source")) {
    const isSource = callName === "source";
    return relations.find(({ id, node }) =>
      isSource
        ? id.endsWith(`.${callArguments.join(".")}`) && node.resource_type === "source"
        : callArguments.includes(node.name) && node.resource_type !== "source",
    );
  }
  const [name, schema] = splitQualifiedName(target)?.toReversed() ?? [];
  return relations.find(
    ({ table }) => isSameName(table.name, name) && (schema === undefined || isSameName(table.schema, schema)),
  );
}

function addReference(child: Relation, columns: string[], parent: Relation | undefined, fields: string[]): void {
  const parentColumns = parent && resolveColumnNames(parent, fields);
  if (parent && parentColumns?.length === columns.length)
    addForeignKey(child.table, columns, parent.table, parentColumns);
}

function applyConstraints(relations: Relation[], relation: Relation): void {
  const { node, table } = relation;
  const columnConstraints = Object.values(node.columns).flatMap(({ name, constraints }) =>
    constraints.map((constraint) => ({ ...constraint, columns: [name] })),
  );
  for (const constraint of [...node.constraints, ...columnConstraints]) {
    const { type, expression = "", to, to_columns } = constraint;
    const columns = resolveColumnNames(relation, constraint.columns);
    if (!columns) continue;
    if (type === "primary_key" || type === "unique") addUniqueKey(table, columns, type === "primary_key");
    if (type === "not_null") for (const name of columns) getOrAddColumn(table, name).notNull = true;
    if (type !== "foreign_key") continue;
    // Before dbt 1.9, the parent is given as the expression "table (columns)".
    const [parentName = "", parentColumns = ""] = expression.split(/[()]/);
    const fields = to ? to_columns : parentColumns.split(",");
    addReference(relation, columns, findTargetRelation(relations, to ?? parentName), fields);
  }
}

/** A test that only warns, tolerates some failures or covers some rows guarantees nothing. */
function isBindingTest({ config }: DbtNode): boolean {
  const { enabled, severity = "error", where, error_if = "!= 0" } = config ?? {};
  return enabled !== false && severity.toLowerCase() === "error" && !where && /^(!=|>) ?0$/.test(error_if);
}

function applyTest(relationsById: Map<string, Relation>, node: DbtNode): void {
  const { test_metadata, attached_node, depends_on } = node;
  if (!test_metadata || !isBindingTest(node)) return;
  const {
    column_name,
    field = "",
    to = "",
    values,
    combination_of_columns,
  } = testArgumentsSchema.parse(test_metadata.kwargs);
  const dependencies = depends_on?.nodes.flatMap((id) => relationsById.get(id) ?? []) ?? [];
  const parent = findTargetRelation(dependencies, to);
  // A test of a source has no attached node.
  const relation = attached_node
    ? relationsById.get(attached_node)
    : (dependencies.find((dependency) => dependency !== parent) ?? parent);
  const columns = relation && resolveColumnNames(relation, column_name ? [column_name] : combination_of_columns);
  if (!relation || !columns) return;
  const { table } = relation;
  switch ([test_metadata.namespace ?? [], test_metadata.name].flat().join(".")) {
    case "unique":
    case "dbt_utils.unique_combination_of_columns":
      addUniqueKey(table, columns);
      return;
    case "not_null":
      for (const name of columns) getOrAddColumn(table, name).notNull = true;
      return;
    case "accepted_values":
      for (const name of values.length > 0 ? columns : []) getOrAddColumn(table, name).acceptedValues = values;
      return;
    case "relationships":
      addReference(relation, columns, parent, [field]);
  }
}

function getManifestMetadata({ metadata }: Record<string, unknown>): Record<string, unknown> {
  return z.record(z.string(), z.unknown()).catch({}).parse(metadata);
}

export const dbtManifestFormat: ModelFormat = {
  description: "a dbt manifest",
  matches: (document) => `${getManifestMetadata(document).dbt_schema_version}`.includes("/dbt/manifest/"),
  getDialectHint: (document) => textSchema.catch(undefined).parse(getManifestMetadata(document).adapter_type),
  read(model, document, catalogDocument = {}) {
    const { nodes, sources } = MANIFEST_SCHEMA.parse(document);
    const catalog = CATALOG_SCHEMA.parse(catalogDocument);
    const relations = Object.entries({ ...nodes, ...sources })
      .filter(([, node]) => RELATION_TYPES.includes(node.resource_type) && node.config?.materialized !== "ephemeral")
      .map(([id, node]) => addRelation(model, id, node, catalog.nodes[id] ?? catalog.sources[id]));
    const relationsById = new Map(relations.map((relation) => [relation.id, relation]));
    for (const relation of relations) applyConstraints(relations, relation);
    for (const node of Object.values(nodes)) applyTest(relationsById, node);
    for (const table of model.tables) {
      const key = table.uniqueKeys.find((names) => names.every((name) => getOrAddColumn(table, name).notNull));
      addUniqueKey(table, key ?? [], true);
    }
  },
};
