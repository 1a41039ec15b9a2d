import { closeSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { extname, resolve } from "node:path";
import { maxBy } from "../../../collections.js";
import { UserError } from "../../../errors.js";
import { CSV_FILE_PATTERN } from "../csv/csv-settings.js";
import { SCRIPT_CONFIDENCE, type ScriptHead, type SourceFile } from "../dialect-descriptor.js";
import { DIALECT_NAMES, type DialectName, getDialectDescriptor, SOURCE_FORMATS } from "../dialect-registry.js";
import { listScriptFiles, readScriptChunks } from "../scripts/script-files.js";
import type { SourceOrigin } from "./catalog.js";
import { tokenizeSql } from "./sql-tokenizer.js";
import { containsTokens } from "./token-patterns.js";

const HEAD_BYTES = 256 * 1024;
const URL_SCHEME = /^(?:jdbc:)?([a-z][\w+]+):\/\//i;
const SUPPORTED_FORMATS_HINT = `apel reads ${DIALECT_NAMES.map((name) => getDialectDescriptor(name).displayName).join(", ")} and CSV`;
const SERVER_FORMATS = SOURCE_FORMATS.filter((format) => format.kind === "server");
const FILE_FORMATS = SOURCE_FORMATS.filter((format) => format.kind === "file");
const SCRIPT_FORMATS = SOURCE_FORMATS.filter((format) => format.kind === "script");

/** Recognizes scripts that no registered dialect is certain of, so that the refusal can name their dialect. */
const UNSUPPORTED_DIALECTS = [
  {
    name: "SQL Server",
    headers: [],
    patterns: ["GO CREATE|ALTER|INSERT|SET|USE", "[DBO] .", "IDENTITY ( <number> , <number> )"],
  },
  { name: "Oracle", headers: [], patterns: ["PCTFREE <number>", "VARCHAR2 ( <number> BYTE|CHAR )"] },
];

export interface ResolvedOrigin {
  dialect: DialectName;
  origin: SourceOrigin;
  /** A URL's password, which is kept out of `origin` so that it is never stored. */
  password?: string;
}

/** Detects the dialect and format of the path or URL in `location`. `dialect` overrides the detection for a script. */
export function detectSourceOrigin(location: string, dialect?: string): ResolvedOrigin {
  if (dialect !== undefined) getDialectDescriptor(dialect);
  const scheme = URL_SCHEME.exec(location)?.[1]?.toLowerCase();
  if (!scheme && /\bpassword\s*=/i.test(location)) {
    const urls = SERVER_FORMATS.map(({ urlSchemes }) => `${urlSchemes[0]}://USER@HOST/DATABASE`);
    throw new UserError(`Give the connection as a URL: ${urls.join(" or ")}.`);
  }
  const resolved = scheme
    ? detectUrlOrigin(location, scheme)
    : detectFileOrigin(readSourceFile(resolve(location)), dialect);
  if (dialect && dialect !== resolved.dialect)
    throw new UserError(`This source is read as ${resolved.dialect}, not as ${dialect}.`);
  return resolved;
}

export function getOriginLocation(origin: SourceOrigin): string {
  return "url" in origin ? origin.url : origin.path;
}

function detectUrlOrigin(location: string, scheme: string): ResolvedOrigin {
  // SQLAlchemy's URLs name a driver after the dialect, as in "name+driver://".
  const format = SERVER_FORMATS.find(({ urlSchemes }) => urlSchemes.includes(scheme.replace(/\+.*/, "")));
  if (!format) throw new UserError(`${scheme} URLs are not supported: ${SUPPORTED_FORMATS_HINT}.`);
  try {
    const url = new URL(location.replace(URL_SCHEME, `${format.urlSchemes[0]}://`));
    // An unescaped "/", "?" or "#" in a password would put the rest of the password in the stored URL.
    if ((url.pathname + url.hash).includes("@") || /^\?[^=]*@/.test(url.search)) throw new Error("ambiguous");
    const password = decodeURIComponent(url.password) || url.searchParams.get("password") || undefined;
    url.password = "";
    for (const secret of ["password", "sslpassword"]) if (url.searchParams.has(secret)) url.searchParams.delete(secret);
    return { dialect: format.dialect, origin: { format: format.name, url: url.href }, password };
  } catch {
    throw new UserError(
      `The URL is not valid. Percent-encode symbols in its password, or set ${format.passwordVariable} instead.`,
    );
  }
}

function detectFileOrigin(file: SourceFile, dialect?: string): ResolvedOrigin {
  for (const name of DIALECT_NAMES) getDialectDescriptor(name).assertReadable?.(file);
  const format = FILE_FORMATS.find(({ matches }) => matches(file)) ?? detectScriptFormat(file, dialect);
  return { dialect: format.dialect, origin: { format: format.name, path: file.path } };
}

function detectScriptFormat(
  { path, isDirectory, head }: SourceFile,
  dialect?: string,
): (typeof SCRIPT_FORMATS)[number] {
  if (/\.(gz|zip|zst|bz2|xz)$/i.test(path)) throw new UserError(`${path} is compressed. Unpack it first.`);
  const script = parseScriptHead(head);
  const isScript =
    isDirectory ||
    extname(path).toLowerCase() === ".sql" ||
    (!head.includes("\0") && containsTokens(script.tokens, "CREATE TABLE"));
  const scored = SCRIPT_FORMATS.filter((format) => isScript && (!dialect || format.dialect === dialect)).map(
    (format) => ({ format, confidence: dialect ? SCRIPT_CONFIDENCE.certain : format.getConfidence(script) }),
  );
  const best = maxBy(scored, ({ confidence }) => confidence);
  if (!best)
    throw new UserError(`${path} is not a database file, a .sql file or a .csv file: ${SUPPORTED_FORMATS_HINT}.`);
  const unsupported = best.confidence < SCRIPT_CONFIDENCE.certain && findUnsupportedDialect(script);
  if (unsupported)
    throw new UserError(`${path} is written for ${unsupported}, which is not supported: ${SUPPORTED_FORMATS_HINT}.`);
  return best.format;
}

function parseScriptHead(head: string): ScriptHead {
  const allTokens = [...tokenizeSql(head)];
  const tokens = allTokens.filter(({ kind }) => kind !== "comment");
  return { header: allTokens.slice(0, tokens[0] && allTokens.indexOf(tokens[0])).map(({ text }) => text), tokens };
}

function findUnsupportedDialect({ header, tokens }: ScriptHead): string | undefined {
  return UNSUPPORTED_DIALECTS.find(
    ({ headers, patterns }) =>
      header.some((comment) => headers.some((prefix) => comment.startsWith(prefix))) ||
      containsTokens(tokens, ...patterns),
  )?.name;
}

/** Returns "" for a directory that has CSV files or no migrations. */
function readMigrationsHead(directory: string): string {
  if (readdirSync(directory).some((name) => CSV_FILE_PATTERN.test(name))) return "";
  let head = "";
  for (const file of listScriptFiles(directory)) {
    const [chunk] = readScriptChunks(file);
    head += `${chunk}\n;\n`;
    if (head.length >= HEAD_BYTES) break;
  }
  return head.slice(0, HEAD_BYTES);
}

function readSourceFile(path: string): SourceFile {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UserError(`${path} does not exist. Check the path.`);
  if (stats.isDirectory()) return { path, isDirectory: true, head: readMigrationsHead(path) };
  if (!stats.isFile()) throw new UserError(`${path} is not a file that can be read again later. Save it to one first.`);
  const descriptor = openSync(path, "r");
  try {
    const bytes = Buffer.alloc(HEAD_BYTES);
    const head = new TextDecoder().decode(bytes.subarray(0, readSync(descriptor, bytes)));
    if (head.trim() === "") throw new UserError(`${path} is empty.`);
    return { path, isDirectory: false, head };
  } finally {
    closeSync(descriptor);
  }
}
