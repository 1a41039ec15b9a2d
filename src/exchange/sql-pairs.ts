import type { Engine } from "../engine/api.js";
import type { UtteranceSummary } from "../engine/views.js";
import { HINT_SEPARATOR } from "./record-fields.js";

export interface SqlPair {
  id: string;
  source: string;
  text: string;
  sql: string;
}

const QUESTION_TOKEN = /[\p{L}\p{N}_]+|\S/gu;
export const SQL_TOKEN = /'(?:[^']|'')*'|"[^"]*"|[\p{L}\p{N}_.]+|[<>!]=|<>|\|\||\S/gu;

/** Omits regex utterances and those without a program, which text-to-SQL formats cannot represent. */
export function toSqlPairs(engine: Engine, utterances: UtteranceSummary[]): SqlPair[] {
  const patternSources = engine.sources.list().flatMap(({ name, kind }) => (kind === "regex" ? name : []));
  return utterances.flatMap(({ id, source, text, program }) =>
    program === null || patternSources.includes(source) ? [] : { id, source, text, sql: program },
  );
}

export function toSpiderEntry({ id, source, text, sql }: SqlPair): object {
  return {
    id,
    db_id: source,
    question: text,
    question_toks: text.match(QUESTION_TOKEN),
    query: sql,
    query_toks: sql.match(SQL_TOKEN),
  };
}

export function toBirdEntry({ id, source, text, sql }: SqlPair, index: number): object {
  const [question, ...hints] = text.split(HINT_SEPARATOR);
  return { id, question_id: index, db_id: source, question, evidence: hints.join(HINT_SEPARATOR), SQL: sql };
}
