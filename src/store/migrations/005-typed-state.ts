// Replaces format 3's reason sentences and fingerprint strings with structured records, and renames stored fields.

import type Database from "better-sqlite3";

const SCHEMA_CHANGES = `
ALTER TABLE utterances RENAME COLUMN fresh_after TO reopened_after_answer;
ALTER TABLE utterances RENAME COLUMN unsettled TO recompute_deferred;
ALTER TABLE utterances ADD COLUMN withdrawal TEXT;
ALTER TABLE question_contents RENAME COLUMN posed TO content;
DROP INDEX utterances_unsettled;
CREATE INDEX utterances_deferred ON utterances (seq) WHERE recompute_deferred;
`;

const WITHDRAWN_SENTENCE = "Later evidence put the verified program in doubt.";

const CODE_BY_SENTENCE = new Map([
  ["Reliable people keep splitting between two readings.", "disputed"],
  ["No candidate fits the answers.", "no-fitting-candidate"],
  ["The best program fits every answer, but is too far from those proposed to be trusted.", "far-from-proposals"],
  ["Two readings fit every answer, and differ only on more data than a card can hold.", "unresolvable-rival"],
  ["It has been asked as many questions as it may be.", "question-limit"],
  ["No useful question is left to ask.", "no-useful-question"],
  ["The approved program no longer runs.", "approved-program-failed"],
  [
    "No language model is set, so there are no candidates. Set APEL_MODEL_URL and APEL_MODEL, or supply candidates.",
    "no-model",
  ],
  ["None of the candidates runs on this source.", "no-candidates"],
  [
    "Something went wrong inside apel while it worked on this. The log has the details; try it again.",
    "internal-error",
  ],
  ["Its source was removed.", "source-removed"],
  ["Its program spelt out a value that is no longer shared. Supply the program, or reopen it.", "value-unshared"],
]);

const POOL_FIELD_NAMES = new Map([
  ["absorbed", "lastBatchId"],
  ["clutter", "complexity"],
  ["folded", "mergedFrom"],
  ["late", "addedAfterQuestion"],
  ["named", "suppliedInBatch"],
  ["substance", "computationHash"],
  ["varied", "variantReach"],
]);

const INSPECTION_FIELDS = ["programHash", "answeredQuestionCount"];
const SEARCH_FIELDS = [...INSPECTION_FIELDS, "candidateCount", "mergedCandidateCount"];
const WIDENING_FIELDS = ["noneQuestionCount", "answeredQuestionCount"];

interface Format3Progress {
  wantsSamples?: boolean;
  statedRead?: boolean;
  asked?: string;
  tries?: number;
  checked?: string;
  widened?: string;
  widenings?: number;
  inspected?: string;
  inspection?: { untested: string[]; portable?: string };
  auditDiffers?: boolean;
  beforeStale?: { reason: string | null };
}

function migrateStatusReason(sentence: string | null): object | null {
  if (sentence === null || sentence === WITHDRAWN_SENTENCE) return null;
  const code = CODE_BY_SENTENCE.get(sentence);
  if (code) return { code };
  const tag = /^Verifying needs (.*), and none that fits on a card was found\.$/s.exec(sentence)?.[1];
  if (tag) return { code: "missing-coverage", tag };
  const refusal = /^None of the candidates runs on this source\. The first was dropped because: (.*)$/s.exec(
    sentence,
  )?.[1];
  if (refusal) return { code: "candidates-refused", refusal };
  const objects = /^The source changed in what this program reads: (.*)\.$/s.exec(sentence)?.[1];
  if (objects) return { code: "source-changed", objects: objects.split(", ") };
  return { code: "step-failed", message: sentence };
}

/** A fingerprint lists the numeric values of `fields`, separated by spaces. */
function convertStepRecord(fingerprint: string | undefined, fields: string[], result?: object): object | undefined {
  if (fingerprint === undefined) return undefined;
  const values = fingerprint.split(" ");
  return { input: Object.fromEntries(fields.map((field, index) => [field, Number(values[index] ?? 0)])), ...result };
}

function migrateStepProgress(progress: Format3Progress): object {
  const { inspection, auditDiffers, beforeStale } = progress;
  return {
    needsSamples: progress.wantsSamples,
    hasStatedExamples: progress.statedRead,
    lastSearch: convertStepRecord(progress.asked, SEARCH_FIELDS, { attemptCount: progress.tries ?? 1 }),
    lastCheck: convertStepRecord(progress.checked, SEARCH_FIELDS),
    lastWidening: convertStepRecord(progress.widened, WIDENING_FIELDS),
    wideningCount: progress.widenings,
    lastInspection: convertStepRecord(progress.inspected, INSPECTION_FIELDS, {
      untested: inspection?.untested ?? [],
      portable: inspection?.portable,
      auditDiffers,
    }),
    beforeStale: beforeStale && { ...beforeStale, reason: migrateStatusReason(beforeStale.reason) },
  };
}

function renamePoolFields(record: object): object {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [POOL_FIELD_NAMES.get(name) ?? name, value]));
}

export function migrateToTypedState(database: Database.Database): void {
  database.exec(SCHEMA_CHANGES);
  // SQL functions convert one row at a time, so memory does not grow with the size of the home.
  database.function("convert_reason", (sentence: string) => {
    const reason = migrateStatusReason(sentence);
    return reason && JSON.stringify(reason);
  });
  database.function("convert_progress", (json: string) => JSON.stringify(migrateStepProgress(JSON.parse(json))));
  database.function("convert_pool", (json: string) => {
    const pool: { candidates: object[] } = JSON.parse(json);
    return JSON.stringify(renamePoolFields({ ...pool, candidates: pool.candidates.map(renamePoolFields) }));
  });
  database
    .prepare(
      `UPDATE utterances SET reason = convert_reason(reason), progress = convert_progress(progress),
       withdrawal = iif(reason = ?, '{"cause":"unknown"}', NULL)`,
    )
    .run(WITHDRAWN_SENTENCE);
  database.exec("UPDATE pools SET body = convert_pool(body)");
}
