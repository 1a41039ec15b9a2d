import { RandomSampler } from "./random-sampler.js";

interface TableSample {
  /** The text that starts each INSERT into the table. Comparing it is ten times faster than tokenizing. */
  prefix: string;
  rowsPerCharacter: number;
  sampler: RandomSampler<{ sql: string; line: number }>;
}

/**
 * Executes one script with only a sample of its INSERT statements, spread over each table, so that profiling a long
 * script takes little more time than reading it.
 */
export class InsertSampler {
  /** The latest table comes last. */
  #tables: TableSample[] = [];

  /** A table gets all its rows, or at least about `getMinRows()`. */
  constructor(
    private readonly executeSampled: (sql: string, line: number) => void,
    private readonly getMinRows: () => number,
  ) {}

  /** Returns true if the statement's table is being sampled, in which case it is executed later or not at all. */
  addToSample(sql: string, line: number): boolean {
    const table = this.#tables.findLast(({ prefix }) => sql.startsWith(prefix));
    // Unlike a slice, the copy does not retain the large chunk of the file that it was read from.
    table?.sampler.add(() => ({ sql: structuredClone(sql), line }), sql.length * table.rowsPerCharacter);
    return table !== undefined;
  }

  /**
   * Executes the samples so far, because `sql` may read or change their tables, and then calls `execute`, which returns
   * the number of rows written. If `sql` is an INSERT, `prefix` is its text through the table's name.
   */
  executeInOrder(sql: string, prefix: string | undefined, execute: () => number): void {
    this.flush();
    if (!prefix) this.#tables = [];
    const rowsPerCharacter = execute() / sql.length;
    if (prefix && rowsPerCharacter > 0 && Number.isFinite(this.getMinRows()))
      this.#tables.push({ prefix, rowsPerCharacter, sampler: new RandomSampler(this.getMinRows()) });
  }

  /** Executes the samples so far. Call it at the end of the script. */
  flush(): void {
    for (const { sampler } of this.#tables)
      for (const { sql, line } of sampler.takeItems()) this.executeSampled(sql, line);
  }
}
