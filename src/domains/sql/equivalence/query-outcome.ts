import { getAt } from "../../../collections.js";
import { hashText } from "../../../hash.js";
import { DECIMAL_TEXT, parseNumericCell } from "../../cells.js";
import type { Cell } from "../../scene.js";
import type { Row } from "../execution/executor.js";
import { roundForDisplay } from "./display-rounding.js";

/** One output, hashed as a reader would compare it: the order of whole columns and undisplayed digits are ignored. */
export interface HashedOutput {
  rows: readonly Row[];
  /** Equal for the same rows in any order. */
  multisetHash: number;
  sequenceHash: number;
  /** True when all rows are equal, so that there is only one row order. */
  hasIdenticalRows: boolean;
}

/** A program's possible results on one example: several outputs when it is nondeterministic, and none when it fails. */
export interface QueryOutcome {
  outputs: HashedOutput[];
  /** Whether the order of rows is part of the output. */
  ordered: boolean;
  /** The database's error, if a run failed. */
  errorMessage?: string;
}

const NULL_HASH = 0;

const EMPTY_OUTPUT: HashedOutput = { rows: [], multisetHash: 0, sequenceHash: 0, hasIdenticalRows: true };

/** Hashes each column separately and sums the results, so that columns can move but a cell cannot leave its column. */
export function hashOutput(rows: readonly Row[]): HashedOutput {
  const [firstRow] = rows;
  if (!firstRow || (rows.length === 1 && firstRow.every((cell) => hashCell(cell) === NULL_HASH))) return EMPTY_OUTPUT;
  const width = firstRow.length;
  const cellHashes: number[] = [];
  const rowHashes: number[] = [];
  for (const row of rows) {
    let rowHash = 0;
    for (const cell of row) {
      const cellHash = mixHash(hashCell(cell) + 1);
      cellHashes.push(cellHash);
      rowHash = (rowHash + cellHash) | 0;
    }
    rowHashes.push(mixHash(rowHash));
  }
  let multisetHash = 0;
  let sequenceHash = 0;
  let hasIdenticalRows = true;
  for (let columnIndex = 0; columnIndex < width; columnIndex++) {
    let columnMultiset = 0;
    let columnSequence = 0;
    for (let rowIndex = 0; rowIndex < rows.length; rowIndex++) {
      const cellHash = getAt(cellHashes, rowIndex * width + columnIndex);
      hasIdenticalRows &&= cellHash === cellHashes[columnIndex];
      // The row's hash ties the cell to the other cells of its row.
      columnMultiset = (columnMultiset + mixHash(cellHash ^ getAt(rowHashes, rowIndex))) | 0;
      columnSequence = mixHash(columnSequence + cellHash);
    }
    multisetHash = (multisetHash + mixHash(columnMultiset)) | 0;
    sequenceHash = (sequenceHash + columnSequence) | 0;
  }
  return { rows, multisetHash, sequenceHash, hasIdenticalRows };
}

/** Ignores which column each cell is in. */
export function hashRow(row: Row): number {
  let total = row.length;
  for (const cell of row) total = (total + mixHash(hashCell(cell))) | 0;
  return mixHash(total);
}

export function addOutputToOutcome(outcome: QueryOutcome, output: HashedOutput): boolean {
  const isKnown = outcome.outputs.some((other) =>
    outcome.ordered ? other.sequenceHash === output.sequenceHash : other.multisetHash === output.multisetHash,
  );
  if (!isKnown) outcome.outputs.push(output);
  return !isKnown;
}

/** Whether the rows themselves vary between runs, and not merely their order. */
export function isNondeterministic({ outputs }: QueryOutcome): boolean {
  return outputs.length > 1 && outputs.some((output) => output.multisetHash !== outputs[0]?.multisetHash);
}

export function isEmptyOutcome({ outputs }: QueryOutcome): boolean {
  return outputs.length === 0 || outputs.includes(EMPTY_OUTPUT);
}

/** True for an empty output or a single row of zeros, such as a count of no rows. */
export function isEmptyOrZero(outcome: QueryOutcome): boolean {
  const rows = outcome.outputs[0]?.rows ?? [];
  return isEmptyOutcome(outcome) || (rows.length === 1 && !!rows[0]?.every((cell) => cell === 0));
}

/** Ignores row order. */
export function canReturnSameRows(a: QueryOutcome, b: QueryOutcome): boolean {
  for (const outputA of a.outputs)
    for (const outputB of b.outputs) if (outputA.multisetHash === outputB.multisetHash) return true;
  return false;
}

/** Row order counts only when both outcomes are ordered. */
export function canFitSameAnswer(a: QueryOutcome, b: QueryOutcome): boolean {
  if (!a.ordered || !b.ordered) return canReturnSameRows(a, b);
  for (const outputA of a.outputs)
    for (const outputB of b.outputs) if (outputA.sequenceHash === outputB.sequenceHash) return true;
  return false;
}

/** Whether some answer would certainly count against one of `a` and `b` and not against the other. */
export function areOutcomesDistinguishable(a: QueryOutcome, b: QueryOutcome): boolean {
  const [outputA, outputB] = [a.outputs[0], b.outputs[0]];
  if (!outputA || !outputB) return outputA !== outputB;
  if (canFitSameAnswer(a, b))
    return a.ordered !== b.ordered && (a.ordered ? a : b).outputs.length === 1 && !outputA.hasIdenticalRows;
  // Only a sample of the outputs is known, so two nondeterministic outcomes of one size may differ only by
  // tie-breaking.
  const isSameSize = outputA.rows.length === outputB.rows.length && outputA.rows[0]?.length === outputB.rows[0]?.length;
  return a.outputs.length === 1 || b.outputs.length === 1 || !isSameSize;
}

function hashCell(cell: Cell): number {
  if (cell === null) return NULL_HASH;
  if (typeof cell !== "string") return hashNumber(Number(cell));
  const text = cell.trim();
  if (text === "") return NULL_HASH;
  const isNumeral = text.charCodeAt(0) <= 57 && DECIMAL_TEXT.test(text);
  return isNumeral ? hashNumber(parseNumericCell(text)) : hashText(text) | 0;
}

function hashNumber(value: number | string): number {
  const rounded = roundForDisplay(value);
  return typeof rounded === "number" && (rounded | 0) === rounded
    ? rounded ^ 0x5bd1e995
    : hashText(String(rounded)) | 0;
}

/** MurmurHash3's finalizer, so that sums of hashes do not cancel. */
function mixHash(value: number): number {
  let hash = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}
