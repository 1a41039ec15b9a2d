import { getAt, unique } from "../../../collections.js";
import { UserError } from "../../../errors.js";
import type { SqlDialect } from "../dialect.js";
import { parseCheckBounds } from "../profiling/check-bounds.js";
import { profileColumn } from "../profiling/column-profile.js";
import type { DraftColumn, DraftTable } from "../profiling/draft-table.js";
import { createForeignKeyFinder } from "../profiling/foreign-key-inference.js";
import { getEntityName, toNamePhrase } from "../profiling/name-heuristics.js";
import { applyDescriptionOverrides, applyKeyOverrides, applyRuleOverrides } from "../profiling/overrides.js";
import { inferTableRules } from "../profiling/rule-inference.js";
import { inferParentDateOrderRules } from "../profiling/rules/order-rules.js";
import { removePrivateStatuses } from "../profiling/rules/status-rules.js";
import { copySharedValues, repairTruncatedRows, selectSharedRows } from "../synthetic-data/copied-values.js";
import { maskPrivateLiterals } from "../synthetic-data/private-literals.js";
import { fillValuePools } from "../synthetic-data/value-pool.js";
import { type Catalog, createAllowListFilter, type ForeignKey, type SampledTable, type ViewSchema } from "./catalog.js";
import { type ColumnDefinition, getForeignKeys, type SqlDefinition, type TableDefinition } from "./definition.js";
import { SchemaNameResolver } from "./name-resolver.js";
import { describeRowSecurity } from "./summary.js";

const MAX_ROWS_PER_LABEL = 20;

/** Builds the stored definition of a source from its catalog, dropping every value that is not shared. */
export function buildSourceDefinition(
  dialect: SqlDialect,
  catalog: Catalog,
  source: Pick<SqlDefinition, "dialect" | "origin" | "settings">,
): SqlDefinition {
  const { origin, settings } = source;
  const { tables, views, warnings } = applyTableAllowList(catalog, settings.tables);
  applyKeyOverrides(new SchemaNameResolver(tables), settings);

  const drafts = tables.map((table) => createDraftTable(table, dialect));
  const inferForeignKeys = createForeignKeyFinder(drafts);
  const draftsByName = new Map(drafts.map((draft) => [draft.name, draft]));
  for (const draft of drafts) {
    draft.rules.push(...inferForeignKeys(draft));
    draft.rules.push(
      ...inferTableRules(draft, new Set(getForeignKeys(draft).flatMap((foreignKey) => foreignKey.columns))),
    );
    draft.rules.push(...inferParentDateOrderRules(draft, draftsByName));
  }
  const resolver = new SchemaNameResolver(drafts);
  applyRuleOverrides(resolver, settings);
  applyDescriptionOverrides(resolver, views, settings);
  const sharePatterns = settings.share === "all" ? drafts.map((draft) => `${draft.name}.*`) : settings.share;
  for (const pattern of sharePatterns) applySharePattern(resolver, pattern);
  for (const draft of drafts) draft.rules = removePrivateStatuses(draft, settings.addRules);

  const rows = selectSharedRows(drafts);
  const storedTables = drafts.map((draft) => toTableDefinition(draft, rows.get(draft.name) ?? []));
  fillValuePools(dialect, storedTables);
  for (const table of storedTables) table.rows = repairTruncatedRows(table);
  const hasData = "url" in origin || tables.some((table) => table.sample.length > 0);
  return maskPrivateLiterals({
    dialect: source.dialect,
    origin,
    hasData,
    preamble: catalog.preamble,
    tables: storedTables,
    views,
    settings,
    remarks: [...warnings, ...describeRowSecurity(storedTables)],
  });
}

function applySharePattern(resolver: SchemaNameResolver<DraftTable>, pattern: string): void {
  const found = resolver.findColumnMember(pattern);
  if (!found) {
    for (const column of resolver.matchColumns(pattern)) column.shared = true;
    return;
  }
  const { column, member } = found;
  if (column.type !== "json" && !column.documents)
    throw new UserError(`"${pattern}" names a member of the column ${column.name}, which does not hold JSON.`);
  column.sharedMembers = unique([...(column.sharedMembers ?? []), member]);
}

function applyTableAllowList(catalog: Catalog, allowList: string[]): Omit<Catalog, "preamble"> {
  const isAllowed = createAllowListFilter(allowList);
  const knownNames = new Set([...catalog.tables, ...catalog.views].map(({ name }) => name.toLowerCase()));
  const unknownName = allowList.find((name) => !knownNames.has(name.toLowerCase()));
  if (unknownName) {
    throw new UserError(
      `"${unknownName}" is not a table here, or is a view that reads tables outside the list of tables.`,
    );
  }
  const includedNames = new Set(catalog.tables.map(({ name }) => name).filter(isAllowed));
  if (includedNames.size === 0) throw new UserError(["The source has no tables.", ...catalog.warnings].join(" "));
  const hasIncludedParent = ({ parent }: ForeignKey): boolean => includedNames.has(parent);
  const tables = catalog.tables
    .filter(({ name }) => includedNames.has(name))
    .map((table) => ({
      ...table,
      foreignKeys: table.foreignKeys.filter(hasIncludedParent),
      unenforcedForeignKeys: table.unenforcedForeignKeys?.filter(hasIncludedParent),
    }));
  const views: ViewSchema[] = [];
  const warnings = [...catalog.warnings];
  for (const view of catalog.views.filter(({ name }) => isAllowed(name))) {
    const missing = view.reads.find((name) => !includedNames.has(name));
    if (missing) warnings.push(`The view ${view.name} is left out, because it reads ${missing}.`);
    else views.push({ ...view });
    if (!missing) includedNames.add(view.name);
  }
  return { tables, views, warnings };
}

function createDraftTable({ unenforcedForeignKeys = [], ...table }: SampledTable, dialect: SqlDialect): DraftTable {
  const bounds = parseCheckBounds(dialect, table.checks);
  const singleColumnKey = table.primaryKey.length === 1 ? table.primaryKey : [];
  const keyColumns = new Set([
    ...singleColumnKey,
    ...[...table.foreignKeys, ...unenforcedForeignKeys].flatMap((key) => key.columns),
  ]);
  const columns = table.columns.map((declared, index): DraftColumn => {
    const choices = declared.choices ?? bounds.get(declared.name.toLowerCase())?.choices;
    const column = { ...declared, choices };
    const cells = table.sample.map((row) => getAt(row, index));
    const profile = profileColumn(column, cells, keyColumns.has(column.name), dialect.capabilities);
    const hasNulls = profile.hasNulls && !table.primaryKey.includes(column.name);
    return { ...column, ...profile, hasNulls, shared: false, cells };
  });
  return { ...table, columns, rules: unenforcedForeignKeys.map((key) => ({ kind: "reference", ...key })) };
}

function toTableDefinition({ sample, complete, ...draft }: DraftTable, rows: TableDefinition["rows"]): TableDefinition {
  const labelColumn = findLabelColumn(draft.name, draft.columns);
  const columns = draft.columns.map((column): ColumnDefinition => {
    const { cells, ...metadata } = column;
    const copies = copySharedValues(column);
    return { ...metadata, ...copies, copied: copies.values.length > 0, ...(column === labelColumn && { label: true }) };
  });
  return { ...draft, columns, rows };
}

function findLabelColumn(table: string, columns: DraftColumn[]): DraftColumn | undefined {
  const entityName = getEntityName(table);
  // A name that many rows share, such as an event's, is a kind of row.
  const textColumns = columns.filter(
    ({ holds, cells }) =>
      holds === "text" || (holds === "category" && cells.length <= MAX_ROWS_PER_LABEL * new Set(cells).size),
  );
  const preferredPhrases = ["name", `${entityName} name`, "full name", entityName, "first name", "title"];
  for (const phrase of preferredPhrases) {
    const column = textColumns.find(({ name }) => toNamePhrase(name) === phrase);
    if (column) return column;
  }
  return textColumns.find(({ name }) => /(name|title|label)$/.test(toNamePhrase(name)));
}
