import { readFileSync } from "node:fs";
import { type Connection, createConnection, type FieldPacket, type SslOptions } from "mysql2/promise";
import { getErrorMessage, UserError } from "../../../../../errors.js";
import { parseNumericCell } from "../../../../cells.js";
import type { Cell, Grid } from "../../../../scene.js";
import { describeResponseTimeout, RESPONSE_MARGIN_MS } from "../../../../source-data.js";
import type { ServerOrigin } from "../../../home-servers.js";
import { findServerSecret } from "../../../remote/credentials.js";
import { decodeBytes } from "../literals.js";

const PASSWORD_VARIABLE = "MYSQL_PWD";
const CONNECT_TIMEOUT_MS = 15_000;
/** These errors tell of the server's state, and nothing of the statement. */
const SERVER_STATE_ERRORS = [
  "ER_QUERY_INTERRUPTED",
  "ER_SERVER_SHUTDOWN",
  "ER_SESSION_WAS_KILLED",
  "ER_LOCK_WAIT_TIMEOUT",
  "ER_USER_LIMIT_REACHED",
];
const SSL_MODES = ["DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"];
/** With these, the server would read a query differently from the parser that admitted it. */
export const LEXICAL_MODES = ["ANSI", "ANSI_QUOTES", "PIPES_AS_CONCAT", "NO_BACKSLASH_ESCAPES", "HIGH_NOT_PRECEDENCE"];
/** The type codes of the client protocol. */
const FIELD_TYPES = { numbers: [0, 1, 2, 3, 4, 5, 8, 9, 13, 246], times: [7, 11, 12], bit: 16 };

/** The server refused one statement. The message can quote stored values. */
export class MysqlError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export interface SessionOptions {
  password?: string;
  timeoutMs: number;
  /** For examples: without a default database no table can be found, and CTEs have no keys to group by. */
  isForExamples?: boolean;
}

/** A read-only session on a live server. */
export class MysqlSession implements Disposable {
  /** The server's own `sql_mode`. */
  defaultModes: string[] = [];

  private constructor(
    private readonly connection: Connection,
    private readonly timeoutMs: number,
  ) {}

  static async open(origin: ServerOrigin, options: SessionOptions): Promise<MysqlSession> {
    const session = new MysqlSession(await logIn(origin, options), options.timeoutMs);
    try {
      session.defaultModes = `${(await session.query("SELECT @@sql_mode")).rows[0]}`.split(",");
      const removedModes = [...LEXICAL_MODES, ...(options.isForExamples ? ["ONLY_FULL_GROUP_BY"] : [])];
      await session.query(
        `SET SESSION sql_mode = '${session.defaultModes.filter((mode) => !removedModes.includes(mode))}',
          transaction_read_only = ON, lock_wait_timeout = 5, max_execution_time = ${Math.ceil(options.timeoutMs)},
          collation_connection = utf8mb4_0900_ai_ci, sql_quote_show_create = ON`,
      );
      return session;
    } catch (error) {
      session[Symbol.dispose]();
      throw error instanceof MysqlError ? new UserError(`apel needs MySQL 8.0 or later: ${error.message}.`) : error;
    }
  }

  /** Throws a `MysqlError` if the statement fails, and a `UserError` if the connection does. */
  async query(sql: string): Promise<Grid> {
    const [rows, fields = []] = await this.#awaitResponse(
      this.connection.query({ sql, rowsAsArray: true, typeCast: false }),
    );
    const cells = (row: (Buffer | null)[]): Cell[] =>
      row.map((bytes, index) => bytes && parseCell(bytes, fields[index]));
    return {
      columns: fields.map(({ name }) => name),
      rows: Array.isArray(rows) ? (rows as (Buffer | null)[][]).map(cells) : [],
    };
  }

  /** Returns the names of the columns of `sql`, without running it. */
  async describe(sql: string): Promise<string[]> {
    const prepared = await this.#awaitResponse(this.connection.prepare(sql));
    this.connection.unprepare(sql);
    return (prepared as unknown as { statement: { columns: FieldPacket[] } }).statement.columns.map(({ name }) => name);
  }

  [Symbol.dispose](): void {
    this.connection.destroy();
  }

  /** The driver has no timeout for `prepare`. */
  #awaitResponse<Response>(response: Promise<Response>): Promise<Response> {
    const timeoutMs = this.timeoutMs + RESPONSE_MARGIN_MS;
    const { promise: timeout, reject } = Promise.withResolvers<never>();
    const timer = setTimeout(() => reject(new Error(describeResponseTimeout(timeoutMs))), timeoutMs);
    return Promise.race([response, timeout])
      .catch(rethrowQueryError)
      .finally(() => clearTimeout(timer));
  }
}

export function getDatabaseName(url: string): string {
  const name = decodeURIComponent(new URL(url).pathname.slice(1));
  if (!name) throw new UserError("The URL names no database. Write mysql://USER@HOST/DATABASE.");
  return name;
}

/** Follows the `ssl-mode`, `ssl-ca`, `ssl-cert` and `ssl-key` parameters as the mysql client does. */
async function logIn(origin: ServerOrigin, { password, isForExamples }: SessionOptions): Promise<Connection> {
  const url = new URL(origin.url);
  const [ca, cert, key] = ["ssl-ca", "ssl-cert", "ssl-key"].map((name) => readParameterFile(url, name));
  const mode = readSslMode(url) ?? (ca ? "VERIFY_CA" : "PREFERRED");
  const secret = password ?? findServerSecret(origin, PASSWORD_VARIABLE);
  const options = {
    host: url.hostname.replace(/^\[|\]$/g, "") || "localhost",
    port: Number(url.port || 3306),
    socketPath: url.searchParams.get("socket") ?? undefined,
    user: decodeURIComponent(url.username) || (url.searchParams.get("user") ?? undefined),
    password: secret,
    database: isForExamples ? undefined : getDatabaseName(origin.url),
    serverPublicKey: readParameterFile(url, "server-public-key-path"),
    connectTimeout: CONNECT_TIMEOUT_MS,
    flags: ["-LOCAL_FILES", "-IGNORE_SPACE"],
  };
  const ssl: SslOptions = {
    ca,
    cert,
    key,
    rejectUnauthorized: mode.startsWith("VERIFY"),
    verifyIdentity: mode === "VERIFY_IDENTITY",
  };
  try {
    const connection = await createConnection({ ...options, ssl: mode === "DISABLED" ? undefined : ssl }).catch(
      (error) =>
        mode === "PREFERRED" && error.code === "HANDSHAKE_NO_SSL_SUPPORT"
          ? createConnection(options)
          : Promise.reject(error),
    );
    // A dropped connection also rejects the pending query, and is reported there.
    return connection.on("error", () => {});
  } catch (error) {
    const { code } = error as { code?: string };
    const remedy =
      code === "ER_ACCESS_DENIED_ERROR" && !secret
        ? `apel stores no password: set ${PASSWORD_VARIABLE}.`
        : "Check the password, and the URL with its ssl-mode or server-public-key-path.";
    throw new UserError(`Could not connect to the MySQL server: ${getErrorMessage(error) || code}. ${remedy}`);
  }
}

/** JDBC and some other clients spell the parameter "sslMode". A misread one would silently weaken the connection. */
function readSslMode({ searchParams }: URL): string | undefined {
  const names = [...searchParams.keys()].filter((name) => /ssl|tls/i.test(name) && !/^ssl-(ca|cert|key)$/.test(name));
  const unknownName = names.find((name) => !/^ssl[-_]?mode$/i.test(name));
  if (unknownName) throw new UserError(`The URL's parameter ${unknownName} is not supported. Use ssl-mode and ssl-ca.`);
  const mode = names.map((name) => searchParams.get(name)?.toUpperCase())[0];
  if (mode !== undefined && !SSL_MODES.includes(mode))
    throw new UserError(`ssl-mode is "${mode}"; expected one of ${SSL_MODES.join(", ")}.`);
  return mode;
}

function readParameterFile({ searchParams }: URL, name: string): string | undefined {
  const path = searchParams.get(name);
  try {
    return path ? readFileSync(path, "utf8") : undefined;
  } catch (error) {
    throw new UserError(`The file for ${name} cannot be read: ${getErrorMessage(error)}.`);
  }
}

function rethrowQueryError(error: Error & { code?: string; sqlState?: string; fatal?: boolean }): never {
  if (SERVER_STATE_ERRORS.includes(error.code ?? ""))
    throw new UserError(`The MySQL server stopped the query: ${error.message}.`);
  throw error.sqlState && !error.fatal
    ? new MysqlError(error.code ?? error.sqlState, error.message)
    : new UserError(`The connection to the MySQL server was lost: ${error.message.replace(/\.$/, "")}.`);
}

function parseCell(bytes: Buffer, { columnType = -1 }: Partial<FieldPacket> = {}): Cell {
  if (columnType === FIELD_TYPES.bit) return parseNumericCell(`${BigInt(`0x0${bytes.toString("hex")}`)}`);
  const text = decodeBytes(bytes);
  if (FIELD_TYPES.numbers.includes(columnType)) return parseNumericCell(text);
  return FIELD_TYPES.times.includes(columnType) && text.includes(".") ? text.replace(/\.?0*$/, "") : text;
}
