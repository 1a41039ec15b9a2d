import { getAt } from "../collections.js";
import { isRefusedProgram, type RefusedProgram } from "../domains/domain.js";
import { DEFAULT_QUERY_TIMEOUT_MS, isEmptyResult, type QueryResult } from "../domains/source-data.js";
import type { Engine } from "../engine/api.js";
import { serializeRows } from "../engine/operations/consensus.js";
import type { Consensus, UtteranceView } from "../engine/views.js";
import { UserError } from "../errors.js";
import { RefusalError } from "./access/refusal.js";
import type { Scope } from "./access/scope.js";
import type { Session } from "./access/session.js";

const MAX_READINGS = 4;
const MIN_READING_PROBABILITY = 0.05;
/** The readings run one after another, and together take about as long as one verified query may. */
const READING_TIMEOUT_MS = 10_000;

/** A result without the columns that its reader may not see. Its rows remain, even if no column does. */
export interface RealResult extends QueryResult {
  /** `level`: the source shows shared columns only. `unverified`: only owners see these before verification. */
  hidden?: { headers: string[]; smallGroupHeaders?: string[]; cause: "level" | "unverified" };
}

export interface ReadingResult {
  program: string;
  probability: number;
  result: RealResult | RefusedProgram;
}

/** Whether an owner has allowed chat to show results on the real data of `source`. */
export function isRealDataAllowedInChat(scope: Scope, source: string): boolean {
  return (scope.findSource(source)?.answersInChat ?? false) !== false;
}

export function isVerified({ status, discarded }: Pick<UtteranceView, "status" | "discarded">): boolean {
  return status === "verified" && !discarded;
}

/** Returns the best program of a request and its likeliest rivals, best first. */
export function listLeadingReadings({ program, posterior }: UtteranceView): Omit<ReadingResult, "result">[] {
  if (program === null) return [];
  const rivals = posterior.filter((rival) => rival.program !== program && rival.probability >= MIN_READING_PROBABILITY);
  const best = { program, probability: posterior.find((rival) => rival.program === program)?.probability ?? 0 };
  return [best, ...rivals].slice(0, MAX_READINGS).map(({ program, probability }) => ({ program, probability }));
}

/** Runs the best program of request `id` on the real data. Rejects with a `UserError` if it fails or times out. */
export function queryRealData(
  session: Session,
  id: string,
  maxRows: number,
): Promise<{ view: UtteranceView; result: RealResult }> {
  const best = listLeadingReadings(session.scope.getUtterance(id)).slice(0, 1);
  return queryReadings(session, id, best, maxRows).then(({ view, readings }) => {
    const { result } = getAt(readings, 0);
    if (isRefusedProgram(result)) throw new UserError(`The query did not run on the real data: ${result.refusal}`);
    return { view, result };
  });
}

/**
 * Runs `programs`, which must be among the candidates of request `id`, on the real data. They default to its leading
 * readings.
 */
export function queryLeadingReadings(
  session: Session,
  id: string,
  maxRows: number,
  programs?: string[],
): Promise<{ view: UtteranceView; readings: ReadingResult[] }> {
  const view = session.scope.getUtterance(id);
  const readings = programs?.map((program) => {
    const rival = view.posterior.find((candidate) => candidate.program === program);
    if (!rival && program !== view.program) throw new Error(`A program is not among the candidates of ${id}.`);
    return { program, probability: rival?.probability ?? 0 };
  });
  return queryReadings(session, id, readings ?? listLeadingReadings(view), maxRows);
}

/** Whether there are several readings, and all are known to give one result. */
export function haveSameResult(readings: Pick<ReadingResult, "result">[]): boolean {
  const outputs = readings.map(({ result }) =>
    isRefusedProgram(result) || result.cut || result.hidden
      ? undefined
      : serializeRows({ columns: result.columns.map(({ header }) => header), rows: result.rows }).join(),
  );
  return outputs.length > 1 && outputs.every((output) => output !== undefined && output === outputs[0]);
}

/** Returns the consensus of the likely candidates with every column, for whoever can read the home. */
export async function queryConsensus(
  session: Session,
  id: string,
  maxRows: number,
): Promise<Consensus & Pick<QueryResult, "unmatchedTexts"> & { view: UtteranceView }> {
  const engine = session.authorize("administer");
  const consensus = await engine.consensus(session.scope.getUtterance(id).id, maxRows);
  const view = session.scope.getUtterance(id);
  const limits = { maxRows, timeoutMs: DEFAULT_QUERY_TIMEOUT_MS };
  const [result] = isEmptyResult(consensus.output.rows)
    ? await engine.sources.domain(view.source).queryResults([consensus.program], limits)
    : [];
  return {
    ...consensus,
    view,
    unmatchedTexts: result && !isRefusedProgram(result) ? result.unmatchedTexts : undefined,
  };
}

/** A refusal is thrown synchronously. */
function queryReadings(
  session: Session,
  id: string,
  readings: Omit<ReadingResult, "result">[],
  maxRows: number,
): Promise<{ view: UtteranceView; readings: ReadingResult[] }> {
  const { engine, view } = authorizeRealData(session, id);
  if (readings.length === 0 || view.status === "stale" || view.discarded)
    throw new RefusalError("no-program", `The request ${id} has no program to run.`);
  const timeoutMs = readings.length > 1 ? READING_TIMEOUT_MS : DEFAULT_QUERY_TIMEOUT_MS;
  const programs = readings.map(({ program }) => program);
  const { definition } = engine.sources.get(view.source);
  return engine.sources
    .domain(view.source)
    .queryResults(programs, { maxRows, timeoutMs })
    .catch((error) => {
      if (!(error instanceof UserError)) throw error;
      // The cause names paths, hosts and command-line options, which only an operator can use.
      const refusal =
        session.actor.role === "operator" ? error.message : "The source has no data that can be read just now.";
      return programs.map(() => ({ refusal }));
    })
    .then((results) => {
      // An owner may have unshared a column, lowered the level or reopened the request during the query.
      if (engine.sources.get(view.source).definition !== definition)
        return queryReadings(session, id, readings, maxRows);
      const currentView = authorizeRealData(session, id).view;
      return {
        view: currentView,
        readings: readings.map((reading, index) => {
          const result = getAt(results, index);
          const cause = findHidingCause(session, currentView, reading.program);
          return {
            ...reading,
            result: isRefusedProgram(result) || !cause ? result : hidePrivateColumns(result, cause),
          };
        }),
      };
    });
}

function authorizeRealData(session: Session, id: string): { engine: Engine; view: UtteranceView } {
  const engine = session.authorize("participate");
  const view = session.scope.getUtterance(id);
  const { source } = view;
  if (session.actor.channel && !isRealDataAllowedInChat(session.scope, source))
    throw new RefusalError("real-data-closed", `The source ${source} does not set answersInChat.`, { source });
  return { engine, view };
}

/** Returns why the actor may not see private columns in the result of `program`, or undefined if they may. */
function findHidingCause(session: Session, view: UtteranceView, program: string): "level" | "unverified" | undefined {
  if (session.actor.channel && session.scope.findSource(view.source)?.answersInChat !== true) return "level";
  return session.hasPermission("review") || (isVerified(view) && program === view.program) ? undefined : "unverified";
}

/** Omits the private columns, and blanks each statistic of too few rows. A column of only those is omitted too. */
function hidePrivateColumns(result: QueryResult, cause: "level" | "unverified"): RealResult {
  const { columns, rows } = result;
  const headers = columns.filter(({ isPrivate }) => isPrivate).map(({ header }) => header);
  const smallGroupHeaders = columns.flatMap(({ header, isPrivate, smallGroupRows }) =>
    smallGroupRows && !isPrivate ? header : [],
  );
  if (headers.length + smallGroupHeaders.length === 0) return result;
  const blankRows = columns.map(({ smallGroupRows }) => new Set(smallGroupRows));
  const isVisible = (_: unknown, index: number): boolean =>
    !getAt(columns, index).isPrivate && getAt(blankRows, index).size < Math.max(1, rows.length);
  return {
    ...result,
    columns: columns.filter(isVisible),
    rows: rows.map((row, rowIndex) =>
      row.map((cell, index) => (getAt(blankRows, index).has(rowIndex) ? null : cell)).filter(isVisible),
    ),
    hidden: { headers, smallGroupHeaders, cause },
  };
}
