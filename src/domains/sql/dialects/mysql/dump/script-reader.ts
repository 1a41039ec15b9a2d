import { isUtf8 } from "node:buffer";
import { UserError } from "../../../../../errors.js";
import { decodeText } from "../../../../../text-decoding.js";
import type { Cell } from "../../../../scene.js";
import type { SqlToken } from "../../../catalog/sql-tokenizer.js";
import { startsWithTokens } from "../../../catalog/token-patterns.js";
import { countLineBreaks, listScriptFiles, readScriptChunks } from "../../../scripts/script-files.js";
import { decodeMysqlString } from "../literals.js";
import { MysqlSchema } from "../schema/mysql-schema.js";
import type { MysqlTable } from "../schema/mysql-table.js";
import { getTokenValue, SCRIPT_PATTERNS, tokenizeMysqlStatement } from "../schema/script-tokenizer.js";
import { getInsertedTable, INSERT_PATTERN, parseLiteralCell, readInsertedRows } from "./insert-parser.js";
import { splitMysqlScript } from "./splitter.js";

/** Enough to reach the table's name in an INSERT. */
const HEAD_TOKEN_COUNT = 10;
const QUOTED_ELEMENT = new RegExp(
  `(?:_binary ?)?(${SCRIPT_PATTERNS.string})|(${SCRIPT_PATTERNS.comment})|${SCRIPT_PATTERNS.quoted}`,
  "g",
);

/** Returns the schema at the end of the script at `path`. */
export function readScriptSchema(path: string): MysqlSchema {
  return runScript(path, () => {});
}

/** Passes each row of `tables`, which `readScriptSchema` returned, to `addRow`, unparsed. Generated columns are NULL. */
export function readScriptRows(
  path: string,
  tables: MysqlTable[],
  addRow: (table: MysqlTable, parseRow: () => Cell[]) => void,
): void {
  const lastIds = new Map<MysqlTable, number>();
  runScript(path, (sql, tableId, schema) => {
    const table = tables.find(({ id }) => id === tableId);
    if (!table) return;
    const completeRow = (cells: (Cell | undefined)[]): Cell[] =>
      table.columns.map((column): Cell => {
        const cell = cells[column.id];
        if (column.isAutoIncrement) {
          const lastId = lastIds.get(table) ?? 0;
          lastIds.set(table, Math.max(lastId, Number(cell ?? lastId + 1)));
          return cell ?? lastId + 1;
        }
        return cell === undefined ? (column.defaultValue ? parseLiteralCell(column.defaultValue, column) : null) : cell;
      });
    for (const parseRow of readInsertedRows(sql, schema)) addRow(table, () => completeRow(parseRow()));
  });
}

function runScript(path: string, onInsert: (sql: string, tableId: number, schema: MysqlSchema) => void): MysqlSchema {
  const schema = new MysqlSchema();
  const filledTables = new Set<string>();
  for (const file of listScriptFiles(path)) {
    for (const { sql: bytes, line } of splitMysqlScript(readScriptChunks(file, decodeLatin1))) {
      const sql = decodeStatement(bytes, file.name);
      const head = tokenizeMysqlStatement(sql).take(HEAD_TOKEN_COUNT).toArray();
      try {
        if (startsWithTokens(head, INSERT_PATTERN)) {
          const table = getInsertedTable(head, schema);
          filledTables.add(table.name.toLowerCase());
          onInsert(sql, table.id, schema);
        } else {
          assertKeepsRows(head, filledTables);
          schema.applyStatement([...tokenizeMysqlStatement(sql)]);
        }
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        const statementLine = line + countLineBreaks(sql.slice(0, head[0]?.start));
        throw new UserError(`${file.name}, line ${statementLine}: ${error.message}`);
      }
    }
  }
  return schema;
}

function decodeLatin1(chunk?: Uint8Array): string {
  return chunk ? Buffer.from(chunk).toString("latin1") : "";
}

/** `bytes` has a character for each byte. mysqldump writes blobs as raw bytes, which become hexadecimal literals. */
function decodeStatement(bytes: string, fileName: string): string {
  const toBuffer = (text: string): Buffer => Buffer.from(text, "latin1");
  const escapeBytes = (element: string, literal?: string, comment?: string): string => {
    // mysqldump writes a trigger inside a comment, in the character set of the client that created it.
    if (comment) return decodeLatin1(Buffer.from(toBuffer(comment).toString()));
    return literal && !isUtf8(toBuffer(literal))
      ? `x'${toBuffer(decodeMysqlString(literal)).toString("hex")}'`
      : element;
  };
  const buffer = toBuffer(bytes);
  return decodeText(isUtf8(buffer) ? buffer : toBuffer(bytes.replace(QUOTED_ELEMENT, escapeBytes)), fileName);
}

/** Skipping a statement that changes rows would silently give wrong answers. */
function assertKeepsRows(head: SqlToken[], filledTables: Set<string>): void {
  const changesRows =
    startsWithTokens(head, "UPDATE|DELETE|TRUNCATE") &&
    head.some((token) => filledTables.has(getTokenValue(token).toLowerCase()));
  if (changesRows || startsWithTokens(head, "LOAD DATA|XML", "SOURCE"))
    throw new UserError(
      `${head[0]?.upperCaseText} cannot be applied without a server. Run the script in MySQL, and add its URL or its mysqldump.`,
    );
}
