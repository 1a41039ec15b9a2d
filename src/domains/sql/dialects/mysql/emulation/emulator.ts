import { getAt } from "../../../../../collections.js";
import { UserError } from "../../../../../errors.js";
import type { RefusedProgram } from "../../../../domain.js";
import type { Cell } from "../../../../scene.js";
import type { QueryAnalyzer } from "../../../analysis/query-analyzer.js";
import type { SqlDefinition, TableDefinition } from "../../../catalog/definition.js";
import { quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import type {
  CompiledQuery,
  Evaluation,
  ExampleDatabase,
  QueryExecutor,
  QueryOutput,
  Row,
} from "../../../execution/executor.js";
import { SqliteExecutor } from "../../sqlite/execution/executor.js";
import { registerMysqlFunctions } from "./runtime/registration.js";
import { createSchemaAnalyzer } from "./schema-analyzer.js";
import { createCellConverter } from "./stored-cells.js";
import { translateToSqlite } from "./translation/query-translator.js";
import { getStorageType, translateConstrainedTable } from "./translation/table-translator.js";
import { assertDeclaredSpelling, assertValidByDefault } from "./validation.js";

type RowsConverter = (rows: readonly Row[]) => readonly Row[] | undefined;

/** Runs MySQL queries on examples without a server, by translating them to SQLite. */
export class MysqlEmulator implements QueryExecutor {
  readonly stepBudgetFactor = 1;
  readonly randomExpression = "rand()";
  readonly #analyzer: QueryAnalyzer;
  readonly #executor: QueryExecutor;
  readonly #converters: RowsConverter[];
  readonly #hasServer: boolean;

  constructor(definition: SqlDefinition) {
    this.#analyzer = createSchemaAnalyzer(definition);
    this.#executor = new SqliteExecutor(
      { ...definition, tables: definition.tables.map(toSqliteTable), views: [] },
      registerMysqlFunctions,
    );
    this.#converters = definition.tables.map(createRowsConverter);
    this.#hasServer = "url" in definition.origin;
  }

  async compile(programs: string[]): Promise<(CompiledQuery | RefusedProgram)[]> {
    const results: (CompiledQuery | RefusedProgram)[] = [];
    for (const program of programs) {
      try {
        const analysis = this.#analyzer.analyze(program);
        assertDeclaredSpelling(analysis);
        const translation = translateToSqlite(this.#analyzer, program);
        // A server judges by its own settings.
        if (!this.#hasServer) assertValidByDefault(analysis);
        results.push(...(await this.#executor.compile([translation])));
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        results.push({ refusal: error.message });
      }
    }
    return results;
  }

  async evaluate(evaluations: Evaluation[]): Promise<(QueryOutput[] | null)[]> {
    const converted = evaluations.map((evaluation) => {
      const database = this.#convertDatabase(evaluation.database);
      return database && { ...evaluation, database };
    });
    const outputs = (await this.#executor.evaluate(converted.filter((evaluation) => evaluation !== null))).values();
    return converted.map((evaluation) => evaluation && (outputs.next().value ?? null));
  }

  async materializeDatabase(database: ExampleDatabase): Promise<ExampleDatabase | null> {
    const converted = this.#convertDatabase(database);
    return converted && this.#executor.materializeDatabase(converted);
  }

  close(): void {
    this.#executor.close();
  }

  #convertDatabase({ tables, today }: ExampleDatabase): ExampleDatabase | null {
    const converted = tables.map((rows, index) => (rows.length === 0 ? rows : getAt(this.#converters, index)(rows)));
    return converted.every((rows) => rows !== undefined) ? { tables: converted, today } : null;
  }
}

function toSqliteTable(table: TableDefinition): TableDefinition {
  const columns = table.columns.map((column) => {
    const declaredType = getStorageType(column);
    const isText = declaredType === "TEXT";
    return {
      ...column,
      declaredType,
      collation: undefined,
      type: isText ? "text" : column.type,
      storedAs: isText ? "text" : "number",
    } as const;
  });
  return { ...table, sqlName: quoteSqlIdentifier(table.name), columns, ddl: translateConstrainedTable(table) };
}

/** Caches by identity, so that the executor still recognizes the rows that an example shares with the previous one. */
function createRowsConverter({ columns }: TableDefinition): RowsConverter {
  const cellConverters = columns.map((column) => (column.generated ? () => null : createCellConverter(column)));
  const rowCache = new WeakMap<Row, Row | undefined>();
  const tableCache = new WeakMap<readonly Row[], Row[] | undefined>();
  const convertRow = (row: Row): Row | undefined => {
    const cells = cellConverters.map((convertCell, index) => convertCell(row[index] ?? null));
    return cells.includes(undefined) ? undefined : (cells as Cell[]);
  };
  return (rows) =>
    tableCache.getOrInsertComputed(rows, () => {
      const converted = rows.map((row) => rowCache.getOrInsertComputed(row, convertRow));
      return converted.every((row) => row !== undefined) ? converted : undefined;
    });
}
