import { readFileSync } from "node:fs";
import Mustache from "mustache";
import { sumBy } from "../../collections.js";
import type { Engine } from "../../engine/api.js";
import type { Status } from "../../engine/views.js";
import { getPackagePath } from "../../package-files.js";
import { iterateUtteranceViews } from "../export.js";
import { computeCalibrationBins, type GoldComparison } from "./calibration.js";
import { buildReportEntry, formatPercent } from "./entry.js";

export interface ReportOptions {
  /** From `compareWithGold`. */
  comparisons?: GoldComparison[];
  /** Include names, explanations and each person's reliability. */
  withPeople: boolean;
  now: Date;
  onProgress: (done: number, total: number) => void;
}

/** Statuses that need an owner's attention come first. */
const STATUS_ORDER: Status[] = ["disputed", "stuck", "failed", "stale", "open", "verified", "preparing"];

function readReportTemplate(name: string): string {
  return readFileSync(getPackagePath("templates", "report", name), "utf8");
}

/** Yields one self-contained HTML page without scripts, in chunks. Mustache escapes every value. */
export function* renderReportPage(
  engine: Engine,
  { comparisons, withPeople, now, onProgress }: ReportOptions,
): Iterable<string> {
  const utterances = engine.list();
  const byStatus = Map.groupBy(utterances, ({ status }) => status);
  const groups = STATUS_ORDER.map((status) => ({ status, count: byStatus.get(status)?.length ?? 0 })).filter(
    ({ count }) => count > 0,
  );
  const people = engine.reliability().sort((a, b) => b.answers - a.answers);
  const verified = byStatus.get("verified")?.length ?? 0;
  const answers = sumBy(people, (person) => person.answers);
  const seconds = sumBy(people, (person) => person.seconds);
  const summary = {
    date: `${now.toISOString().slice(0, 16).replace("T", " ")} UTC`,
    total: utterances.length,
    verified,
    answers,
    time: formatDuration(seconds),
    answersEach: verified > 0 ? (answers / verified).toFixed(1) : "–",
    groups,
    calibration: comparisons && buildCalibrationSummary(comparisons),
    people: (withPeople ? people : []).map((person) => ({
      ...person,
      slips: formatPercent(person.slipRate),
      misreads: formatPercent(person.misreadRate),
      time: formatDuration(person.seconds),
    })),
  };
  yield Mustache.render(readReportTemplate("summary.mustache"), summary, { style: readReportTemplate("style.css") });

  const [entryTemplate, gridTemplate] = [readReportTemplate("entry.mustache"), readReportTemplate("grid.mustache")];
  const correctnessById = new Map(comparisons?.map(({ id, isCorrect }) => [id, isCorrect]));
  let done = 0;
  for (const { status, count } of groups) {
    yield `<h2 id="${status}" class="${status}">${status} <small>${count}</small></h2>\n`;
    for (const view of iterateUtteranceViews(engine, byStatus.get(status) ?? [])) {
      onProgress(done++, utterances.length);
      yield Mustache.render(entryTemplate, buildReportEntry(view, withPeople, correctnessById.get(view.id)), {
        grid: gridTemplate,
      });
    }
  }
}

function buildCalibrationSummary(comparisons: GoldComparison[]): object {
  const verified = comparisons.filter((comparison) => comparison.verified);
  return {
    compared: comparisons.length,
    rightInAll: sumBy(comparisons, ({ isCorrect }) => Number(isCorrect)),
    verified: verified.length,
    wrongVerified: sumBy(verified, ({ isCorrect }) => Number(!isCorrect)),
    bands: computeCalibrationBins(comparisons).map(({ from, to, count, meanConfidence, accuracy }) => ({
      range: `${formatPercent(from)} to ${formatPercent(to)}`,
      count,
      sure: formatPercent(meanConfidence),
      right: formatPercent(accuracy),
    })),
  };
}

function formatDuration(seconds: number): string {
  if (seconds === 0) return "–";
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7_200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3_600).toFixed(1)} h`;
}
