import { extname } from "node:path";
import { TOTAL_LABEL_PATTERN, unescapeSpreadsheetFormula } from "../csv/cell-patterns.js";
import type { CsvRow } from "../csv/rows.js";
import { UserError } from "../errors.js";
import { LIMITS } from "../limits.js";
import { decodeText } from "../text-decoding.js";
import { type FileRecord, isFieldName, isQuestionFieldName, normalizeFieldName } from "./record-fields.js";

const JSON_EXTENSIONS = [".json", ".jsonl", ".ndjson"];
const TABLE_EXTENSIONS = [".csv", ".tsv"];
/** Without this check, each line of such a file would be read as a request and sent to the model. */
const UNSUPPORTED_EXTENSIONS = [".sql", ".yaml", ".yml", ".xml", ".html", ".rtf", ".xlsx", ".xls", ".docx", ".pdf"];
const MULTILINE_OBJECT_START = /^\s*\{[^}\r\n]*[\r\n]/;
const FENCE_LINE = /^```\w*$/gm;
const LINE = /[^\r\n]*(?:\r\n?|\n|$)/g;
const JSON_STRING_OR_PUNCTUATION = /"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{},]/g;
const BULLET = /^(?:[-*•]|\d+[.)])\s+/;

/** Reads JSON lines, a JSON array or CSV. Any other text is a plain list, with one `question` on each line. */
export async function readImportFileRecords(bytes: Uint8Array, fileName: string): Promise<FileRecord[]> {
  assertImportSize(bytes.length, fileName);
  const extension = extname(fileName).toLowerCase();
  const unsupportedFormatError = new UserError(
    `${fileName} is in no format that apel reads. Save it as CSV, JSON or plain text.`,
  );
  if (UNSUPPORTED_EXTENSIONS.includes(extension)) throw unsupportedFormatError;
  const text = decodeText(bytes, fileName).replace(FENCE_LINE, "");
  const head = text.trimStart().slice(0, 500);
  if (TABLE_EXTENSIONS.includes(extension) || startsWithHeader(head)) return parseCsvRecords(bytes, fileName);
  if (/^\[\s*[{"\]]/.test(head)) return parseJsonArrayRecords(text, fileName);
  if (head.startsWith("{") || JSON_EXTENSIONS.includes(extension)) return parseJsonLinesRecords(text, fileName);
  if (text.includes("\0")) throw unsupportedFormatError;
  return getNonEmptyLines(text, fileName).map(({ location, line }) =>
    createFileRecord(location, { question: line.replace(BULLET, "") }),
  );
}

/** Detects a table that has no .csv extension, such as standard input or a .txt file. */
function startsWithHeader(text: string): boolean {
  const [line = "", secondLine] = text.split(/\r?\n/);
  const names = line.split(/[,;\t]/).map((cell) => cell.trim().replace(/^"(.*)"$/, "$1"));
  const isColumnName = (name: string): boolean => /^\w+$/.test(name) || isFieldName(name);
  return secondLine !== undefined && names.length > 1 && names.every(isColumnName) && names.some(isQuestionFieldName);
}

export function assertImportSize(byteCount: number, fileName: string): void {
  if (byteCount > LIMITS.importBytes)
    throw new UserError(
      `${fileName} has ${Math.ceil(byteCount / 2 ** 20)} MB; the maximum is ${LIMITS.importBytes / 2 ** 20} MB. Split it.`,
    );
}

/** Reading stops at the first entry over the limit, so `entryCount` may be less than the total. */
function checkEntryCount(entryCount: number, fileName: string): void {
  if (entryCount > LIMITS.entriesPerFile)
    throw new UserError(
      `${fileName} has at least ${entryCount} entries; the maximum is ${LIMITS.entriesPerFile}. Split it.`,
    );
}

async function parseCsvRecords(bytes: Uint8Array, fileName: string): Promise<FileRecord[]> {
  const [{ readCsv }, { findExpectedHeader }] = await Promise.all([
    import("../csv/reader.js"),
    import("../csv/layout.js"),
  ]);
  const headerFinder = {
    find: (leadingRows: CsvRow[]) => findExpectedHeader(leadingRows, isFieldName),
    advice: 'there is no header with a "question" column. Start the file with a line such as: question,sql',
  };
  const { header, headerLine, rows } = readCsv(bytes, fileName, headerFinder, (count) =>
    checkEntryCount(count, fileName),
  );
  const fieldNames = header.filter(isFieldName).map(normalizeFieldName);
  const repeatedName = fieldNames.find((name, index) => fieldNames.indexOf(name) < index);
  if (repeatedName)
    throw new UserError(`${fileName}, line ${headerLine}: two columns are named "${repeatedName}". Rename one.`);
  // The single word "Total" is not a request, unless it has a program.
  const [label = "", ...otherWords] = rows.at(-1)?.cells.filter((cell) => /[^\d.,\s]/.test(cell)) ?? [];
  if (TOTAL_LABEL_PATTERN.test(label) && otherWords.length === 0) rows.pop();
  return rows.map(({ line, cells }) => {
    const entry = header.map((name, index) => [name, unescapeSpreadsheetFormula(cells[index] ?? "")]);
    return createFileRecord(`${fileName}, line ${line}`, Object.fromEntries(entry));
  });
}

function parseJsonArrayRecords(text: string, fileName: string): FileRecord[] {
  checkJsonArrayLength(text, fileName);
  const entries = parseJson(text, fileName) as unknown[];
  return entries.map((entry, index) =>
    createFileRecord(`${fileName}, entry ${index + 1}`, typeof entry === "string" ? { question: entry } : entry),
  );
}

/** Counts the entries without parsing them, which for millions of small ones would take gigabytes. */
function checkJsonArrayLength(text: string, fileName: string): void {
  let [depth, entryCount] = [0, 1];
  for (const [token] of text.matchAll(JSON_STRING_OR_PUNCTUATION)) {
    if (token === "[" || token === "{") depth++;
    else if (token === "]" || token === "}") depth--;
    else if (token === "," && depth === 1) checkEntryCount(++entryCount, fileName);
  }
}

function parseJsonLinesRecords(text: string, fileName: string): FileRecord[] {
  if (MULTILINE_OBJECT_START.test(text)) return parseMultilineJsonRecords(text, fileName);
  return getNonEmptyLines(text, fileName).map(({ location, line }) =>
    createFileRecord(location, parseJson(line, location)),
  );
}

/** Parses one multiline object, or a sequence of them as jq prints it. */
function parseMultilineJsonRecords(text: string, fileName: string): FileRecord[] {
  const entries = text.split(/(?<=^\})\s*(?=^\{)/m);
  checkEntryCount(entries.length, fileName);
  return entries.map((entry, index) => {
    const location = `${fileName}, entry ${index + 1}`;
    return createFileRecord(location, parseJson(entry, location));
  });
}

function getNonEmptyLines(text: string, fileName: string): { location: string; line: string }[] {
  const lines: { location: string; line: string }[] = [];
  let lineNumber = 0;
  // `split` would hold every line in memory before any is counted.
  for (const [rawLine] of text.matchAll(LINE)) {
    const line = rawLine.trim();
    lineNumber++;
    if (line !== "") checkEntryCount(lines.push({ location: `${fileName}, line ${lineNumber}`, line }), fileName);
  }
  return lines;
}

function parseJson(text: string, location: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UserError(`${location}: this is not JSON (${(error as SyntaxError).message.replace(/\s+/g, " ")}).`);
  }
}

function createFileRecord(location: string, entry: unknown): FileRecord {
  if (typeof entry !== "object" || entry === null || Array.isArray(entry)) {
    throw new UserError(`${location}: expected an object, such as {"question": "Who spent the most?"}.`);
  }
  const record: FileRecord = { location, fields: Object.create(null), emptyFields: [] };
  for (const [name, value] of Object.entries(entry)) {
    if (typeof value === "string" ? value.trim() === "" : value === null)
      record.emptyFields.push(normalizeFieldName(name));
    else record.fields[normalizeFieldName(name)] = value;
  }
  return record;
}
