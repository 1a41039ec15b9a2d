import { constants } from "node:os";
import { markdownTable } from "markdown-table";
import { simulateStudies } from "../../../../src/simulation/simulation.js";
import type { StudyRow } from "../../../../src/simulation/studies.js";
import { printJson, printLine } from "../../output.js";
import { withProgress } from "../../progress.js";

interface SimulateCommandOptions {
  study: string[];
  people?: string[];
  parts?: string[];
  seeds: number;
  every: number;
  private?: boolean;
  json?: boolean;
}

function formatStudyTableCell(value: string | number): string {
  if (typeof value === "string") return value;
  return Number.isFinite(value) ? value.toFixed(value < 10 ? 3 : 1) : "-";
}

export async function runSimulateCommand(file: string, options: SimulateCommandOptions): Promise<void> {
  const { study: studies, people: crowds, parts, seeds, every, json } = options;
  // `process.exit` runs the handler that removes the temporary home, which may contain the sources' values.
  for (const signal of ["SIGINT", "SIGTERM"] as const)
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  const tables = simulateStudies(file, { studies, crowds, parts, seeds, every, shareValues: !options.private });
  for await (const { study, language, taskCount, rows } of tables) {
    if (json) {
      for (const row of rows) await printJson({ study, language, tasks: taskCount, ...(await row()) });
      continue;
    }
    const completedRows: StudyRow[] = [];
    await withProgress(study, async (reportProgress) => {
      for (const row of rows) {
        reportProgress(completedRows.length, rows.length);
        completedRows.push(await row());
      }
    });
    const table = markdownTable([
      Object.keys(completedRows[0] ?? {}),
      ...completedRows.map((row) => Object.values(row).map(formatStudyTableCell)),
    ]);
    await printLine(
      `## ${study} (${language}, ${taskCount} ${taskCount === 1 ? "request" : "requests"})\n\n${table}\n`,
    );
  }
}
