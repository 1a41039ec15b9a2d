import type Database from "better-sqlite3";
import { maskPrivateLiterals } from "../../domains/sql/synthetic-data/private-literals.js";
import { hashText } from "../../hash.js";

interface Content {
  options: { key: string }[];
  reading: unknown;
}

interface Pool {
  traits: { mustCover: string[] };
  candidates: { program: string; fits: number[]; strengths: number[]; covers: number[] }[];
}

const ALLOW_ERASURE = `
DROP TRIGGER questions_never_change;
CREATE TRIGGER questions_never_change BEFORE UPDATE ON question_contents
WHEN NOT (SELECT withdrawn FROM questions WHERE id = old.question)
BEGIN SELECT RAISE(ABORT, 'a question never changes, except to be erased'); END;
`;

const ERASE_WITHDRAWN_QUESTIONS = `
UPDATE question_contents SET content = erase_content(content, number, (SELECT body FROM pools WHERE utterance = questions.utterance))
FROM questions WHERE id = question AND withdrawn;
UPDATE explanations SET text = '', unread = 0 WHERE question IN (SELECT id FROM questions WHERE withdrawn);
`;

// Earlier formats judged SQL programs on cells that no card showed. Only the sandbox can compute the fits again.
const MARK_OUTDATED_FITS = `
UPDATE pools SET body = json_set(body, '$.hasOutdatedFits', json('true')), revision = revision + 1
WHERE body ->> '$.traits.offersNone' AND utterance IN (SELECT utterance FROM questions);
UPDATE utterances SET work = max(work, 1)
WHERE NOT discarded AND status NOT IN ('failed', 'stale')
  AND seq IN (SELECT utterance FROM pools WHERE body ->> '$.hasOutdatedFits');
`;

function eraseQuestionContentJson(contentJson: string, index: number, poolJson: string | null): string {
  const { options, reading }: Content = JSON.parse(contentJson);
  const pool: Pool | null = poolJson === null ? null : JSON.parse(poolJson);
  const selectBits = (names: string[], bits = 0): string[] => names.filter((_, bit) => bits & (1 << bit));
  const keys = options.map(({ key }) => key);
  return JSON.stringify({
    example: {},
    scene: { tables: [], notes: [], madeUp: true },
    options: keys.map((key) => ({ key })),
    reading,
    copied: [],
    retainedFits: (pool?.candidates ?? []).map(({ program, fits, strengths, covers }) => ({
      programHash: hashText(program),
      options: selectBits(keys, fits[index]),
      strength: strengths[index] ?? 0,
      covers: selectBits(pool?.traits.mustCover ?? [], covers[index]),
    })),
  });
}

/** Masks the private literals of each stored schema, and withdraws the questions whose examples copied one. */
function maskStoredSchemas(database: Database.Database): void {
  const sources = database
    .prepare<[], { name: string; definition: string }>(
      "SELECT name, definition FROM sources WHERE definition -> '$.views' IS NOT NULL",
    )
    .all();
  const withdrawQuestions = database.prepare(
    `UPDATE questions SET withdrawn = 1, score = 0
     WHERE utterance IN (SELECT seq FROM utterances WHERE source = ?) AND EXISTS (
       SELECT 1 FROM question_contents, json_tree(content, '$.example') AS cell, json_each(?) AS masked
       WHERE question = questions.id AND instr(lower(cell.atom), lower(trim(masked.value, '%*{}'))))`,
  );
  for (const { name, definition } of sources) {
    const maskedValues: string[] = [];
    const masked = maskPrivateLiterals(JSON.parse(definition), (value) => maskedValues.push(value));
    database
      .prepare("UPDATE sources SET definition = ?, revision = revision || '+' WHERE name = ?")
      .run(JSON.stringify(masked), name);
    withdrawQuestions.run(name, JSON.stringify(maskedValues));
  }
}

export function migrateToShownEvidence(database: Database.Database): void {
  maskStoredSchemas(database);
  database.function("erase_content", eraseQuestionContentJson);
  database.exec(ALLOW_ERASURE + ERASE_WITHDRAWN_QUESTIONS + MARK_OUTDATED_FITS);
}
