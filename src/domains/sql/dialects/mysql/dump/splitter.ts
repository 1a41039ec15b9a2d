import { countLineBreaks } from "../../../scripts/script-files.js";
import { SCRIPT_PATTERNS, tokenizeMysqlStatement } from "../schema/script-tokenizer.js";

export interface ScriptStatement {
  /** With the comments that precede it. */
  sql: string;
  /** The line on which `sql` starts. */
  line: number;
}

/** More than the length of any delimiter or DELIMITER command that a chunk's end can cut. */
const RESCAN_LENGTH = 64;
/** The mysql client also truncates a longer one. */
const MAX_DELIMITER_LENGTH = 15;

/** Splits a script as the mysql client does, following its DELIMITER commands. */
export function* splitMysqlScript(chunks: Iterable<string>): Generator<ScriptStatement> {
  let pattern = createBoundaryPattern(";");
  let [buffer, position, line] = ["", 0, 1];
  const takeText = (end: number, next: number): ScriptStatement => {
    const statement = { sql: buffer.slice(0, end), line };
    line += countLineBreaks(statement.sql);
    [buffer, position] = [buffer.slice(next), 0];
    return statement;
  };
  for (const chunk of Iterator.concat(chunks, [undefined])) {
    buffer += chunk ?? "";
    for (;;) {
      pattern.lastIndex = position;
      const match = pattern.exec(buffer);
      const end = pattern.lastIndex;
      // An element near the end of the buffer may continue in the next chunk.
      if (!match || (chunk !== undefined && end > buffer.length - RESCAN_LENGTH)) {
        position = Math.max(position, Math.min(match?.index ?? buffer.length, buffer.length - RESCAN_LENGTH));
        break;
      }
      const { newDelimiter, delimiter } = match.groups ?? {};
      if (delimiter) yield takeText(match.index, end);
      else if (!newDelimiter) position = end;
      else if (tokenizeMysqlStatement(buffer.slice(0, match.index)).next().done) {
        takeText(match.index, end);
        pattern = createBoundaryPattern(newDelimiter.slice(0, MAX_DELIMITER_LENGTH));
      } else position = match.index + 1;
    }
  }
  yield { sql: buffer, line };
}

function createBoundaryPattern(delimiter: string): RegExp {
  const command = String.raw`(?<![^\n])[ \t]*DELIMITER[ \t]+(?<newDelimiter>\S+)`;
  return new RegExp(
    [...Object.values(SCRIPT_PATTERNS), command, `(?<delimiter>${RegExp.escape(delimiter)})`].join("|"),
    "gi",
  );
}
