import type { Prediction } from "../../exchange/prediction-check.js";
import { compareWithGoldPrograms } from "../../exchange/report/calibration.js";
import { renderReportPage } from "../../exchange/report/page.js";
import type { Session } from "../access/session.js";

/** Returns the chunks of an HTML page on the whole home. `onProgress` follows the comparison, and then the chunks. */
export async function createReport(
  session: Session,
  options: { gold?: Prediction[]; withPeople: boolean; onProgress(done: number, total: number): void },
): Promise<Iterable<string>> {
  const engine = session.authorize("administer");
  const { gold, withPeople, onProgress } = options;
  const comparisons = gold && (await compareWithGoldPrograms(engine, gold, onProgress));
  return renderReportPage(engine, { comparisons, withPeople, now: new Date(session.clock()), onProgress });
}
