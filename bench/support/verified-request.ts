import { readSource } from "../../src/domains/sql/catalog/source-reader.js";
import type { Engine } from "../../src/engine/api.js";
import { getPackagePath } from "../../src/package-files.js";

/** Its result is posted with a chart. */
export const MONTHLY_REVENUE = {
  path: getPackagePath("examples/subscriptions/warehouse.sql"),
  program:
    "SELECT strftime('%Y-%m', issued_on) AS month, sum(amount_cents) AS revenue FROM invoices GROUP BY 1 ORDER BY 1",
};
/** Part of every post that shows a result on the real data. */
export const RESULT_POST_TEXT = "Data as of";

/** Adds the file at `path` as the source "s", with the request "q", "Revenue", which an owner has verified. */
export async function addVerifiedRequest(
  engine: Engine,
  { path, program }: { path: string; program: string },
): Promise<void> {
  await engine.sources.put(await readSource(engine.sandbox, "s", path, { answersInChat: "shared" }));
  engine.submit([{ id: "q", source: "s", text: "Revenue", candidates: [{ program }] }]);
  await engine.review.approve("q", "owner", program);
  await engine.drain();
}
