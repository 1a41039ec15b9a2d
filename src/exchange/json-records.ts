import type { Grid, Option, SceneTable } from "../domains/scene.js";
import type { QuestionView, UtteranceView } from "../engine/views.js";

/** Returns the full `jsonl` record of `utterance`. Names and explanations are included only if `withPeople`. */
export function toUtteranceRecord(utterance: UtteranceView, withPeople: boolean): Record<string, unknown> {
  const { id, source, text, status, program, confidence, missing, safest, portable, untested, audit } = utterance;
  return {
    id,
    source,
    question: text,
    status,
    program,
    confidence,
    posterior: utterance.posterior.map(({ supporters, ...rival }) => ({ ...rival, ...(withPeople && { supporters }) })),
    missing,
    safest,
    portable,
    reason: utterance.reason,
    approved: utterance.approvedBy !== undefined,
    exportHold: utterance.exportHold,
    audit,
    untested,
    assumptions: utterance.assumptions,
    dropped: utterance.dropped,
    examples: utterance.questions.filter(isAnswered).map((question) => toExampleRecord(question, withPeople)),
    ...(withPeople && {
      asker: utterance.asker,
      approvedBy: utterance.approvedBy,
      explanations: utterance.explanations,
    }),
  };
}

export function isAnswered(question: QuestionView): boolean {
  return question.answers.length > 0;
}

function toExampleRecord(question: QuestionView, withPeople: boolean): Record<string, unknown> {
  return {
    id: question.id,
    ...question.example,
    options: question.options.map(toOptionRecord),
    // Answer times are omitted with the names: together with the channel's history, they would identify the person.
    agreed: question.agreed,
    answers: question.answers.map(({ person, at, ...answer }) => ({ ...answer, ...(withPeople && { person, at }) })),
  };
}

export function toOptionRecord({ output, description, formats, ...option }: Option): object {
  return { ...(description && { label: description }), ...option, ...output };
}

/** Returns the table with only the columns that a card shows. */
export function selectVisibleColumns({ columns, rows }: SceneTable): Grid {
  return {
    columns: columns.filter((column) => column.matters).map((column) => column.name),
    rows: rows.map((row) => row.filter((_, index) => columns[index]?.matters)),
  };
}
