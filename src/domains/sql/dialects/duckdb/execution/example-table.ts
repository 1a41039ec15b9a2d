import { LRUCache } from "lru-cache";
import { getAt } from "../../../../../collections.js";
import type { Cell } from "../../../../scene.js";
import type { ColumnDefinition, TableDefinition } from "../../../catalog/definition.js";
import {
  getNonCommentTokens,
  quoteSqlIdentifier,
  quoteSqlString,
  unquoteToken,
} from "../../../catalog/sql-tokenizer.js";
import type { Row } from "../../../execution/executor.js";
import { parseJsonOrText } from "../../../solver/operations/json.js";
import { findGeneratedExpression } from "../connector/table-ddl.js";
import { readRows, toStoredCell } from "../engine/cells.js";
import { conformValue, type DataType, toJsonStructure } from "../engine/data-types.js";
import type { CellValidator } from "./cell-validator.js";
import type { StatementCache } from "./statement-cache.js";
import type { QueryTranslator, TranslationContext } from "./translator.js";

/** The column of `TableProjection.formatSelect` that numbers the examples. */
export const EXAMPLE_COLUMN = '"apel example"';

const MAX_CACHED_CHECK_RESULTS = 2_000;

/** Selects the numbers of the examples, each of one row, that violate a CHECK. */
interface CheckStatement {
  sql: string;
  projection: TableProjection;
}

/**
 * One table of the examples. It is never created: its rows reach a statement as a JSON parameter, which is several times
 * faster than DELETE and INSERT.
 */
export class ExampleTable {
  private readonly types: DataType[];
  readonly #validities = new WeakMap<readonly Row[], boolean>();
  readonly #allColumns: TableProjection;
  readonly #checkResults = new LRUCache<string, boolean>({ max: MAX_CACHED_CHECK_RESULTS });
  #checks?: CheckStatement;

  constructor(
    readonly definition: TableDefinition,
    private readonly translator: QueryTranslator,
    private readonly context: TranslationContext,
  ) {
    this.types = definition.columns.map((column) => translator.getStorageType(column));
    this.#allColumns = new TableProjection(this, [...definition.columns.keys()], this.types);
  }

  /** A wide table is slow to bind, so a query gets only the columns that `isRead` accepts. */
  project(isRead: (column: ColumnDefinition) => boolean, types: DataType[] = this.types): TableProjection {
    const { columns } = this.definition;
    if (columns.some((column) => column.generated && isRead(column))) return this.#allColumns;
    const indexes = columns.flatMap((column, index) => (isRead(column) ? index : []));
    return new TableProjection(
      this,
      indexes.length > 0 ? indexes : [columns.findIndex(({ generated }) => !generated)],
      types,
    );
  }

  /** Returns the expression that computes the column at `index` from the text `cell`. */
  formatColumn(index: number, type: DataType, cell: string): string {
    const column = getAt(this.definition.columns, index);
    if (type.kind !== "scalar") return `from_json(${cell}, ${quoteSqlString(JSON.stringify(toJsonStructure(type)))})`;
    const generated = column.generated && findGeneratedExpression(this.definition.ddl.join(), column.name);
    const value = generated ? this.#translate(generated) : cell;
    const collation = column.collation
      ? ` COLLATE ${column.collation.split(".").map(quoteSqlIdentifier).join(".")}`
      : "";
    return `${column.type === "other" ? "TRY_CAST" : "CAST"}(${value} AS ${type.name})${collation}`;
  }

  /** Returns whether each of `examples` fits the column types, NOT NULL and the CHECKs. */
  async validateExamples(
    examples: (readonly Row[])[],
    validator: CellValidator,
    statements: StatementCache,
  ): Promise<boolean[]> {
    const newExamples = examples.filter((rows) => rows.length > 0 && !this.#validities.has(rows));
    const invalidRows =
      newExamples.length > 0 && (await this.#findInvalidRows(newExamples.flat(), validator, statements));
    if (invalidRows)
      for (const rows of newExamples) this.#validities.set(rows, !rows.some((row) => invalidRows.has(row)));
    return examples.map((rows) => this.#validities.get(rows) ?? true);
  }

  async #findInvalidRows(rows: Row[], validator: CellValidator, statements: StatementCache): Promise<Set<Row>> {
    const invalidRows = new Set<Row>();
    for (const [index, { generated, notNull, type: columnType }] of this.definition.columns.entries()) {
      if (generated) continue;
      const type = getAt(this.types, index);
      const isChecked = type.kind === "scalar" && columnType !== "other";
      const isValid = isChecked && (await validator.createPredicate(type.name, rows, index));
      for (const row of rows) {
        const cell = row[index] ?? null;
        if (cell === null ? notNull : isValid && !isValid(cell)) invalidRows.add(row);
      }
    }
    if (this.definition.checks.length > 0) {
      const typedRows = rows.filter((row) => !invalidRows.has(row));
      for (const row of await this.#findCheckViolations(typedRows, statements)) invalidRows.add(row);
    }
    return invalidRows;
  }

  /** Rows that agree in the columns that the CHECKs read share a result, so most need no statement. */
  async #findCheckViolations(rows: Row[], statements: StatementCache): Promise<Row[]> {
    this.#checks ??= this.#compileChecks();
    const { sql, projection } = this.#checks;
    const rowsByKey = Map.groupBy(rows, (row) => projection.serializeExamples([[row]]));
    const violatedKeys = new Set(rowsByKey.keys().filter((key) => this.#checkResults.get(key) === false));
    const newEntries = [...rowsByKey].filter(([key]) => !this.#checkResults.has(key));
    if (newEntries.length > 0) {
      const parameter = projection.serializeExamples(newEntries.map(([, sameRows]) => sameRows.slice(0, 1)));
      for (const [index] of readRows(await statements.run(sql, parameter)))
        violatedKeys.add(getAt(newEntries, Number(index))[0]);
      for (const [key] of newEntries) this.#checkResults.set(key, !violatedKeys.has(key));
    }
    return [...violatedKeys].flatMap((key) => rowsByKey.get(key) ?? []);
  }

  #compileChecks(): CheckStatement {
    const { checks } = this.definition;
    const names = new Set(
      checks.flatMap((check) => getNonCommentTokens(check)).map((token) => unquoteToken(token).toLowerCase()),
    );
    const projection = this.project(({ name }) => names.has(name.toLowerCase()));
    const violation = checks
      .map((check) => `NOT coalesce(CAST(${this.#translate(check)} AS BOOLEAN), true)`)
      .join(" OR ");
    const sql = `SELECT ${EXAMPLE_COLUMN} FROM (${projection.formatSelect("1")}) WHERE coalesce(TRY(${violation}), true)`;
    return { sql, projection };
  }

  /** Returns valid `rows` as they would be stored, or null if they violate a unique key. */
  async materializeRows(rows: readonly Row[], statements: StatementCache): Promise<Row[] | null> {
    const sql = `SELECT * EXCLUDE (${EXAMPLE_COLUMN}) FROM (${this.#allColumns.formatSelect("1")})`;
    const storedRows = readRows(await statements.run(sql, this.#allColumns.serializeExamples([rows])), toStoredCell);
    const { columns, primaryKey, uniques } = this.definition;
    const hasDuplicates = (key: string[]): boolean => {
      const indexes = key.map((name) => columns.findIndex((column) => column.name === name));
      const values = storedRows
        .map((row) => indexes.map((index) => row[index]))
        .filter((cells) => !cells.includes(null));
      return key.length > 0 && new Set(values.map((cells) => JSON.stringify(cells))).size < values.length;
    };
    return [primaryKey, ...uniques].some(hasDuplicates) ? null : storedRows;
  }

  #translate(sql: string): string {
    return this.translator.translateTableExpression(sql, this.definition, this.context);
  }
}

/** Some columns of a table, and the parameter that holds their cells. */
export class TableProjection {
  constructor(
    readonly table: ExampleTable,
    private readonly columnIndexes: number[],
    /** One for each column of the table. */
    private readonly types: DataType[],
  ) {}

  /** Returns a SELECT of `EXAMPLE_COLUMN` and the columns, from the parameter named `parameterName`. */
  formatSelect(parameterName: string): string {
    const items = this.columnIndexes.map((columnIndex, index) => {
      const name = quoteSqlIdentifier(getAt(this.table.definition.columns, columnIndex).name);
      return `${this.table.formatColumn(columnIndex, getAt(this.types, columnIndex), `"apel row"[${index + 2}]`)} AS ${name}`;
    });
    // A generated column may read any stored one, and a select item can only read those before it.
    const isGenerated = (index: number): boolean =>
      !!this.table.definition.columns[this.columnIndexes[index] ?? -1]?.generated;
    const rows = `(SELECT unnest(from_json($${parameterName}::VARCHAR, '[["VARCHAR"]]')) AS "apel row")`;
    const example = `CAST("apel row"[1] AS INTEGER) AS ${EXAMPLE_COLUMN}`;
    const stored = `SELECT ${[example, ...items.filter((_, index) => !isGenerated(index))]} FROM ${rows}`;
    if (!items.some((_, index) => isGenerated(index))) return stored;
    const names = this.table.definition.columns.map(({ name }) => quoteSqlIdentifier(name));
    const computed = `SELECT *, ${items.filter((_, index) => isGenerated(index))} FROM (${stored})`;
    return `SELECT ${[EXAMPLE_COLUMN, ...names]} FROM (${computed})`;
  }

  /** Returns the parameter for the rows of each of `examples`. */
  serializeExamples(examples: (readonly Row[])[]): string {
    const tuples: Cell[][] = [];
    for (const [exampleIndex, rows] of examples.entries()) {
      for (const row of rows) {
        const tuple: Cell[] = [exampleIndex];
        for (const index of this.columnIndexes) tuple.push(serializeCell(row[index] ?? null, getAt(this.types, index)));
        tuples.push(tuple);
      }
    }
    return JSON.stringify(tuples);
  }
}

function serializeCell(cell: Cell, type: DataType): Cell {
  if (cell !== null && type.kind !== "scalar") return JSON.stringify(conformValue(parseJsonOrText(cell), type));
  return typeof cell === "string" ? cell.toWellFormed() : cell;
}
