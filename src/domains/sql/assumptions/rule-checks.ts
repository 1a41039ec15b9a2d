import { isDeepStrictEqual } from "node:util";
import { getAt } from "../../../collections.js";
import type { ForeignKey } from "../catalog/catalog.js";
import { type DataRule, getForeignKeys, maskRuleValues, type TableDefinition } from "../catalog/definition.js";
import { fitsAgeRule } from "../profiling/rule-inference.js";
import { formatDataRule } from "../profiling/rule-text.js";
import { SUM_TOLERANCE } from "../profiling/rules/number-rules.js";
import { getComparableDatePrefixLength, getLatestPastValue } from "../profiling/rules/order-rules.js";
import { buildOrphanKeepingQuery } from "../variants/orphan-joins.js";
import {
  type CheckContext,
  type ClaimChecker,
  castToText,
  getColumnDefinitionByName,
  hasRowWhere,
  quoteColumn,
  type TableContext,
} from "./claim-checker.js";
import type { ClaimOf } from "./claims.js";
import type { ColumnUsage } from "./column-usage.js";

interface RuleCheck<Rule> {
  /** Whether the rule bears on a query that uses the rule's table in this way. */
  isUsed(rule: Rule, usage: ColumnUsage): boolean;
  isViolated(rule: Rule, context: CheckContext): Promise<boolean>;
  /** Changes `table` in place after the rule has been removed from it. */
  relax?(rule: Rule, table: TableDefinition): void;
}

/** One entry here makes a kind of inferred rule a recorded and checked assumption. */
const RULE_CHECKS: { [Kind in DataRule["kind"]]: RuleCheck<Extract<DataRule, { kind: Kind }>> } = {
  filled: {
    isUsed: ({ column }, { evaluated }) => evaluated.has(column),
    isViolated: ({ column }, context) => hasRowWhere(context, `${quoteColumn(context, column)} IS NULL`),
    relax: ({ column }, table) => {
      getColumnDefinitionByName(table, column).hasNulls = true;
    },
  },
  unique: {
    isUsed: ({ column }, { evaluated }) => evaluated.has(column),
    isViolated: ({ column }, context) => hasDuplicateKeyRows(context, [column]),
  },
  reference: {
    isUsed: ({ columns, hasOrphans }, { evaluated }) => !hasOrphans && columns.every((name) => evaluated.has(name)),
    isViolated: (rule, context) => hasOrphanRows(context, rule),
    relax: (rule, table) => table.rules.push({ ...rule, hasOrphans: true }),
  },
  determines: {
    isUsed: ({ column, dependent }, { grouped }) => grouped.has(column) || grouped.has(dependent),
    isViolated: ({ column, dependent }, context) => {
      const pair = [column, dependent].map((name) => quoteColumn(context, name));
      return hasDuplicateKeyRows(context, [column], `(SELECT DISTINCT ${pair} FROM ${context.table.sqlName}) AS pairs`);
    },
  },
  ordered: {
    isUsed: ({ low, high }, { evaluated }) => evaluated.has(low) && evaluated.has(high),
    isViolated: ({ low, high }, context) =>
      hasRowWhere(context, buildLowExceedsHighSql([context, low], [context, high])),
  },
  follows: {
    isUsed: ({ column }, { evaluated }) => evaluated.has(column),
    isViolated: async ({ column, via, parent: parentName, parentColumn }, context) => {
      const key = getForeignKeys(context.table).find(
        ({ columns, parent }) => columns[0] === via && parent === parentName,
      );
      const parent = key && findForeignKeyParentTable(context, key, parentColumn);
      if (!parent) return true;
      const join = listJoinOperands(context, key, parent).map((pair) => pair.join(" = "));
      const inversion = buildLowExceedsHighSql(
        [{ ...context, table: parent }, parentColumn, "p."],
        [context, column, "c."],
      );
      return context.data.hasRows(
        `SELECT 1 FROM ${context.table.sqlName} AS c JOIN ${parent.sqlName} AS p ON ${join.join(" AND ")} WHERE ${inversion}`,
      );
    },
  },
  past: {
    isUsed: ({ column }, { evaluated }) => evaluated.has(column),
    isViolated: ({ column }, context) => {
      const definition = getColumnDefinitionByName(context.table, column);
      const latest = getLatestPastValue(definition);
      return hasRowWhere(
        context,
        `${quoteColumn(context, column)} > ${definition.storedAs === "number" ? latest : `'${latest}'`}`,
      );
    },
  },
  range: {
    isUsed: ({ column }, { evaluated }) => evaluated.has(column),
    isViolated: ({ column, min, max }, context) => {
      const range = max === undefined ? `< ${min}` : `NOT BETWEEN ${min} AND ${max}`;
      return hasRowWhere(
        context,
        `${quoteColumn(context, column)} ${range} AND ${buildNonEmptyCondition(context, column)}`,
      );
    },
    relax: ({ column }, table) => {
      Object.assign(getColumnDefinitionByName(table, column), { least: undefined });
    },
  },
  sum: {
    isUsed: ({ total, added, subtracted }, { evaluated }) =>
      [total, ...added, ...subtracted].some((name) => evaluated.has(name)),
    isViolated: ({ total, added, subtracted }, context) => {
      // A decimal zero comes first, so that a sum of integers cannot overflow.
      const buildSum = (names: string[]): string =>
        ["0.0", ...names.map((name) => quoteColumn(context, name))].join(" + ");
      return hasRowWhere(context, `abs(${buildSum([total, ...subtracted])} - (${buildSum(added)})) > ${SUM_TOLERANCE}`);
    },
  },
  // A claim keeps only the number of statuses. The sample's rows are real, so the same number means the same statuses.
  status: {
    isUsed: ({ column, status }, { evaluated }) => evaluated.has(column) || evaluated.has(status),
    isViolated: async ({ column, state, status, values }, context) => {
      const [cell, group] = [column, status].map((name) => quoteColumn(context, name));
      const condition = {
        filled: `count(${cell}) = count(*)`,
        blank: `count(${cell}) > 0`,
        zero: `count(nullif(${cell}, 0)) > 0`,
      }[state];
      const { rows } = await context.data.runQuery(
        `SELECT 1 FROM ${context.table.sqlName} WHERE ${group} IS NOT NULL GROUP BY lower(${castToText(context, `${group}`)}) HAVING ${condition}`,
      );
      return state === "filled" ? rows.length < values.length : rows.length > values.length;
    },
  },
  age: {
    isUsed: ({ age, birth }, { evaluated }) => evaluated.has(age) || evaluated.has(birth),
    isViolated: async ({ age, birth, year }, context) => {
      const { data, table } = context;
      const pair = [age, birth].map((name) => quoteColumn(context, name));
      const conditions = [age, birth].map((name) => buildNonEmptyCondition(context, name));
      const { rows } = await data.runQuery(
        `SELECT ${pair} FROM ${table.sqlName} WHERE ${conditions.join(" AND ")} GROUP BY ${pair}`,
      );
      return !fitsAgeRule(rows, year, getColumnDefinitionByName(table, birth).dateFormat);
    },
  },
};

function getRuleCheck(rule: DataRule): RuleCheck<DataRule> {
  return RULE_CHECKS[rule.kind];
}

export const ruleChecker: ClaimChecker<ClaimOf<"rule">> = {
  list: ({ table, definition }) =>
    (definition.hasData ? table.rules : []).map((rule) => {
      const names = Object.values(rule).flat();
      const columns = table.columns.map(({ name }) => name).filter((name) => names.includes(name));
      return { kind: "rule", table: table.name, columns, rule: maskRuleValues(rule) };
    }),
  isUsed: ({ rule }, usage) => getRuleCheck(rule).isUsed(rule, usage),
  describe: ({ table, rule }) => formatDataRule(table, rule),
  async check({ table, columns, rule }, context) {
    // A rule about a column that is gone has no effect on a query that still runs.
    if (!columns.every((name) => context.table.columns.some((column) => column.name === name))) return undefined;
    if (!(await getRuleCheck(rule).isViolated(rule, context))) return undefined;
    return {
      finding: formatRuleViolationMessage(formatDataRule(table, rule)),
      remedy: { kind: "ask" },
      relax: (copy) => {
        const remainingRules = copy.rules.filter((other) => !isDeepStrictEqual(maskRuleValues(other), rule));
        if (remainingRules.length === copy.rules.length) return;
        copy.rules = remainingRules;
        getRuleCheck(rule).relax?.(rule, copy);
      },
    };
  },
};

export const primaryKeyChecker: ClaimChecker<ClaimOf<"primary-key">> = {
  list: ({ table, definition }) =>
    definition.hasData && table.keyGuessed !== undefined && table.primaryKey.length > 0
      ? [{ kind: "primary-key", table: table.name, columns: table.primaryKey }]
      : [],
  isUsed: () => true,
  describe: ({ table, columns }) => `${columns.join(" + ")} identifies each row of ${table}`,
  async check(claim, context) {
    const [hasNulls, hasRepeats] = await Promise.all([
      hasRowWhere(context, claim.columns.map((name) => `${quoteColumn(context, name)} IS NULL`).join(" OR ")),
      hasDuplicateKeyRows(context, claim.columns),
    ]);
    if (!hasNulls && !hasRepeats) return undefined;
    return {
      finding: formatRuleViolationMessage(this.describe(claim)),
      remedy: { kind: "ask" },
      relax: (copy) => {
        if (isDeepStrictEqual(copy.primaryKey, claim.columns)) copy.primaryKey = [];
        for (const name of claim.columns) getColumnDefinitionByName(copy, name).hasNulls ||= hasNulls;
      },
    };
  },
};

export const foreignKeyChecker: ClaimChecker<ClaimOf<"foreign-key">> = {
  list: ({ table, definition, dialect }) =>
    table.foreignKeys
      .filter(({ addedByOwner }) => definition.hasData && (addedByOwner || !dialect.capabilities.enforcesForeignKeys))
      .map((key) => ({ kind: "foreign-key", table: table.name, key })),
  isUsed: ({ key }, { evaluated }) => key.columns.every((name) => evaluated.has(name)),
  describe: ({ table, key }) => formatDataRule(table, { ...key, kind: "reference" }),
  async check({ table, key }, context) {
    if (!(await hasOrphanRows(context, key))) return undefined;
    const finding = `Some rows of ${table} have a ${key.columns.join(" + ")} that is not in ${key.parent}.`;
    const { addedByOwner, ...reference } = key;
    if (!addedByOwner) {
      const program = context.analysis && buildOrphanKeepingQuery(context.analysis, table, key);
      return { finding, remedy: { kind: "compare", program } };
    }
    return {
      finding,
      remedy: { kind: "ask" },
      relax: (copy) => {
        const index = copy.foreignKeys.findIndex((other) => isDeepStrictEqual(other, key));
        if (index < 0) return;
        copy.foreignKeys.splice(index, 1);
        copy.rules.push({ ...reference, kind: "reference", hasOrphans: true });
      },
    };
  },
};

function formatRuleViolationMessage(description: string): string {
  return `The examples assumed that ${description}, and some real rows differ.`;
}

/** Rules ignore "" as they ignore NULL. */
function buildNonEmptyCondition(context: TableContext, name: string): string {
  const acceptsText =
    !context.dialect.capabilities.enforcesColumnTypes || getColumnDefinitionByName(context.table, name).type === "text";
  return `${quoteColumn(context, name)} ${acceptsText ? "<> ''" : "IS NOT NULL"}`;
}

/** A column, with the prefix that qualifies it in a join. */
type Operand = [context: TableContext, name: string, prefix?: string];

/** Returns the SQL condition that `low` exceeds `high`. */
function buildLowExceedsHighSql(low: Operand, high: Operand): string {
  const length = getComparableDatePrefixLength(
    getColumnDefinitionByName(low[0].table, low[1]),
    getColumnDefinitionByName(high[0].table, high[1]),
  );
  const values = [low, high].map(([context, name, prefix = ""]) => {
    const column = prefix + quoteColumn(context, name);
    return length ? `substr(${castToText(context, column)}, 1, ${length})` : column;
  });
  const conditions = [low, high].map(([context, name, prefix = ""]) => prefix + buildNonEmptyCondition(context, name));
  return [values.join(" > "), ...conditions].join(" AND ");
}

function hasDuplicateKeyRows(
  context: CheckContext,
  names: string[],
  relation = context.table.sqlName,
): Promise<boolean> {
  const columns = names.map((name) => quoteColumn(context, name));
  const condition = columns.map((column) => `${column} IS NOT NULL`).join(" AND ");
  return context.data.hasRows(`SELECT 1 FROM ${relation} WHERE ${condition} GROUP BY ${columns} HAVING count(*) > 1`);
}

/** Uses an anti-join, which is fast even if the parent's columns have no index. */
async function hasOrphanRows(context: CheckContext, key: ForeignKey): Promise<boolean> {
  const parent = findForeignKeyParentTable(context, key);
  if (!parent) return true;
  const pairs = listJoinOperands(context, key, parent);
  const join = pairs.map((pair) => pair.join(" = ")).join(" AND ");
  const condition = pairs.map(([child, target]) => `${child} IS NOT NULL AND ${target} IS NULL`).join(" AND ");
  return context.data.hasRows(
    `SELECT 1 FROM ${context.table.sqlName} AS c LEFT JOIN ${parent.sqlName} AS p ON ${join} WHERE ${condition}`,
  );
}

/** Returns the parent table of `key`, unless the source has lost it, its referenced columns or `otherColumns`. */
function findForeignKeyParentTable(
  { definition }: TableContext,
  key: ForeignKey,
  ...otherColumns: string[]
): TableDefinition | undefined {
  const names = [...key.parentColumns, ...otherColumns];
  return definition.tables.find(
    ({ name, columns }) =>
      name === key.parent && names.every((other) => columns.some((column) => column.name === other)),
  );
}

/** Returns each pair of columns of `key`, for a child with the alias c and a parent with the alias p. */
function listJoinOperands(context: TableContext, key: ForeignKey, parent: TableDefinition): string[][] {
  return key.columns.map((name, index) => {
    const parentName = getAt(key.parentColumns, index);
    const pair = [`c.${quoteColumn(context, name)}`, `p.${quoteColumn(context, parentName)}`];
    const needsCast =
      context.dialect.capabilities.enforcesColumnTypes &&
      getColumnDefinitionByName(context.table, name).type !== getColumnDefinitionByName(parent, parentName).type;
    return needsCast ? pair.map((column) => castToText(context, column)) : pair;
  });
}
