import { isSameName, type ModelTable, type SemanticModel } from "./semantic-model.js";

/** Pairs the model's tables with those of `relations`, whose names are "schema.table" outside the default schema. */
export function matchModelTables<Relation extends { name: string }>(
  { tables, syntax }: SemanticModel,
  relations: Relation[],
): Map<ModelTable, Relation> {
  const relationsByName = new Map(relations.map((relation) => [relation.name.toLowerCase(), relation]));
  const relationsByTableName = Map.groupBy(relations, ({ name }) => name.toLowerCase().split(".").at(-1));
  const tablesByName = Map.groupBy(tables, ({ name }) => name.toLowerCase());
  return new Map(
    tables.flatMap((table) => {
      const name = table.name.toLowerCase();
      const namesakes = relationsByTableName.get(name) ?? [];
      // A model is often built in another schema than the one that is queried.
      const isUnambiguous = namesakes.length === 1 && tablesByName.get(name)?.length === 1;
      const relation =
        relationsByName.get(`${table.schema?.toLowerCase()}.${name}`) ??
        (isSameName(table.schema, syntax.defaultSchema) ? relationsByName.get(name) : undefined) ??
        (isUnambiguous ? namesakes[0] : undefined);
      return relation ? [[table, relation] as const] : [];
    }),
  );
}
