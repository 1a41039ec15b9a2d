import { getAt } from "../../../collections.js";
import { UserError } from "../../../errors.js";
import { countLineBreaks, getTotalBytes, listScriptFiles, readScriptChunks } from "../scripts/script-files.js";
import type { LexedToken, Lexer } from "./lexer.js";

/** DuckDB takes about 2 s for each MB of INSERT statements, and a script is loaded again for each call on its rows. */
const MAX_SCRIPT_MB = 10;

export interface ScriptStatement {
  /** Without the semicolon. */
  sql: string;
  /** Their positions are in `sql`. */
  tokens: LexedToken[];
  /** For messages, such as "shop.sql, line 3". */
  location: string;
}

/** Reads the statements of a .sql file or of a directory of migrations. */
export function* readScriptStatements(lexer: Lexer, path: string): Generator<ScriptStatement> {
  const files = listScriptFiles(path);
  const sizeMb = Math.ceil(getTotalBytes(files) / 2 ** 20);
  if (sizeMb > MAX_SCRIPT_MB)
    throw new UserError(`${path} has ${sizeMb} MB; the maximum for a script in this dialect is ${MAX_SCRIPT_MB}.`);
  for (const file of files) {
    const text = [...readScriptChunks(file)].join("");
    let [line, countedEnd] = [1, 0];
    let tokens: LexedToken[] = [];
    for (const token of lexer.iterateTokens(`${text}\n;`)) {
      if (token.word !== ";") tokens.push(token);
      else if (tokens.length > 0) {
        const [{ start }, { end }] = [getAt(tokens, 0), getAt(tokens, tokens.length - 1)];
        line += countLineBreaks(text.slice(countedEnd, start));
        countedEnd = start;
        for (const part of tokens) [part.start, part.end] = [part.start - start, part.end - start];
        yield { sql: text.slice(start, end), tokens, location: `${file.name}, line ${line}` };
        tokens = [];
      }
    }
  }
}
