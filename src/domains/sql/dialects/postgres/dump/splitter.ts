import { UserError } from "../../../../../errors.js";
import { getNonCommentTokens, type SqlToken } from "../../../catalog/sql-tokenizer.js";
import { containsTokens, startsWithTokens } from "../../../catalog/token-patterns.js";

/** A statement without its comments and semicolon, or a psql backslash command. */
export interface DumpStatement {
  text: string;
  line: number;
  /** The data lines after `COPY ... FROM stdin`. Lines that the consumer does not read are skipped. */
  rows?: Iterable<string>;
}

const DELIMITER = /--|\/\*|(?<![\w$])[eE]'|['";()]|(?<![\w$])\$(?:[^\s\d!-/:-@[-^`{-~][^\s!-/:-@[-^`{-~]*)?\$/g;

/** Splits a script as psql does, one line at a time, so that a dump of any size uses little memory. */
export function* splitDump(source: Iterable<string>, fileName = "The file"): Generator<DumpStatement> {
  const lines = source[Symbol.iterator]();
  let lineNumber = 0;
  const readLine = (): string | undefined => {
    lineNumber++;
    return lines.next().value;
  };
  const splitter = new DumpSplitter();
  for (let line = readLine(); line !== undefined; line = readLine()) {
    for (const statement of splitter.pushLine(line, lineNumber)) {
      if (!isCopyFromStdin(statement.text)) {
        yield statement;
        continue;
      }
      let ended = false;
      const next = (): IteratorResult<string> => {
        const row = ended ? "\\." : readLine();
        if (row === undefined) throw createTruncationError(fileName, statement.line);
        ended = row === "\\.";
        return ended ? { done: true, value: undefined } : { value: row };
      };
      yield { ...statement, rows: { [Symbol.iterator]: () => ({ next }) } };
      while (!ended) next();
    }
  }
  yield* splitter.finish(fileName);
}

class DumpSplitter {
  private text = "";
  private startLine = 0;
  private parenthesisDepth = 0;
  private commentDepth = 0;
  /** The opening delimiter of the string or quoted identifier that is currently open. */
  private openQuote?: string;
  /** The part of an open BEGIN ATOMIC body that precedes `text`. It is not tokenized again at each semicolon. */
  private bodyText = "";

  pushLine(line: string, lineNumber: number): DumpStatement[] {
    if (!this.openQuote && this.commentDepth === 0 && /^\s*\\/.test(line))
      return [{ text: line.trim(), line: lineNumber }];
    const statements: DumpStatement[] = [];
    for (let offset = 0; offset < line.length;) {
      if (this.text === "" && this.bodyText === "") this.startLine = lineNumber;
      if (this.commentDepth > 0) offset = this.scanComment(line, offset);
      else if (this.openQuote) offset = this.scanQuoted(this.openQuote, line, offset);
      else offset = this.scanCode(line, offset, statements);
    }
    this.appendText("\n");
    return statements;
  }

  finish(fileName: string): DumpStatement[] {
    if (this.openQuote || this.commentDepth > 0 || this.parenthesisDepth > 0)
      throw createTruncationError(fileName, this.startLine);
    return this.takeStatement();
  }

  private takeStatement(): DumpStatement[] {
    const text = (this.bodyText + this.text).trimEnd();
    this.text = this.bodyText = "";
    return text === "" ? [] : [{ text, line: this.startLine }];
  }

  private scanCode(line: string, offset: number, statements: DumpStatement[]): number {
    DELIMITER.lastIndex = offset;
    const { 0: delimiter, index } = DELIMITER.exec(line) ?? { 0: "--", index: line.length };
    this.appendText(line.slice(offset, index));
    if (delimiter === "--") return line.length;
    if (delimiter === ";" && this.parenthesisDepth <= 0) {
      if (this.isInAtomicBody()) [this.bodyText, this.text] = [`${this.bodyText}${this.text};`, ""];
      else statements.push(...this.takeStatement());
      return index + 1;
    }
    this.appendText(delimiter === "/*" ? " " : delimiter);
    if (delimiter === "/*") this.commentDepth++;
    else if (delimiter === "(") this.parenthesisDepth++;
    else if (delimiter === ")") this.parenthesisDepth--;
    else if (delimiter !== ";") this.openQuote = delimiter;
    return index + delimiter.length;
  }

  private scanQuoted(openQuote: string, line: string, offset: number): number {
    const end = /^e/i.test(openQuote) ? findEscapeStringEnd(line, offset) : findQuoteEnd(openQuote, line, offset);
    if (end !== undefined) this.openQuote = undefined;
    this.text += line.slice(offset, end);
    return end ?? line.length;
  }

  private scanComment(line: string, offset: number): number {
    const delimiter = /\/\*|\*\//.exec(line.slice(offset));
    if (!delimiter) return line.length;
    this.commentDepth += delimiter[0] === "/*" ? 1 : -1;
    return offset + delimiter.index + 2;
  }

  private isInAtomicBody(): boolean {
    return this.bodyText === "" ? hasOpenAtomicBody(this.text) : this.text.trim().toUpperCase() !== "END";
  }

  private appendText(text: string): void {
    this.text += this.text === "" && this.bodyText === "" ? text.trimStart() : text;
  }
}

function isCopyFromStdin(sql: string): boolean {
  const tokens = tokenizeIfStartsWith(sql, "COPY");
  return containsTokens(tokens, "FROM STDIN");
}

/** A BEGIN ATOMIC body contains semicolons, and ends with END. */
function hasOpenAtomicBody(sql: string): boolean {
  const tokens = tokenizeIfStartsWith(sql, "CREATE");
  return (
    startsWithTokens(tokens, "CREATE OR? REPLACE? FUNCTION|PROCEDURE") &&
    containsTokens(tokens, "BEGIN ATOMIC") &&
    !startsWithTokens(tokens.slice(-2), "ATOMIC END")
  );
}

/** Returns no tokens for any other statement, so that millions of INSERTs are not tokenized. */
function tokenizeIfStartsWith(sql: string, keyword: string): SqlToken[] {
  return sql.slice(0, keyword.length).toUpperCase() === keyword ? getNonCommentTokens(sql) : [];
}

/** A doubled quote needs no special handling: it closes one string and opens another. */
function findQuoteEnd(openQuote: string, line: string, offset: number): number | undefined {
  const index = line.indexOf(openQuote, offset);
  return index < 0 ? undefined : index + openQuote.length;
}

function findEscapeStringEnd(line: string, offset: number): number | undefined {
  for (let index = offset; index < line.length; index++) {
    if (line[index] === "\\" || line.startsWith("''", index)) index++;
    else if (line[index] === "'") return index + 1;
  }
  return undefined;
}

function createTruncationError(fileName: string, line: number): UserError {
  return new UserError(`${fileName} ends inside the statement on line ${line}. It may have been cut short.`);
}
