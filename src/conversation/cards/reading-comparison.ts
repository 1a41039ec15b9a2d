import type { Session } from "../../application/access/session.js";
import {
  haveSameResult,
  isRealDataAllowedInChat,
  queryLeadingReadings,
  type ReadingResult,
} from "../../application/real-data.js";
import { listProgramClauses } from "../../application/review.js";
import { isRefusedProgram } from "../../domains/domain.js";
import type { UtteranceView } from "../../engine/views.js";
import { createCodeBlock, createHeading, createPhraseText, truncateText } from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { CardPart } from "../platform/card.js";
import { waitForQuery } from "../results/query-wait.js";
import {
  buildResultView,
  createResultViewParts,
  MAX_DISPLAY_QUERY_ROWS,
  type ResultView,
} from "../results/result-view.js";

const MAX_CLAUSES = 4;
const MAX_CLAUSE_LENGTH = 200;

/** Returns, for each reading, the lines that say how it differs from the first. The first gets the clauses that others lack. */
export function formatClauseDifferences([first = [], ...others]: string[][]): string[][] {
  const getKeyword = (clause: string): string | undefined => clause.split(" ", 1)[0];
  const formatOmission = (clause: string): string => formatPhrase("review.without", { clause });
  const subtract = (clauses: string[], excluded: string[]): string[] => [
    ...new Set(clauses).difference(new Set(excluded)),
  ];
  const contested = [...new Set(others.flatMap((clauses) => subtract(first, clauses)))];
  const additions = [...new Set(others.flatMap((clauses) => subtract(clauses, first)))];
  return [
    contested.length > 0 ? contested : additions.map(formatOmission),
    ...others.map((clauses) => {
      const [added, removed] = [subtract(clauses, first), subtract(first, clauses)];
      const countSimilar = (list: string[], clause: string): number =>
        list.filter((other) => getKeyword(other) === getKeyword(clause)).length;
      // A clause that another of its kind replaces needs no line of its own.
      const omitted = removed.filter((clause) => countSimilar(removed, clause) > countSimilar(added, clause));
      return [...added, ...omitted.map(formatOmission)];
    }),
  ];
}

/** Shows the differing clauses of `programs`, the readings of `view`, each with its real result if the actor may see it. */
export async function createComparisonParts(
  session: Session,
  view: UtteranceView,
  programs: string[],
): Promise<CardPart[]> {
  if (programs.length < 2 || view.status === "stale") return [];
  const [clauses, readings] = await Promise.all([
    listProgramClauses(session, view.id, programs),
    isRealDataAllowedInChat(session.scope, view.source)
      ? waitForQuery(queryLeadingReadings(session, view.id, MAX_DISPLAY_QUERY_ROWS, programs)).then(
          (queried) =>
            queried?.readings ?? programs.map(() => ({ result: { refusal: formatPhrase("result.tooSlow") } })),
        )
      : [],
  ]);
  const [first] = readings;
  const isSame = haveSameResult(readings);
  const readingParts = formatClauseDifferences(clauses).flatMap((lines, index) => {
    const reading = readings[index];
    const repeatsFirst = index > 0 && !!first && !!reading && haveSameResult([first, reading]);
    const { summary = "", table, notes } = reading ? buildReadingView(reading) : { notes: [] };
    const title = formatPhrase(repeatsFirst ? "review.comparedSame" : "review.compared", {
      number: index + 1,
      result: summary,
    });
    return [
      createCodeBlock(formatDifference(lines), title.trim()),
      ...(repeatsFirst ? [] : createResultViewParts({ table, notes })),
    ];
  });
  return [
    createHeading(formatPhrase("review.comparison")),
    ...(isSame ? [createPhraseText("review.sameResult")] : []),
    ...readingParts,
  ];
}

function buildReadingView({ result }: Pick<ReadingResult, "result">): ResultView {
  return isRefusedProgram(result)
    ? { notes: [formatPhrase("review.noResult", { reason: result.refusal })] }
    : buildResultView(result);
}

function formatDifference(lines: string[]): string {
  if (lines.length === 0) return formatPhrase("review.sameClauses");
  const shown = lines.slice(0, MAX_CLAUSES).map((line) => truncateText(line, MAX_CLAUSE_LENGTH));
  const count = lines.length - shown.length;
  return [...shown, ...(count > 0 ? [formatPhrase("review.moreClauses", { count })] : [])].join("\n");
}
