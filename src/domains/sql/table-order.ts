/** Returns `tables` with each after those that it references, directly or indirectly, unless they form a cycle. */
export function sortParentsFirst<Table extends { foreignKeys: readonly { parent: Table }[] }>(
  tables: Table[],
): Table[] {
  const visited = new Set<Table>();
  const visitTable = (table: Table): Table[] => {
    if (visited.has(table)) return [];
    visited.add(table);
    return [...table.foreignKeys.flatMap(({ parent }) => visitTable(parent)), table];
  };
  const included = new Set(tables);
  return tables.flatMap(visitTable).filter((table) => included.has(table));
}
