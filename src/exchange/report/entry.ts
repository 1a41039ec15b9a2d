import type { Grid, Option } from "../../domains/scene.js";
import type { QuestionView, UtteranceView } from "../../engine/views.js";
import { isAnswered, selectVisibleColumns } from "../json-records.js";

const MAX_RIVALS_SHOWN = 4;

/** Rounds down, so that only a `share` of 1 is shown as 100%. */
export function formatPercent(share: number): string {
  return `${Math.floor(share * 100 + 1e-9)}%`;
}

/** Returns the data for templates/report/entry.mustache: one utterance with its evidence. */
export function buildReportEntry(view: UtteranceView, withPeople: boolean, matchesGold: boolean | undefined): object {
  const rivals = view.posterior.filter(({ program }) => program !== view.program).slice(0, MAX_RIVALS_SHOWN);
  const answered = view.questions.filter(isAnswered);
  const getExampleNumber = (id: string | undefined): number => answered.findIndex((question) => question.id === id) + 1;
  return {
    id: view.id,
    source: view.source,
    request: view.text,
    program: view.program,
    confidence: view.approvedBy === undefined ? formatPercent(view.confidence) : "approved by an owner",
    reason: view.reason ?? null,
    audit: view.audit ?? null,
    againstGold: matchesGold === false,
    safest: view.safest?.program === view.program ? null : (view.safest?.program ?? null),
    untested: view.untested,
    assumptions: view.assumptions.join("; "),
    rivals: rivals.map(({ program, probability, ruledOutBy }) => ({
      program,
      probability: formatPercent(probability),
      ruledOutBy: getExampleNumber(ruledOutBy),
    })),
    questions: answered.map((question) => ({
      number: getExampleNumber(question.id),
      ...buildQuestionEvidence(question, withPeople),
      explanations: withPeople ? view.explanations.filter((explanation) => explanation.question === question.id) : [],
    })),
  };
}

function buildQuestionEvidence({ scene, options, answers, leaderChoices }: QuestionView, withPeople: boolean): object {
  const extraOptions: Option[] = [
    { key: "none", label: "None of these" },
    { key: "unsure", label: "Not sure" },
  ].filter(({ key }) => answers.some(({ choice }) => choice === key));
  return {
    string: scene.text ?? null,
    notes: scene.notes,
    tables: scene.tables.map((table) => ({ name: table.name, grid: toTemplateGrid(selectVisibleColumns(table)) })),
    options: [...options, ...extraOptions].map((option) => {
      const voters = answers.filter(({ choice }) => choice === option.key).map(({ person }) => person);
      return {
        name: option.label ?? option.key,
        grid: option.output ? toTemplateGrid(option.output) : null,
        order: option.order ?? null,
        leading: leaderChoices.includes(option.key),
        chosenBy: voters.length > 0 && withPeople ? voters.join(", ") : voters.length,
      };
    }),
  };
}

function toTemplateGrid({ columns, rows }: Grid): object {
  return { columns, rows: rows.map((row) => ({ cells: row.map((cell) => String(cell ?? "")) })) };
}
