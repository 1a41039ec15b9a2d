import { UserError } from "../../../../../errors.js";
import { ResourceLimitError } from "../../../../../sandbox/resource-limits.js";
import type { RefusedProgram } from "../../../../domain.js";
import type { QueryAnalysis } from "../../../analysis/query-analysis.js";
import type { ColumnSchema } from "../../../catalog/catalog.js";
import type { TableDefinition } from "../../../catalog/definition.js";
import type { CompiledQuery, QueryOutput, Row } from "../../../execution/executor.js";
import type { ServerOrigin } from "../../../home-servers.js";
import { createWordSet } from "../../../parser/lexer.js";
import type { ExampleServer } from "../../../remote/example-server.js";
import { isTranslatedScalarFunction } from "../emulation/translation/calls.js";
import { assertDeclaredSpelling } from "../emulation/validation.js";
import { quoteMysqlName } from "../literals.js";
import { DEFAULT_COLLATION } from "../types.js";
import { MysqlError, MysqlSession } from "./connection.js";

const EXAMPLE_TIMEOUT_MS = 10_000;
const IDLE_TIMEOUT_MS = 5_000;
const MAX_OUTPUT_ROWS = 10_000;
/** The built-in functions that only compute, beyond those that have a translation. */
const PURE_FUNCTIONS = createWordSet(`
  addtime bin bit_count bit_length char conv cot crc32 elt export_set from_base64 from_days grouping hex
  inet_aton inet_ntoa insert json_array json_contains json_contains_path json_depth json_keys json_length json_object
  json_overlaps json_quote json_search json_type make_set maketime microsecond oct ord period_add quote regexp_instr sha1
  sha2 soundex subtime time_format to_base64 to_seconds unhex uuid_to_bin bin_to_uuid`);

/** Runs examples on the source's server, with each table replaced by a JSON_TABLE of its rows. */
export class MysqlExampleServer implements ExampleServer {
  /** A quotient of integers has four decimals. */
  readonly numericTolerance = 0.00005001;
  readonly #sessions = new Map<boolean, Promise<MysqlSession>>();
  #idleTimer?: NodeJS.Timeout;

  constructor(private readonly origin: ServerOrigin) {}

  async compile(analysis: QueryAnalysis): Promise<CompiledQuery | RefusedProgram> {
    try {
      assertDeclaredSpelling(analysis);
      assertOnlyPureFunctions(analysis);
    } catch (error) {
      if (error instanceof UserError) return { refusal: error.message };
      throw error;
    }
    return this.#withSession(false, (session) =>
      session.describe(analysis.sql).then(
        (columns) => ({ columns }),
        (error) => ({ refusal: toMysqlError(error).message }),
      ),
    );
  }

  formatRows({ columns }: TableDefinition, rows: readonly Row[]): string {
    const definitions = columns.map(
      (column, index) => `${quoteMysqlName(column.name)} ${getJsonTableType(column)} PATH '$[${index}]'`,
    );
    const items = columns.map(
      ({ name, type }) => (type === "json" ? `CAST(${quoteMysqlName(name)} AS JSON) AS ` : "") + quoteMysqlName(name),
    );
    const document = `CONVERT(X'${Buffer.from(JSON.stringify(rows)).toString("hex")}' USING utf8mb4)`;
    return `SELECT ${items} FROM JSON_TABLE(${document}, '$[*]' COLUMNS (${definitions})) AS example`;
  }

  runQueries(queries: string[], today: string): Promise<QueryOutput[]> {
    return this.#withSession(true, async (session) => {
      const noonSeconds = Date.parse(`${today}T12:00Z`) / 1000;
      await session.query(
        `SET SESSION time_zone = '+00:00', timestamp = ${noonSeconds}, sql_select_limit = ${MAX_OUTPUT_ROWS}`,
      );
      const outputs: QueryOutput[] = [];
      for (const query of queries) outputs.push(await session.query(query).then(({ rows }) => rows, toExampleError));
      return outputs;
    });
  }

  close(): void {
    clearTimeout(this.#idleTimer);
    for (const session of this.#sessions.values())
      session.then(
        (opened) => opened[Symbol.dispose](),
        () => {},
      );
    this.#sessions.clear();
  }

  async #withSession<Result>(
    isForExamples: boolean,
    callback: (session: MysqlSession) => Promise<Result>,
  ): Promise<Result> {
    clearTimeout(this.#idleTimer);
    try {
      const options = { timeoutMs: EXAMPLE_TIMEOUT_MS, isForExamples };
      const result = await callback(
        await this.#sessions.getOrInsertComputed(isForExamples, () => MysqlSession.open(this.origin, options)),
      );
      this.#idleTimer = setTimeout(() => this.close(), IDLE_TIMEOUT_MS).unref();
      return result;
    } catch (error) {
      this.close();
      throw error;
    }
  }
}

/** Any other name could be a stored function, or one such as SLEEP or LOAD_FILE. */
function assertOnlyPureFunctions({ scopesWithViews, names, functions }: QueryAnalysis): void {
  for (const node of [...names.expressions, ...scopesWithViews.flatMap(({ expressions }) => expressions)]) {
    if (node.kind !== "call") continue;
    const { name, schema } = node;
    const isAggregateOrWindow = functions.getSemantics({
      ...node,
      distinct: false,
      filter: undefined,
      orderBy: [],
    }).kind;
    if (schema !== undefined || !(isAggregateOrWindow || isTranslatedScalarFunction(name) || PURE_FUNCTIONS.has(name)))
      throw new UserError(`The function ${name.toUpperCase()} is not supported.`);
  }
}

function getJsonTableType({ type, declaredType, collation = DEFAULT_COLLATION }: ColumnSchema): string {
  if (type === "text") return `${declaredType} COLLATE ${collation}`;
  if (declaredType.startsWith("bit")) return "bigint unsigned";
  return type === "json" ? "longtext" : type === "other" ? "longblob" : declaredType;
}

/** A `ResourceLimitError` drops the query, so that a search does not wait for it again and again. */
function toExampleError(error: unknown): Error {
  const mysqlError = toMysqlError(error);
  return mysqlError.code === "ER_QUERY_TIMEOUT" ? new ResourceLimitError("time") : mysqlError;
}

function toMysqlError(error: unknown): MysqlError {
  if (error instanceof MysqlError) return error;
  throw error;
}
