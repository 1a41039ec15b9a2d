import type { DuckDBConnection, DuckDBMaterializedResult, DuckDBPreparedStatement } from "@duckdb/node-api";

/** Prepares each of a few statements once. Parsing and planning one takes longer than running it. */
export class StatementCache {
  readonly #statements = new Map<string, DuckDBPreparedStatement>();

  constructor(private readonly connection: DuckDBConnection) {}

  async run(sql: string, parameter: string): Promise<DuckDBMaterializedResult> {
    const statement = this.#statements.get(sql) ?? (await this.connection.prepare(sql));
    this.#statements.set(sql, statement);
    statement.bind([parameter]);
    return statement.run();
  }

  close(): void {
    for (const statement of this.#statements.values()) statement.destroySync();
    this.#statements.clear();
  }
}
