import { unique } from "../../collections.js";
import type { Engine } from "../../engine/api.js";
import { type ExportOptions, exportText, iterateUtteranceViews } from "../../exchange/export.js";
import { createRequestMatcher, type Prediction } from "../../exchange/prediction-check.js";
import { buildRegressionSuite, type RegressionSuite } from "../../exchange/suite.js";
import type { SourceSummary } from "../access/scope.js";
import type { Session } from "../access/session.js";
import { listKnowledge } from "../knowledge.js";

export type RequestExportOptions = Omit<ExportOptions, "sources"> & { source?: string };

/** Returns the engine with its lists restricted to the actor's scope. Every format selects what it exports with those. */
function authorizeExport(session: Session, { source, withPeople }: RequestExportOptions): Engine {
  const engine = session.authorize(withPeople ? "administer" : "exchange");
  const { scope } = session;
  const listSources = (): SourceSummary[] =>
    scope.listSources().filter(({ name }) => source === undefined || name === scope.getSourceName(source));
  return {
    ...engine,
    list: (filter) => scope.listUtterances({ ...filter, source: source ?? filter?.source }),
    sources: { ...engine.sources, list: listSources },
    knowledge: {
      ...engine.knowledge,
      list: (filter) =>
        listKnowledge(session, source).filter((convention) => filter?.sources?.includes(convention.source) ?? true),
    },
  };
}

/** Yields an export of the requests that the actor may see, in chunks. */
export function exportRequests(session: Session, options: RequestExportOptions): AsyncIterable<string> {
  return exportText(authorizeExport(session, options), options);
}

/** Writes another tool's files into `outputDirectory`. Returns the number of requests. */
export async function exportRequestFiles(
  session: Session,
  options: RequestExportOptions,
  outputDirectory: string,
): Promise<number> {
  session.assertPermission("administer");
  const { exportToDirectory } = await import("../../exchange/export-directory.js");
  return exportToDirectory(authorizeExport(session, options), options, outputDirectory);
}

/** Returns the answered examples of the requests that `predictions` refer to. */
export function buildSuiteForPredictions(session: Session, predictions: Prediction[]): RegressionSuite {
  const engine = session.authorize("exchange");
  const findRequest = createRequestMatcher(
    session.scope.listUtterances().map(({ id, source, text }) => ({ id, source, question: text })),
  );
  const requests = unique(predictions.flatMap((prediction) => findRequest(prediction) ?? []));
  return buildRegressionSuite(engine, iterateUtteranceViews(engine, requests));
}
