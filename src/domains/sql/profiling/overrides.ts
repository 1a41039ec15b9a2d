import { UserError } from "../../../errors.js";
import type { SampledTable, ViewSchema } from "../catalog/catalog.js";
import { type DataRule, getForeignKeys } from "../catalog/definition.js";
import type { SchemaNameResolver } from "../catalog/name-resolver.js";
import type { SourceSettings } from "../catalog/settings.js";
import type { DraftColumn, DraftTable } from "./draft-table.js";
import { formatDataRule, parseDataRule } from "./rule-text.js";
import { areColumnsComparable, isSortableDateColumn } from "./rules/order-rules.js";

// Applies the owner's settings in place to the tables of a definition under construction.

export function applyKeyOverrides(resolver: SchemaNameResolver<SampledTable>, { keys }: SourceSettings): void {
  for (const [name, columns] of Object.entries(keys)) {
    const table = resolver.getTable(name);
    if (table.primaryKey.length > 0 && !table.keyGuessed) {
      throw new UserError(`${table.name} declares its own primary key, which always holds. Take it out of "keys".`);
    }
    table.primaryKey = columns.map((column) => resolver.getColumn(`${table.name}.${column}`)[1].name);
    table.keyGuessed = false;
  }
}

export function applyRuleOverrides(
  resolver: SchemaNameResolver<DraftTable>,
  { addRules, dropRules }: SourceSettings,
): void {
  for (const text of [...dropRules, ...addRules]) {
    const [table, rule] = parseDataRule(text, resolver);
    const isAdded = addRules.includes(text);
    table.rules = table.rules.filter((other) => getRuleKey(other) !== getRuleKey(rule));
    if (rule.kind === "filled") {
      const [, column] = resolver.getColumn(`${table.name}.${rule.column}`);
      column.hasNulls = !isAdded && !column.notNull;
    }
    // Without this, the profile would still keep negative numbers out of examples.
    if (rule.kind === "range" && (!isAdded || rule.min < 0))
      resolver.getColumn(`${table.name}.${rule.column}`)[1].least = undefined;
    if (!isAdded) continue;
    if (rule.kind !== "reference") {
      table.rules.push(rule);
      continue;
    }
    // A reference that the owner adds is treated as a declared foreign key, and replaces any inferred one on these
    // columns.
    const { kind, ...foreignKey } = rule;
    table.rules = table.rules.filter(
      (other) => other.kind !== kind || !foreignKey.columns.includes(other.columns[0] ?? ""),
    );
    table.foreignKeys.push({ ...foreignKey, addedByOwner: true });
  }
  for (const text of addRules) {
    const problem = findRuleProblem(resolver, ...parseDataRule(text, resolver));
    if (problem) throw new UserError(`"${text}" cannot be used: ${problem}.`);
  }
}

/** A table has one rule for each key, so an owner's range or list of statuses replaces the inferred one. */
function getRuleKey(rule: DataRule): string {
  if (rule.kind === "range") return JSON.stringify([rule.kind, rule.column]);
  return formatDataRule("", rule.kind === "status" ? { ...rule, values: [] } : rule);
}

/** Returns why `rule` does not suit the types or keys of its columns, if it does not. */
function findRuleProblem(
  resolver: SchemaNameResolver<DraftTable>,
  table: DraftTable,
  rule: DataRule,
): string | undefined {
  const getColumn = (name: string, tableName = table.name): DraftColumn =>
    resolver.getColumn(`${tableName}.${name}`)[1];
  const findNonNumber = (...names: string[]): string | undefined =>
    names.filter((name) => getColumn(name).holds !== "number").map((name) => `${name} does not hold numbers`)[0];
  switch (rule.kind) {
    case "past":
      return isSortableDateColumn(getColumn(rule.column))
        ? undefined
        : `${rule.column} does not hold dates with the year first`;
    case "range":
      return findNonNumber(rule.column);
    case "sum":
      return findNonNumber(rule.total, ...rule.added, ...rule.subtracted);
    case "status":
      return rule.state === "zero" ? findNonNumber(rule.column) : undefined;
    case "follows":
      if (!getForeignKeys(table).some(({ columns, parent }) => columns[0] === rule.via && parent === rule.parent))
        return `${rule.via} does not refer to ${rule.parent}`;
      return areColumnsComparable(getColumn(rule.parentColumn, rule.parent), getColumn(rule.column))
        ? undefined
        : `${rule.column} and ${rule.parentColumn} do not hold comparable dates`;
    default:
      return undefined;
  }
}

export function applyDescriptionOverrides(
  resolver: SchemaNameResolver<DraftTable>,
  views: ViewSchema[],
  { descriptions }: SourceSettings,
): void {
  for (const [name, description] of Object.entries(descriptions)) {
    const relation = resolver.findTable(name) ?? views.find((view) => view.name.toLowerCase() === name.toLowerCase());
    const target = relation ?? (name.includes(".") ? resolver.getColumn(name)[1] : resolver.getTable(name));
    target.description = description;
  }
}
