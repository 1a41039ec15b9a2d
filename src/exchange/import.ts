import { z } from "zod";
import { sumBy, unique } from "../collections.js";
import { BUILT_IN_SOURCES } from "../domains/registry.js";
import { normalizeRequestWhitespace } from "../domains/request-tokens.js";
import type { Submission } from "../engine/api.js";
import { UserError } from "../errors.js";
import { findLengthError, LIMITS } from "../limits.js";
import type { FileRecord } from "./record-fields.js";
import {
  createRecordError,
  getRecordId,
  getRequestText,
  getTextField,
  isFieldName,
  isQuestionFieldName,
} from "./record-fields.js";
import { readImportFileRecords } from "./record-reader.js";

export interface ImportOptions {
  /** Used in error messages. Its extension identifies CSV. */
  fileName: string;
  /** The sources that the file may name. */
  sources: string[];
  /** For entries that name no source. By default, the only source that is not built in. */
  source?: string;
  /** Treat each entry's program as one to confirm or refute. */
  audit?: boolean;
  /** Called with the names of the ignored fields, if no entry has a program. */
  onIgnored?(fields: string[]): void;
}

const SQL_QUERY_START = /^\s*(select\s.*\bfrom\s|with\s.*\bas\s*\()/is;
/** Such as "Select only customers from Leeds". */
const ENGLISH_SELECT_SENTENCE = /^\s*Select [a-z][^*(=_;]*$/;

/** A comma before exactly three digits could be a thousands separator, so it is not matched. */
const DECIMAL_COMMA = /,(?!\d{3}$)/;
const candidatesSchema = z.array(
  z.preprocess(
    (candidate) => (typeof candidate === "string" ? { program: candidate } : candidate),
    z.object({
      program: z.string(),
      weight: z.preprocess(
        (weight) => (typeof weight === "string" ? weight.replace(DECIMAL_COMMA, ".") : (weight ?? undefined)),
        z.coerce.number().positive().optional(),
      ),
    }),
  ),
);

/** Reads a whole file of requests, or throws a `UserError` that names the first bad line. */
export async function readSubmissions(bytes: Uint8Array, options: ImportOptions): Promise<Submission[]> {
  const records = await readImportFileRecords(bytes, options.fileName);
  if (records.length === 0) throw new UserError(`${options.fileName} holds no requests.`);
  const entriesByKey = new Map<string, { record: FileRecord; submission: Submission }>();
  for (const record of records) {
    const submission = toSubmission(record, options);
    const key = JSON.stringify(
      submission.id ?? [submission.source, normalizeRequestWhitespace(submission.text), submission.audit],
    );
    const earlier = entriesByKey.get(key);
    if (earlier === undefined) {
      entriesByKey.set(key, { record, submission });
    } else if (submission.id !== undefined && !isSameRequest(earlier.submission, submission)) {
      throw createRecordError(record, `the id "${submission.id}" already belongs to ${earlier.record.location}.`);
    } else {
      // A spreadsheet gives several candidates by repeating the request.
      earlier.submission.candidates = mergeAndValidateCandidates(record, [
        ...(earlier.submission.candidates ?? []),
        ...(submission.candidates ?? []),
      ]);
    }
  }
  const submissions = [...entriesByKey.values()].map(({ submission }) => submission);
  if (!options.audit && submissions.every(({ candidates }) => !candidates?.length))
    checkIgnoredFields(records, options);
  return submissions;
}

/** Throws if an ignored field holds SQL: a file without programs may have them under an unrecognized name. */
function checkIgnoredFields(records: FileRecord[], { onIgnored }: ImportOptions): void {
  const ignored = unique(records.flatMap(({ fields }) => Object.keys(fields))).filter((name) => !isFieldName(name));
  for (const record of records) {
    const name = Object.keys(record.fields).find(
      (fieldName) => ignored.includes(fieldName) && looksLikeSql(record.fields[fieldName]),
    );
    if (name !== undefined) {
      throw createRecordError(
        record,
        `"${name}" holds SQL. Rename it "sql" to use it, or "gold" to keep it from the candidates.`,
      );
    }
  }
  if (ignored.length > 0) onIgnored?.(ignored);
}

function looksLikeSql(value: unknown): boolean {
  return typeof value === "string" && SQL_QUERY_START.test(value) && !ENGLISH_SELECT_SENTENCE.test(value);
}

function isSameRequest(a: Submission, b: Submission): boolean {
  return a.text === b.text && a.source === b.source && a.audit === b.audit;
}

function toSubmission(record: FileRecord, options: ImportOptions): Submission {
  const text = getRequestText(record);
  if (text === undefined) {
    if (record.emptyFields.some(isQuestionFieldName)) throw createRecordError(record, 'the "question" is empty.');
    throw createRecordError(
      record,
      `there is no "question". The fields here are: ${Object.keys(record.fields).join(", ")}.`,
    );
  }
  assertFieldLength(record, "the request", text, LIMITS.requestCharacters);
  const source = resolveSourceName(record, options);
  const program = getTextField(record, "program");
  const id = getRecordId(record);
  if (!options.audit)
    return { id, source, text, candidates: mergeAndValidateCandidates(record, parseCandidates(record, program)) };
  if (program === undefined) throw createRecordError(record, 'there is no "sql" or "program" to audit.');
  mergeAndValidateCandidates(record, [{ program }]);
  return { id, source, text, audit: program, candidates: mergeAndValidateCandidates(record, parseCandidates(record)) };
}

function resolveSourceName(record: FileRecord, { sources, source: fallback }: ImportOptions): string {
  const userSources = sources.filter((name) => !BUILT_IN_SOURCES.some((builtIn) => builtIn.name === name));
  const findSource = (requested?: string): string | undefined =>
    sources.find((name) => name === requested) ??
    sources.find((name) => name.toLowerCase() === requested?.toLowerCase());
  const database = getTextField(record, "database");
  const requestedName =
    getTextField(record, "source") ??
    findSource(database) ??
    fallback ??
    (userSources.length === 1 ? userSources[0] : database);
  const source = findSource(requestedName);
  if (source !== undefined) return source;
  const cause = requestedName === undefined ? "no source is named" : `there is no source "${requestedName}"`;
  throw createRecordError(record, `${cause}. Name one of: ${sources.join(", ")}; or add a source.`);
}

type SubmittedCandidates = NonNullable<Submission["candidates"]>;

export function parseCandidates(record: FileRecord, program?: string): SubmittedCandidates {
  const { candidates = [], weight } = record.fields;
  const inlineCandidates = program === undefined ? [] : [{ program, weight }];
  const { data, error } = candidatesSchema.safeParse(
    Array.isArray(candidates) ? [...inlineCandidates, ...candidates] : candidates,
  );
  if (data) return data;
  const [index, field] = error.issues[0]?.path ?? [];
  throw createRecordError(
    record,
    field === "weight"
      ? `the weight of candidate ${Number(index) + 1} must be a number above zero, such as 2 or 0.5.`
      : '"candidates" must be a list, such as [{"program": "SELECT 1", "weight": 2}].',
  );
}

/** Merges duplicate programs by summing their weights. Throws if the count or a program's length exceeds `LIMITS`. */
function mergeAndValidateCandidates(record: FileRecord, submitted: SubmittedCandidates): SubmittedCandidates {
  const candidates = [...Map.groupBy(submitted, ({ program }) => program)].flatMap(([program, duplicates]) =>
    duplicates.length === 1 ? duplicates : { program, weight: sumBy(duplicates, ({ weight = 1 }) => weight) },
  );
  if (candidates.length > LIMITS.candidatesPerUtterance) {
    throw createRecordError(
      record,
      `the request has ${candidates.length} candidates, and the limit is ${LIMITS.candidatesPerUtterance}.`,
    );
  }
  for (const { program } of candidates) assertFieldLength(record, "a program", program, LIMITS.programCharacters);
  return candidates;
}

function assertFieldLength(record: FileRecord, subject: string, text: string, maxLength: number): void {
  const message = findLengthError(subject, text, maxLength);
  if (message) throw createRecordError(record, message);
}
