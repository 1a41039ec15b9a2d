import { UserError } from "../errors.js";

/** One entry of a file in any import format. */
export interface FileRecord {
  /** Such as "tasks.jsonl, line 3". */
  location: string;
  /** Names are normalized to snake_case. Empty and null fields are omitted. */
  fields: Record<string, unknown>;
  /** The names of the omitted fields. */
  emptyFields: string[];
}

const SQL_ALIASES = ["sql", "sql_query", "sql_statement", "sql_code", "sql_text", "query_sql", "query"] as const;
const PREDICTION_ALIASES = ["predicted_sql", "generated_sql"] as const;
/** The names of each field in apel, Spider, BIRD, Vanna, WrenAI and spreadsheets, in order of precedence. */
const FIELD_ALIASES = {
  id: ["id"],
  source: ["source", "db_id"],
  // These can also name a database product.
  database: ["db_name", "database_name", "database_id", "database", "db", "source_name"],
  question: [
    "question",
    "request",
    "utterance",
    "questions",
    "requests",
    "nl",
    "prompt",
    "text",
    "user_question",
    "question_text",
    "nl_question",
    "nl_query",
    "natural_language",
    "natural_language_query",
  ],
  // In Spider, `query` is the SQL text and `sql` a parse tree. Elsewhere, if `sql` is text, `query` is often the
  // request. If the record has a prediction, either of them is the gold program.
  program: ["program", ...PREDICTION_ALIASES, ...SQL_ALIASES, "regex", "pattern", "regexp", "regular_expression"],
  gold: ["gold", "gold_sql", "gold_query", ...SQL_ALIASES, "program"],
  evidence: ["evidence"],
  questionId: ["question_id"],
} as const;

const FIELD_NAMES = new Set<string>([...Object.values(FIELD_ALIASES).flat(), "candidates", "weight"]);

/** "SQL Query", "sqlQuery" and "SQL query (optional):" are all `sql_query`. */
export function normalizeFieldName(rawName: string): string {
  return rawName
    .replace(/(?<=\S) ?\(optional\)|[:*]\s*$/gi, "")
    .trim()
    .replace(/[\s-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, "_")
    .toLowerCase();
}

export function isFieldName(rawName: string): boolean {
  return FIELD_NAMES.has(normalizeFieldName(rawName));
}

export function isQuestionFieldName(rawName: string): boolean {
  return FIELD_ALIASES.question.some((name) => name === normalizeFieldName(rawName));
}

export function getTextField(
  { fields, emptyFields }: FileRecord,
  field: keyof typeof FIELD_ALIASES,
): string | undefined {
  // An empty prediction must not fall back to the gold program.
  const hasEmptyPrediction = field === "program" && PREDICTION_ALIASES.some((name) => emptyFields.includes(name));
  const value = (hasEmptyPrediction ? ["program", ...PREDICTION_ALIASES] : FIELD_ALIASES[field])
    .map((name) => fields[name])
    .find((fieldValue) => ["string", "number"].includes(typeof fieldValue));
  if (value === undefined) return undefined;
  // Leading and trailing spaces are significant in a pattern.
  return field === "program" || field === "gold" ? String(value) : String(value).trim();
}

export function createRecordError(record: FileRecord, cause: string): UserError {
  return new UserError(`${record.location}: ${cause}`);
}

/** BIRD restarts its question numbers in each file, so its ids are prefixed with the database name. */
export function getRecordId(record: FileRecord): string | undefined {
  const questionId = getTextField(record, "questionId");
  return (
    getTextField(record, "id") ?? (questionId && [getTextField(record, "source"), questionId].filter(Boolean).join("-"))
  );
}

export const HINT_SEPARATOR = "\nHint: ";

/** Appends BIRD's `evidence`, which defines terms in the question that annotators need. */
export function getRequestText(record: FileRecord): string | undefined {
  const question = getTextField(record, "question");
  const evidence = getTextField(record, "evidence");
  return question && evidence ? `${question}${HINT_SEPARATOR}${evidence}` : question;
}
