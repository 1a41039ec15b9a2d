// The home keeps a schema's constraints as written. Examples obey a copy in which private values are invented. Prompts do
// without such CHECKs, and a suite, which only replays finished examples, without any constraint that has a private literal.

import { getAt } from "../../../collections.js";
import type { Cell } from "../../scene.js";
import { applyTextEdits, createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import {
  type ColumnDefinition,
  isDeclaredUnique,
  type SqlDefinition,
  type TableDefinition,
} from "../catalog/definition.js";
import {
  findClosingParenthesis,
  getNonCommentTokens,
  isKeywordToken,
  type SqlToken,
  splitTokens,
  unquoteToken,
} from "../catalog/sql-tokenizer.js";
import { findNameAfterTokenPattern, matchTokenPattern } from "../catalog/token-patterns.js";
import { isPersonIdentifierName } from "../profiling/name-heuristics.js";
import { LiteralMasker, removeComments } from "./private-literals.js";

type PrivacyTest = (tokens: SqlToken[]) => boolean;

/** Unlike an empty string, this is valid wherever a constraint is. */
const TRIVIAL_CONSTRAINT = "CHECK (1 = 1)";

/** The delimiter of a function's body, or of a string in it. */
const DOLLAR_QUOTE = /\$\w*\$/g;

/** Returns `definition` without the CHECKs that match a column with a private value. It admits every example. */
export function removeRevealingChecks(definition: SqlDefinition): SqlDefinition {
  return editRevealingChecks(definition, () => undefined);
}

/**
 * Returns `definition` with an invented value for each private one in a CHECK, so that examples obey its logic.
 * `knownValues` are lower-case literals that have been typed or shown, and stay as they are. A CHECK is removed if one of its
 * invented values is by chance among the programs' `typedValues`, since it would then restrict rows that the source does not.
 */
export function maskRevealingChecks(
  definition: SqlDefinition,
  typedValues: ReadonlySet<string>,
  knownValues: ReadonlySet<string>,
): SqlDefinition {
  return editRevealingChecks(definition, (replacements) => {
    const masked = [...replacements].filter(([token]) => !knownValues.has(unquoteToken(token).toLowerCase()));
    if (listLiteralValues(masked.map(([, text]) => text)).intersection(typedValues).size > 0) return undefined;
    return masked.map(([token, text]) => replaceTokenRange([token], text));
  });
}

/** Returns the lower-case values that `maskRevealingChecks` can replace. */
export function listPrivateCheckValues(definition: SqlDefinition): Set<string> {
  const values = new Set<string>();
  editRevealingChecks(definition, (replacements) => {
    for (const token of replacements.keys()) values.add(unquoteToken(token).toLowerCase());
    return [];
  });
  return values;
}

/** Returns the lower-case strings and numbers in the SQL `texts`. */
export function listLiteralValues(texts: string[]): Set<string> {
  const literals = texts
    .flatMap((text) => getNonCommentTokens(text))
    .filter(({ kind }) => kind === "string" || kind === "number");
  return new Set(literals.map((token) => unquoteToken(token).toLowerCase()));
}

/** `editCheck` gets the invented literal for each private token of a CHECK, and returns undefined to remove the CHECK. */
function editRevealingChecks(
  definition: SqlDefinition,
  editCheck: (replacements: Map<SqlToken, string>) => TextEdit[] | undefined,
): SqlDefinition {
  if (!definition.hasData || definition.tables.every(({ checks }) => checks.length === 0)) return definition;
  const tables = replaceIdentifyingChoices(definition.tables);
  const masker = new LiteralMasker({ ...definition, tables });
  return {
    ...definition,
    tables: tables.map((table) => {
      const isPrivate: PrivacyTest = (tokens) => masker.hasPrivateMatch(tokens, table.columns);
      if (!table.checks.some((check) => isPrivate(getNonCommentTokens(check)))) return table;
      const listEdits = (tokens: SqlToken[]): TextEdit[] | undefined =>
        isPrivate(tokens) ? editCheck(masker.maskTokens(tokens, table.columns)) : [];
      const checks = table.checks.flatMap((check) => {
        const edits = listEdits(getNonCommentTokens(check));
        return edits ? applyTextEdits(check, edits) : [];
      });
      const ddl = table.ddl.map((sql) =>
        applyTextEdits(
          sql,
          listCheckClauses(getNonCommentTokens(sql)).flatMap(
            (clause) => listEdits(clause) ?? replaceTokenRange(clause, TRIVIAL_CONSTRAINT),
          ),
        ),
      );
      return { ...table, checks, ddl };
    }),
  };
}

/** The list in a CHECK is public like an enum's, unless each of its values names a person or a row. */
function replaceIdentifyingChoices(tables: TableDefinition[]): TableDefinition[] {
  const replacements = new Map<Cell, string>();
  const hasIdentifyingChoices = (table: TableDefinition, { name, shared, label, choices }: ColumnDefinition): boolean =>
    !shared &&
    typeof choices?.[0] === "string" &&
    (label || isPersonIdentifierName(name) || isDeclaredUnique(table, name) || choices.join().includes("@")) &&
    table.ddl.some((sql) =>
      listCheckClauses(getNonCommentTokens(sql))
        .flat()
        .some((token) => unquoteToken(token) === choices[0]),
    );
  const identifying = new Set(
    tables.flatMap((table) => table.columns.filter((column) => hasIdentifyingChoices(table, column))),
  );
  for (const value of identifying.values().flatMap(({ choices = [] }) => choices))
    replacements.getOrInsert(value, `Private ${replacements.size + 1}`);
  if (replacements.size === 0) return tables;
  // A foreign key has its parent's values.
  const replaceValues = (column: ColumnDefinition): ColumnDefinition =>
    identifying.has(column) || !(column.shared || column.choices)
      ? { ...column, choices: undefined, values: column.values.map((value) => replacements.get(value) ?? value) }
      : column;
  return tables.map((table) => ({ ...table, columns: table.columns.map(replaceValues) }));
}

/**
 * Returns `definition` for a suite: without the functions, constraints and indexes that have a private literal or call
 * such a function. A generated column with one becomes an ordinary column, which keeps the values that examples have
 * stored for it.
 */
export function removePrivateConstraints(source: SqlDefinition): SqlDefinition {
  const definition = removeRevealingChecks(source);
  const masker = new LiteralMasker(definition);
  const removedFunctions = new Set<string>();
  const isPrivate = (tokens: SqlToken[], columns: ColumnDefinition[] = []): boolean =>
    masker.hasPrivateLiteral(tokens, columns) ||
    tokens.some((token, index) => tokens[index + 1]?.text === "(" && removedFunctions.has(unquoteToken(token)));
  const getFunctionName = (sql: string): string | undefined => {
    const name = findNameAfterTokenPattern(getNonCommentTokens(sql), "CREATE OR? REPLACE? FUNCTION")?.at(-1);
    return name && unquoteToken(name);
  };
  for (let size = -1; size < removedFunctions.size;) {
    size = removedFunctions.size;
    for (const sql of definition.preamble) {
      const name = getFunctionName(sql);
      // The tokenizer reads a body as SQL, and would read a dollar-quoted string in it as names.
      const hasHiddenString = (sql.match(DOLLAR_QUOTE)?.length ?? 0) > 2;
      if (name && (hasHiddenString || isPrivate(getNonCommentTokens(sql.replace(DOLLAR_QUOTE, " ")))))
        removedFunctions.add(name);
    }
  }
  return {
    ...definition,
    preamble: definition.preamble.flatMap((sql) => {
      const name = getFunctionName(sql);
      if (name === undefined) return removeChecks(sql, isPrivate);
      return removedFunctions.has(name) ? [] : removeComments(sql);
    }),
    tables: definition.tables.map((table) => removeFromTable(table, (tokens) => isPrivate(tokens, table.columns))),
  };
}

function removeChecks(sql: string, isPrivate: PrivacyTest): string {
  return applyTextEdits(sql, listCheckRemovals(getNonCommentTokens(sql), isPrivate));
}

function removeFromTable(table: TableDefinition, isPrivate: PrivacyTest): TableDefinition {
  const storedColumns = new Set<string>();
  const ddl = table.ddl.flatMap((sql) => {
    const tokens = getNonCommentTokens(sql);
    if (matchTokenPattern(tokens, "CREATE UNIQUE INDEX", 0)) return isPrivate(tokens) ? [] : sql;
    const openIndex = tokens.findIndex(({ text }) => text === "(");
    const body = tokens.slice(openIndex + 1, findClosingParenthesis(tokens, openIndex));
    const edits = splitTokens(body, ({ text }) => text === ",").flatMap((element) => {
      if (matchTokenPattern(element, "EXCLUDE USING", 0))
        return isPrivate(element) ? replaceTokenRange(element, TRIVIAL_CONSTRAINT) : [];
      const generation = findGenerationClause(element);
      if (!isPrivate(generation)) return listCheckRemovals(element, isPrivate);
      storedColumns.add(unquoteToken(getAt(element, 0)).toLowerCase());
      return [replaceTokenRange(generation, ""), ...listCheckRemovals(element, isPrivate)];
    });
    return applyTextEdits(sql, edits);
  });
  return {
    ...table,
    ddl,
    checks: table.checks.filter((check) => !isPrivate(getNonCommentTokens(check))),
    columns: table.columns.map((column) =>
      storedColumns.has(column.name.toLowerCase()) ? { ...column, generated: false } : column,
    ),
  };
}

function listCheckClauses(tokens: SqlToken[]): SqlToken[][] {
  return tokens.flatMap((_, index) =>
    matchTokenPattern(tokens, "CHECK (", index)
      ? [tokens.slice(index, findClosingParenthesis(tokens, index + 1) + 1)]
      : [],
  );
}

function listCheckRemovals(tokens: SqlToken[], isPrivate: PrivacyTest): TextEdit[] {
  return listCheckClauses(tokens)
    .filter(isPrivate)
    .map((clause) => replaceTokenRange(clause, TRIVIAL_CONSTRAINT));
}

/** Returns the tokens of `[GENERATED ALWAYS] AS (...) [STORED | VIRTUAL]` in a column's definition, or none. */
function findGenerationClause(tokens: SqlToken[]): SqlToken[] {
  const index = tokens.findIndex((_, position) => matchTokenPattern(tokens, "AS (", position));
  if (index < 0) return [];
  const end = findClosingParenthesis(tokens, index + 1) + 1;
  return tokens.slice(
    isKeywordToken(tokens[index - 1], "ALWAYS") ? index - 2 : index,
    matchTokenPattern(tokens, "STORED|VIRTUAL", end) ? end + 1 : end,
  );
}

function replaceTokenRange(tokens: SqlToken[], text: string): TextEdit {
  const last = getAt(tokens, tokens.length - 1);
  return createReplacementEdit({ start: getAt(tokens, 0).start, end: last.start + last.text.length }, text);
}
