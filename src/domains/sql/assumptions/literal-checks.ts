import { getAt } from "../../../collections.js";
import type { BaseColumn } from "../analysis/facts.js";
import type { ExpressionNode } from "../ast/nodes.js";
import { formatStringLiteral } from "../ast/syntax.js";
import { applyTextEdits, createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import { getForeignKeys } from "../catalog/definition.js";
import { quoteSqlString } from "../catalog/sql-tokenizer.js";
import { isCategoryName } from "../profiling/name-heuristics.js";
import { createSelectEditors, type SelectEditor } from "../variants/select-editor.js";
import { countDistinctColumnValues, type ValueCounts } from "./category-checks.js";
import {
  type CheckContext,
  type ClaimChecker,
  getColumnDefinitionByName,
  hasRowWhere,
  listStoredWordClaims,
  quoteColumn,
} from "./claim-checker.js";
import type { ClaimOf } from "./claims.js";
import {
  findDistinctCounts,
  findLiteralComparisons,
  type LiteralComparison,
  relaxLiteralComparisons,
  type Tolerance,
  wrapInNormalizingFunctions,
} from "./literal-comparisons.js";
import { hasOtherLengthForm, isNearSpelling, isSameWord } from "./near-spellings.js";
import { findTextProbes } from "./text-probes.js";

/** With fewer rows than this, a literal's absence from a shared column may mean only that no such row exists yet. */
const MIN_EVIDENCE_ROWS = 20;
/** In a column of many values, near spellings are sought among those with the same first or last characters. */
const AFFIX_LENGTH = 3;
const EXACT: Tolerance = { ignoresCase: false, ignoresPadding: false };
const LENIENT: Tolerance = { ignoresCase: true, ignoresPadding: true };
/** In this order, so that a comparison ignores no more than it must. */
const TOLERANCES: Tolerance[] = [
  { ignoresCase: true, ignoresPadding: false },
  { ignoresCase: false, ignoresPadding: true },
  LENIENT,
];

interface LiteralUse {
  text: string;
  comparison: LiteralComparison;
}

const FINDINGS = {
  "other-form": (id: string, literal: string) => `${id} has ${literal} only with other capitals or spaces.`,
  "several-forms": (id: string, literal: string) => `${id} also has ${literal} with other capitals or spaces.`,
  "several-spellings": (id: string, literal: string) => `${id} also has ${literal} in another spelling.`,
  "near-spelling": (id: string, literal: string) =>
    `No row of ${id} matches ${literal}, but some have a similar spelling.`,
  absent: (id: string, literal: string) => `No row of ${id} matches ${literal}. The data may use another word for it.`,
  "not-yet-stored": (id: string, literal: string) => `None of the few rows of ${id} matches ${literal}.`,
};

interface Mismatch extends LiteralUse {
  kind: keyof typeof FINDINGS;
  /** Set if ignoring these differences finds the missing rows. */
  tolerance?: Tolerance;
}

/**
 * Examples contain whichever literal a query names, so no answer shows that the real data spells it that way. Findings
 * quote only the query's own literals.
 */
export const literalsChecker: ClaimChecker<ClaimOf<"literals">> = {
  list: (context) => listStoredWordClaims(context, "literals"),
  isUsed: ({ column }, { matched }) => matched.has(column),
  describe: ({ table, column }) => `${table}.${column} spells its values as the query does`,
  async check({ table, column }, context) {
    const { analysis } = context;
    const hasFewValues = ["category", "flag"].includes(getColumnDefinitionByName(context.table, column).holds);
    const values = hasFewValues ? await countDistinctColumnValues(context, column) : undefined;
    if (!analysis) return undefined;
    const uses = findLiteralComparisons(analysis)
      .filter((comparison) => comparison.column.table === table && comparison.column.column === column)
      .flatMap((comparison) => comparison.literals.map(({ value }) => ({ text: String(value), comparison })))
      .filter(({ text }) => /[\p{L}\p{N}]/u.test(text));
    const allMismatches = await findLiteralDataMismatches(uses, values?.isComplete ? values : undefined, context);
    if (allMismatches.length === 0) return undefined;

    const mismatches = allMismatches.filter(({ kind }) => kind !== "not-yet-stored");
    const blocker = mismatches.find(({ tolerance, comparison }) => !tolerance || comparison.hasOtherOperands);
    const { kind, text } = blocker ?? mismatches[0] ?? getAt(allMismatches, 0);
    const finding = FINDINGS[kind](`${table}.${column}`, quoteSqlString(text));
    if (blocker || mismatches.length === 0) return { finding, remedy: { kind: blocker ? "review" : "report" } };
    const program = relaxLiteralComparisons(
      analysis,
      mismatches.map(({ comparison, tolerance = EXACT }) => [comparison, tolerance]),
    );
    // Spaces, or a second form next to the query's own, may be meaningful, so people are asked about them.
    const isCertain = mismatches.every((other) => other.kind === "other-form" && !other.tolerance?.ignoresPadding);
    return { finding, remedy: { kind: isCertain ? "replace" : "rival", program } };
  },
};

/** If one category is stored with other capitals or spaces too, a count or grouping that ignores those becomes a rival. */
export const uniformSpellingChecker: ClaimChecker<ClaimOf<"uniform-spelling">> = {
  list: (context) =>
    listStoredWordClaims(context, "uniform-spelling").filter(
      ({ column }) => getColumnDefinitionByName(context.table, column).holds === "category",
    ),
  isUsed: ({ column }, { countedDistinct, grouped }) => countedDistinct.has(column) || grouped.has(column),
  describe: ({ table, column }) => `${table}.${column} spells each of its values in one way`,
  async check({ table, column }, context) {
    const { analysis } = context;
    const values = [...(await countDistinctColumnValues(context, column)).counts.keys()];
    if (!analysis || new Set(values.map((value) => value.trim().toLowerCase())).size === values.length)
      return undefined;
    const edits = [
      ...findDistinctCounts(analysis)
        .filter((count) => count.column.table === table && count.column.column === column)
        .map(({ node }) => createReplacementEdit(node, wrapInNormalizingFunctions(analysis.getText(node), LENIENT))),
      ...createSelectEditors(analysis).flatMap((editor) => buildLenientGroupingEdits(editor, { table, column })),
    ];
    if (edits.length === 0) return undefined;
    return {
      finding: `${table}.${column} has some values in several forms, with other capitals or spaces.`,
      remedy: { kind: "rival", program: applyTextEdits(analysis.sql, edits) },
    };
  },
};

/**
 * Groups by `column` without regard to case or padding. The output keeps a stored spelling, so that it differs only where
 * groups merge. Returns no edits if the SELECT does not group by the column itself.
 */
function buildLenientGroupingEdits(editor: SelectEditor, { table, column }: BaseColumn): TextEdit[] {
  const { select, scope, aggregates, aliasReferences, analysis } = editor;
  const isColumn = (node: ExpressionNode): boolean => {
    const resolved = editor.resolveColumn(node);
    return resolved?.range.table?.name === table && resolved.name === column;
  };
  const keys = select.groupBy.filter(isColumn);
  if (keys.length === 0) return [];
  const ungroupedParts = [select.from, select.where, ...select.groupBy, ...aggregates];
  const groupedReferences = scope.expressions.filter(
    (node) =>
      isColumn(node) &&
      !aliasReferences.includes(node) &&
      !ungroupedParts.some((part) => part && part.start <= node.start && node.end <= part.end),
  );
  const formatAlias = (node: ExpressionNode): string =>
    select.items.some(({ expression, alias }) => expression === node && alias === undefined)
      ? ` AS ${analysis.syntax.quoteIdentifier(column)}`
      : "";
  return [
    ...keys.map((key) => createReplacementEdit(key, wrapInNormalizingFunctions(editor.getText(key), LENIENT))),
    ...groupedReferences.map((node) =>
      createReplacementEdit(node, `MIN(${analysis.getText(node)})${formatAlias(node)}`),
    ),
  ];
}

/** Grounds the literals that a query does not compare with a stored word directly, such as the names of JSON members. */
export const textProbesChecker: ClaimChecker<ClaimOf<"text-probes">> = {
  list: ({ table, definition }) =>
    table.columns.flatMap(({ name, holds, choices }) =>
      definition.hasData && holds !== "date" && !choices
        ? { kind: "text-probes" as const, table: table.name, column: name }
        : [],
    ),
  isUsed: ({ column }, { probed }) => probed.has(column),
  describe: ({ table, column }) => `${table}.${column} has the text that the query looks for in it`,
  async check({ table, column }, context) {
    const probes = (context.analysis ? findTextProbes(context.analysis) : []).filter(
      (probe) => probe.column.table === table && probe.column.column === column,
    );
    const isMatched = await Promise.all(probes.map(({ condition }) => hasRowWhere(context, condition)));
    const unmatched = probes[isMatched.indexOf(false)];
    if (!unmatched) return undefined;
    const isBlocked =
      (await hasEnoughRows(context)) ||
      (mayHaveSynonym(context, column) && (await hasRowWhere(context, `${quoteColumn(context, column)} IS NOT NULL`)));
    return {
      finding: FINDINGS[isBlocked ? "absent" : "not-yet-stored"](`${table}.${column}`, quoteSqlString(unmatched.text)),
      remedy: { kind: isBlocked ? "review" : "report" },
    };
  },
};

/** `categories` has every value of the column, if it has few. */
async function findLiteralDataMismatches(
  uses: LiteralUse[],
  categories: ValueCounts | undefined,
  context: CheckContext,
): Promise<Mismatch[]> {
  const isMatched = await Promise.all(
    uses.map((use) => categories?.counts.has(use.text) || hasMatchingRow(use, EXACT, context)),
  );
  const matchedTexts = uses.filter((_, index) => isMatched[index]).map(({ text }) => text);
  const mismatches = await Promise.all(
    uses.map((use, index) => {
      if (isMatched[index]) return categories && findMissedForms(use, categories, matchedTexts);
      // A query may list several spellings, of which one suffices.
      const isAlternative = matchedTexts.some((text) => isNearSpelling(text, use.text));
      return isAlternative ? undefined : explainMissingLiteral(use, categories, context);
    }),
  );
  return mismatches.filter((mismatch) => mismatch !== undefined);
}

/** The database evaluates the comparison, so that its collation and its rules for LIKE apply. */
function hasMatchingRow({ text, comparison }: LiteralUse, extra: Tolerance, context: CheckContext): Promise<boolean> {
  const tolerance = {
    ignoresCase: comparison.ignoresCase || extra.ignoresCase,
    ignoresPadding: comparison.ignoresPadding || extra.ignoresPadding,
  };
  const operands = [quoteColumn(context, comparison.column.column), formatStringLiteral(context.dialect.syntax, text)];
  return hasRowWhere(
    context,
    operands
      .map((operand) => wrapInNormalizingFunctions(operand, tolerance))
      .join(comparison.isPattern ? " LIKE " : " = "),
  );
}

/** Finds categories that differ from a matched literal only by case, padding or spelling, and that the query misses. */
function findMissedForms(use: LiteralUse, { counts }: ValueCounts, matchedTexts: string[]): Mismatch | undefined {
  const { text, comparison } = use;
  const hasMissedSpelling = counts
    .keys()
    .some(
      (value) => isSameWord(text, value) && !matchedTexts.some((other) => other.toLowerCase() === value.toLowerCase()),
    );
  if (hasMissedSpelling && !comparison.isPattern) return { ...use, kind: "several-spellings" };
  const forms = [...counts.keys()].filter((value) => value.trim().toLowerCase() === text.trim().toLowerCase());
  const missedForms = forms.length > 1 ? forms.filter((form) => !matchedTexts.includes(form)) : [];
  const tolerance = {
    ignoresCase: !comparison.ignoresCase && missedForms.some((form) => form.trim() !== text.trim()),
    ignoresPadding: !comparison.ignoresPadding && missedForms.some((form) => form.length !== text.length),
  };
  const needsTolerance = !comparison.isPattern && (tolerance.ignoresCase || tolerance.ignoresPadding);
  return needsTolerance ? { ...use, kind: "several-forms", tolerance } : undefined;
}

async function explainMissingLiteral(
  use: LiteralUse,
  categories: ValueCounts | undefined,
  context: CheckContext,
): Promise<Mismatch> {
  const word = use.comparison.isPattern ? use.text.replace(/^%+|%+$/g, "") : use.text;
  const [{ counts }, ...isMatched] = await Promise.all([
    categories ?? findSimilarValues(word, use.comparison.column.column, context),
    ...TOLERANCES.map((tolerance) => hasMatchingRow(use, tolerance, context)),
  ]);
  const tolerance = TOLERANCES[isMatched.indexOf(true)];
  if (tolerance) return { ...use, kind: "other-form", tolerance };
  if (counts.keys().some((value) => isNearSpelling(word, value))) return { ...use, kind: "near-spelling" };
  if (await hasEnoughRows(context)) return { ...use, kind: "absent" };
  const name = use.comparison.column.column;
  const values = [...(categories ?? (await countDistinctColumnValues(context, name))).counts.keys()];
  if (hasOtherLengthForm(word, values) || values.some((value) => isNearSpelling(word, value)))
    return { ...use, kind: "near-spelling" };
  return { ...use, kind: values.length > 0 && mayHaveSynonym(context, name) ? "absent" : "not-yet-stored" };
}

/** Nobody has seen a private column's words, and each business has its own for a status or a type. */
function mayHaveSynonym({ table }: CheckContext, name: string): boolean {
  return !getColumnDefinitionByName(table, name).shared || isCategoryName(name);
}

function findSimilarValues(text: string, name: string, context: CheckContext): Promise<ValueCounts> {
  const column = wrapInNormalizingFunctions(quoteColumn(context, name), LENIENT);
  const characters = [...text.trim().toLowerCase().replace(/[%\\]/g, "_")];
  const patterns = [`${characters.slice(0, AFFIX_LENGTH).join("")}%`, `%${characters.slice(-AFFIX_LENGTH).join("")}`];
  const affixCondition = patterns
    .map((pattern) => `${column} LIKE ${formatStringLiteral(context.dialect.syntax, pattern)}`)
    .join(" OR ");
  const lengthCondition = `length(${column}) BETWEEN ${characters.length - AFFIX_LENGTH} AND ${characters.length + AFFIX_LENGTH}`;
  return countDistinctColumnValues(context, name, `${lengthCondition} AND (${affixCondition})`);
}

/** A lookup table, such as one of plans, is complete with few rows, so the tables that reference it count too. */
async function hasEnoughRows({ definition, table, data }: CheckContext): Promise<boolean> {
  const children = definition.tables.filter((other) =>
    getForeignKeys(other).some(({ parent }) => parent === table.name),
  );
  const rowCounts = await Promise.all(
    [table, ...children].map(({ sqlName }) => data.countRows(`SELECT 1 FROM ${sqlName}`, MIN_EVIDENCE_ROWS)),
  );
  return rowCounts.includes(MIN_EVIDENCE_ROWS);
}
