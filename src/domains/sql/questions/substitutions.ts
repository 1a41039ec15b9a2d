// A number of the request that needs more rows than a card has is scaled: "For this example, read top 10 as top 2".
// The substitution is stored with the example, and every program is rewritten before it is judged there.

import { sumBy } from "../../../collections.js";
import type { Example, FoundQuestion, SearchRequest } from "../../domain.js";
import { extractIntegers } from "../../number-extraction.js";
import type { RowCountThreshold } from "../analysis/facts.js";
import type { ExpressionNode } from "../ast/nodes.js";
import { applyTextEdits, createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import { getConstantValue } from "../ast/traversal.js";
import { MAX_UNSCALED_ROWS } from "../equivalence/threshold-scaling.js";
import { CompiledProgram, type ProgramCache } from "../execution/program-cache.js";
import { buildSearchCandidates, type SearchCandidates } from "../search/search-candidates.js";

interface Substitution {
  from: number;
  to: number;
}

type IntegerLiteral = NonNullable<RowCountThreshold["literal"]>;

/** 1 would make plural wording singular, and confuse a limit with a maximum. */
const SCALED_VALUES = [2, 3];
/** Programs with less of the posterior neither cause a substitution nor prevent one. */
const MIN_WEIGHT = 0.02;
/** Digits that are no part of a word, a date, a decimal or an amount of money, with a word such as "top" before them. */
const REQUEST_NUMBER =
  /(\b(?:top|bottom|first|last|over|under|(?:more|fewer|less) than|at (?:least|most))[ -])?(?<![\w$€£]|\d[.,/:-])(\d{1,3}(?:,\d{3})+|[1-9]\d*)(?![\w%]|[.,/:-]\d)/gi;

/** Calls `search` with the contenders of `request`, scaled if that helps, and marks the questions that it finds. */
export async function searchWithSubstitutions(
  programs: ProgramCache,
  request: SearchRequest,
  search: (candidates: SearchCandidates) => Promise<FoundQuestion[]>,
): Promise<FoundQuestion[]> {
  const candidates = await buildSearchCandidates(programs, request.contenders);
  if (candidates.representatives.length === 0) return [];
  const scaled = request.baseline ? [] : chooseNumberSubstitutions(request.text, candidates);
  if (scaled.length === 0) return search(candidates);

  const substitutions = scaled.map(({ from, to }) => ({ from, to }));
  const contenders = request.contenders.map((contender, index) => {
    const program = candidates.contenderPrograms[index];
    return program ? { ...contender, program: substituteNumbers(program, substitutions) } : contender;
  });
  const note = `For this example, read ${scaled.map(({ phrase }) => phrase).join(" and ")}.`;
  return (await search(await buildSearchCandidates(programs, contenders))).map(({ question, fits }) => ({
    question: {
      ...question,
      altersRequest: true,
      example: { ...question.example, substitutions },
      scene: { ...question.scene, notes: [note, ...question.scene.notes] },
    },
    fits,
  }));
}

function getNumberSubstitutions({ substitutions = [] }: Example): Substitution[] {
  return substitutions as Substitution[];
}

/** Returns each of `originals` as a reader of the card of `example` would understand it. */
export async function applyNumberSubstitutions(
  programs: ProgramCache,
  example: Example,
  originals: (CompiledProgram | undefined)[],
): Promise<(CompiledProgram | undefined)[]> {
  const substitutions = getNumberSubstitutions(example);
  if (substitutions.length === 0) return originals;
  const results = await programs.get(
    originals.map((program) => (program ? substituteNumbers(program, substitutions) : "")),
  );
  return results.map((result) => (result instanceof CompiledProgram ? result : undefined));
}

function chooseNumberSubstitutions(
  text: string,
  { distinctPrograms }: SearchCandidates,
): (Substitution & { phrase: string })[] {
  const requestNumbers = extractIntegers(text);
  const mentions = [...text.matchAll(REQUEST_NUMBER)].map(([, prefix = "", digits = ""]) => ({
    prefix,
    digits,
    from: Number(digits.replaceAll(",", "")),
  }));
  const getWeight = (test: (program: CompiledProgram) => boolean): number =>
    sumBy(distinctPrograms, ({ program, weight }) => (test(program) ? weight : 0));
  const scalable = mentions.filter(({ from, digits }) => {
    // A program may write 10 as "more than 9", which could not be told from a nearby number of the request.
    const isAmbiguous =
      text.split(new RegExp(`(?<!\\d)${digits}(?!\\d)`)).length > 2 ||
      [...requestNumbers].some((other) => other !== from && Math.abs(other - from) <= 2);
    return (
      !isAmbiguous &&
      getWeight((program) => hasLargeThreshold(program, from)) >= MIN_WEIGHT &&
      getWeight((program) => hasUnscalableNumberUse(program, from)) < MIN_WEIGHT
    );
  });
  const values = SCALED_VALUES.filter((value) => !requestNumbers.has(value));
  return scalable
    .sort((a, b) => a.from - b.from)
    .flatMap(({ from, prefix, digits }, index) => {
      const to = values[index];
      return to && to < from ? { from, to, phrase: `"${prefix}${digits}" as "${prefix}${to}"` } : [];
    });
}

function hasLargeThreshold({ facts }: CompiledProgram, value: number): boolean {
  return facts.thresholds.some(
    ({ literal, minRowCount }) => literal?.value === value && minRowCount > MAX_UNSCALED_ROWS,
  );
}

/** Whether `program` has `value` inside text, as in '10 days', or both as a threshold and as something else. */
function hasUnscalableNumberUse(program: CompiledProgram, value: number): boolean {
  const thresholds = listThresholdLiterals(program).filter((literal) => literal.value === value);
  const isOtherUse = (literal: IntegerLiteral): boolean =>
    literal.value === value && thresholds.every(({ start }) => start !== literal.start);
  const intervalPattern = new RegExp(`^[-+]?${value}( |$)`);
  return (
    program.facts.constants.some((constant) => typeof constant === "string" && intervalPattern.test(constant)) ||
    (thresholds.length > 0 && listIntegerLiterals(program).some(isOtherUse))
  );
}

/** Returns the SQL of `program` with the literals that stand for each `from` replaced. */
function substituteNumbers(program: CompiledProgram, substitutions: Substitution[]): string {
  const thresholds = listThresholdLiterals(program);
  const edits = new Map<number, TextEdit>();
  for (const { from, to } of substitutions) {
    const literals = [
      thresholds.filter(({ value }) => value === from),
      thresholds.filter(({ value }) => Math.abs(value - from) === 1),
      listIntegerLiterals(program).filter(({ value }) => value === from),
    ].find((matches) => matches.length > 0);
    for (const literal of literals ?? [])
      edits.set(literal.start, createReplacementEdit(literal, `${literal.value - from + to}`));
    // LIMIT 2 is wrong for "top 10", so it must not look right when that is read as "top 2".
    for (const literal of literals ? [] : thresholds.filter(({ value }) => value === to))
      edits.set(literal.start, createReplacementEdit(literal, `${from}`));
  }
  return applyTextEdits(program.text, [...edits.values()]);
}

/** The literals that count rows: those of thresholds, and a LIMIT with an OFFSET. */
function listThresholdLiterals({ facts, analysis }: CompiledProgram): IntegerLiteral[] {
  const { count, offset } = analysis.query.limit ?? {};
  const literals = [
    ...facts.thresholds.flatMap(({ literal }) => literal ?? []),
    ...(offset ? [count, offset].flatMap(toIntegerLiteral) : []),
  ];
  return [...new Map(literals.map((literal) => [literal.start, literal])).values()];
}

/** Excludes the positions in GROUP BY and ORDER BY. */
function listIntegerLiterals({ analysis: { names } }: CompiledProgram): IntegerLiteral[] {
  return names.expressions
    .filter((node) => node.kind === "literal" && !names.getBinding(node))
    .flatMap(toIntegerLiteral);
}

function toIntegerLiteral(node: ExpressionNode | undefined): IntegerLiteral[] {
  const value = getConstantValue(node);
  return node && Number.isInteger(value) ? [{ start: node.start, end: node.end, value: Number(value) }] : [];
}
