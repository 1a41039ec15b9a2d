import Database from "better-sqlite3";
import type { CsvRow } from "./rows.js";

const BATCH_CHARACTERS = 2 ** 16;

/** Keeps the rows of a file of any size for a second pass. Reading them back is several times faster than parsing CSV. */
export class CsvRowSpool implements Disposable {
  /** An empty filename creates a temporary database that spills to a file which SQLite has already unlinked. */
  readonly #database = new Database("").exec("PRAGMA cache_size = -2000; BEGIN; CREATE TABLE batches (json TEXT)");
  #batch: [line: number, cells: string[]][] = [];
  #characterCount = 0;

  add({ line, cells }: CsvRow): void {
    this.#batch.push([line, cells]);
    for (const cell of cells) this.#characterCount += cell.length + 1;
    if (this.#characterCount >= BATCH_CHARACTERS) this.#flushBatch();
  }

  /** Calls `onRow` with each row, in the order in which they were added. */
  scanRows(onRow: (row: CsvRow) => void): void {
    this.#flushBatch();
    const select = this.#database.prepare<[], string>("SELECT json FROM batches ORDER BY rowid").pluck();
    for (const json of select.iterate()) for (const [line, cells] of JSON.parse(json)) onRow({ line, cells });
  }

  [Symbol.dispose](): void {
    this.#database.close();
  }

  #flushBatch(): void {
    this.#database.prepare("INSERT INTO batches VALUES (?)").run(JSON.stringify(this.#batch));
    [this.#batch, this.#characterCount] = [[], 0];
  }
}
