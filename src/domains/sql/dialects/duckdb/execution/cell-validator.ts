import { LRUCache } from "lru-cache";
import type { Cell } from "../../../../scene.js";
import type { Row } from "../../../execution/executor.js";
import { readRows } from "../engine/cells.js";
import type { StatementCache } from "./statement-cache.js";

const MAX_CACHED_CELLS = 20_000;
const SMALL_INTEGER_LIMIT = 2 ** 31;

/** Tests whether cells can be cast to a type. A statement takes a millisecond, so DuckDB is asked only in unclear cases. */
export class CellValidator {
  readonly #results = new Map<string, LRUCache<string, boolean>>();

  constructor(private readonly statements: StatementCache) {}

  /** Returns a predicate that is defined for the cells of `rows` at `columnIndex`, other than NULL. */
  async createPredicate(typeName: string, rows: Row[], columnIndex: number): Promise<(cell: Cell) => boolean> {
    const isObviouslyValid = createShortcut(typeName);
    const cache = this.#results.getOrInsertComputed(typeName, () => new LRUCache({ max: MAX_CACHED_CELLS }));
    const results = new Map<string, boolean | undefined>();
    for (const row of rows) {
      const cell = row[columnIndex] ?? null;
      if (cell !== null && !isObviouslyValid(cell))
        results.getOrInsertComputed(String(cell), (text) => cache.get(text));
    }
    const unknownTexts = [...results.keys()].filter((text) => results.get(text) === undefined);
    if (unknownTexts.length > 0) {
      const sql = `SELECT TRY_CAST(unnest(from_json($1::VARCHAR, '["VARCHAR"]')) AS ${typeName}) IS NOT NULL`;
      const answers = readRows(
        await this.statements.run(sql, JSON.stringify(unknownTexts.map((text) => text.toWellFormed()))),
      );
      for (const [index, text] of unknownTexts.entries()) {
        results.set(text, answers[index]?.[0] === true);
        cache.set(text, answers[index]?.[0] === true);
      }
    }
    return (cell) => isObviouslyValid(cell) || results.get(String(cell)) === true;
  }
}

function createShortcut(typeName: string): (cell: Cell) => boolean {
  if (typeName === "VARCHAR") return () => true;
  if (typeName === "DOUBLE") return (cell) => typeof cell === "number";
  const [, precision, scale] = /^DECIMAL\((\d+), ?(\d+)\)$/.exec(typeName) ?? [];
  const isInteger = ["INTEGER", "BIGINT", "HUGEINT"].includes(typeName);
  const limit = precision ? 10 ** (Number(precision) - Number(scale)) : isInteger ? SMALL_INTEGER_LIMIT : 0;
  if (limit > 0) return (cell) => typeof cell === "number" && Math.abs(cell) < limit - 1;
  // Every month has 28 days.
  const day = String.raw`^[12]\d{3}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])`;
  const pattern = new RegExp(String.raw`${day}( ([01]\d|2[0-3])(:[0-5]\d){2})?$`);
  return /^(DATE|TIMESTAMP( WITH TIME ZONE)?)$/.test(typeName) ? (cell) => pattern.test(String(cell)) : () => false;
}
