import type { DuckDBConnection } from "@duckdb/node-api";
import { getAt, sumBy } from "../../../../../collections.js";
import { UserError } from "../../../../../errors.js";
import type { QueryAnalysis } from "../../../analysis/query-analysis.js";
import { createUnprofiledAnalyzer } from "../../../analysis/query-analyzer.js";
import {
  type Catalog,
  createAllowListFilter,
  getSampleRowLimit,
  type SampledTable,
  type TableSchema,
  type ViewSchema,
} from "../../../catalog/catalog.js";
import { quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import type { SourceConnector, SqlDialect } from "../../../dialect.js";
import { parseLabel } from "../../../parser/names.js";
import { Parser } from "../../../parser/parser.js";
import { readScriptStatements } from "../../../parser/script-statements.js";
import { loadScript } from "../connector/source-database.js";
import { runSourceQueries } from "../connector/source-queries.js";
import { sampleTable } from "../connector/table-sample.js";
import { formatDataType } from "../engine/data-types.js";
import type { LockedDatabase } from "../engine/database.js";
import { createWarehouseTranslator, getStorageType } from "../translation/query-translator.js";
import { describeSchema } from "./schema-description.js";
import { ScriptSchema } from "./script-schema.js";
import type { WarehouseDefinition } from "./warehouse-definition.js";

/** Each inserted row is translated as a query, which takes about 20 s for this much text. */
const MAX_INSERT_CHARACTERS = 1_000_000;

/** Reads a script of DDL and INSERT statements. Its rows are loaded into DuckDB, and queried through the translation. */
export function createScriptConnector(
  definition: WarehouseDefinition,
  dialect: SqlDialect,
  path: string,
): SourceConnector {
  return {
    async readCatalog(allowList) {
      using script = await LoadedScript.load(definition, dialect, path);
      return await script.readCatalog(createAllowListFilter(allowList));
    },
    async runQueries(queries, limits) {
      using script = await LoadedScript.load(definition, dialect, path);
      const translate = script.createTranslator(script.resolveSchema(() => true));
      return await runSourceQueries(script.connection, queries, limits, (sql) =>
        translate(dialect.syntax.normalizeSql(sql)),
      );
    },
  };
}

function assertFewInserts({ grammar }: WarehouseDefinition, path: string): void {
  let characterCount = 0;
  for (const { sql, tokens, location } of readScriptStatements(grammar.lexer, path)) {
    if (tokens[0]?.word === "insert") characterCount += sql.length;
    if (characterCount > MAX_INSERT_CHARACTERS)
      throw new UserError(
        `${location}: the INSERT statements so far have ${characterCount} characters; the maximum is ${MAX_INSERT_CHARACTERS}. Add the warehouse's URL instead.`,
      );
  }
}

class LoadedScript implements Disposable {
  readonly #schema: ScriptSchema;
  /** Only a table with rows is created. */
  readonly #filledTables = new Set<string>();
  #database?: LockedDatabase;

  private constructor(
    private readonly definition: WarehouseDefinition,
    private readonly dialect: SqlDialect,
  ) {
    this.#schema = new ScriptSchema(definition);
  }

  static async load(definition: WarehouseDefinition, dialect: SqlDialect, path: string): Promise<LoadedScript> {
    assertFewInserts(definition, path);
    const script = new LoadedScript(definition, dialect);
    script.#database = await loadScript(
      readScriptStatements(definition.grammar.lexer, path),
      async (connection, { sql, tokens }) => {
        const parser = new Parser(definition.grammar, sql, tokens);
        if (parser.acceptWords("insert")) await script.#insertRows(connection, parser);
        else script.#schema.applyStatement(parser);
      },
    );
    return script;
  }

  get connection(): DuckDBConnection {
    return (this.#database as LockedDatabase).connection;
  }

  [Symbol.dispose](): void {
    this.#database?.[Symbol.dispose]();
  }

  resolveSchema(isAllowed: (name: string) => boolean): { tables: TableSchema[] } & Pick<Catalog, "views" | "warnings"> {
    return describeSchema(this.definition, this.dialect, this.#schema, isAllowed);
  }

  async readCatalog(isAllowed: (name: string) => boolean): Promise<Catalog> {
    const schema = this.resolveSchema(isAllowed);
    const maxRows = getSampleRowLimit(sumBy(schema.tables, ({ columns }) => columns.length));
    const tables: SampledTable[] = [];
    for (const table of schema.tables) {
      const hasRows = this.#filledTables.has(table.name);
      const rows = hasRows
        ? await sampleTable(this.connection, quoteSqlIdentifier(table.name), table.columns, maxRows)
        : { sample: [], complete: true };
      tables.push({ ...table, ...rows });
    }
    return { ...schema, tables, preamble: [] };
  }

  createTranslator(schema: { tables: TableSchema[]; views: ViewSchema[] }): (sql: string) => string {
    const analyzer = createUnprofiledAnalyzer(this.dialect, schema);
    const translator = createWarehouseTranslator(this.definition.warehouse);
    const analyzeQuery = (sql: string): QueryAnalysis => analyzer.analyze(sql);
    const formatTable = (table: TableSchema): string =>
      this.#filledTables.has(table.name) ? quoteSqlIdentifier(table.name) : `(${this.#formatEmptyTable(table)})`;
    return (sql) =>
      translator.translateQuery(analyzeQuery(sql), {
        analyzeQuery,
        analyzeView: (view) => analyzer.analyzeView(view),
        formatTable,
      });
  }

  #formatEmptyTable({ columns }: TableSchema): string {
    const items = columns.map(
      (column) =>
        `CAST(NULL AS ${formatDataType(getStorageType(column, this.definition.warehouse))}) AS ${quoteSqlIdentifier(column.name)}`,
    );
    return `SELECT ${items} LIMIT 0`;
  }

  /** Each row of VALUES becomes a SELECT, so that a cell is converted to its column's type and not to that of other rows. */
  async #insertRows(connection: DuckDBConnection, parser: Parser): Promise<void> {
    parser.acceptWords("into");
    const name = this.#schema.parseRelationName(parser);
    const table = this.#schema.listTables().find((candidate) => candidate.name === name);
    if (!table) throw new UserError(`no such table: ${name}`);
    const names = parser.isAt("(")
      ? parser.parseParenthesized(() => parser.parseList(() => parseLabel(parser)))
      : table.columns.map((column) => column.name);
    if (!parser.acceptWords("values")) throw new UserError("INSERT is supported only with VALUES");
    const { normalizeIdentifier } = this.dialect.syntax;
    const types = names.map(
      (columnName) =>
        table.columns.find((column) => normalizeIdentifier(column.name) === normalizeIdentifier(columnName))
          ?.declaredType,
    );
    const translate = this.createTranslator({ tables: [], views: [] });
    const selects = this.#withoutValuesInErrors(() =>
      parser.parseList(() => {
        const cells = parser.parseParenthesized(() =>
          parser.parseList(() => parser.tokenList.getSpan(parser.parseExpression())),
        );
        const items = cells.map(({ start, end }, index) => {
          const [text, type] = [parser.sql.slice(start, end), getAt(types, index) ?? ""];
          return /^(var)?char|^string|^text/i.test(type) ? text : `CAST(${text} AS ${type})`;
        });
        return `(${translate(`SELECT ${items}`)})`;
      }),
    );
    if (!this.#filledTables.has(name))
      await connection.run(`CREATE TABLE ${quoteSqlIdentifier(name)} AS ${this.#formatEmptyTable(table)}`);
    this.#filledTables.add(name);
    await connection.run(
      `INSERT INTO ${quoteSqlIdentifier(name)} (${names.map(quoteSqlIdentifier)}) ${selects.join(" UNION ALL ")}`,
    );
  }

  /** A syntax error quotes a token, which in an INSERT may be a private value. */
  #withoutValuesInErrors<Result>(action: () => Result): Result {
    try {
      return action();
    } catch (error) {
      throw error instanceof UserError
        ? new UserError("a row is not valid, or has an expression that is not supported")
        : error;
    }
  }
}
