import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { detectSourceOrigin } from "../../../../src/domains/sql/catalog/origin.js";
import { DEFAULT_SOURCE_SETTINGS } from "../../../../src/domains/sql/catalog/settings.js";
import { readDefinition } from "../../../../src/domains/sql/definition-reader.js";
import { modelProposer, openEngine, readSource } from "../../../../src/index.js";
import { startFakeModel } from "../../../helpers/fake-model.js";
import { withTemporaryFiles } from "../../catalog/fixtures.js";

export function readScriptDefinition(script: string, dialect?: string) {
  return withTemporaryFiles({ "shop.sql": script }, (directory) =>
    readDefinition(detectSourceOrigin(join(directory, "shop.sql"), dialect), DEFAULT_SOURCE_SETTINGS),
  );
}

/**
 * Asks a request on the source at `path`. A fake model proposes `wrongSql` twice as often as `correctSql`, and a simulated
 * person answers each card as `correctSql` does. Returns the model's prompt and the verified query's answer.
 */
export async function runMainJob(path: string, home: string, correctSql: string, wrongSql: string) {
  const model = await startFakeModel(() => ({ texts: [wrongSql, wrongSql, correctSql] }));
  const engine = openEngine({ home, proposer: modelProposer(model.options) });
  onTestFinished(async () => void (await Promise.all([engine.close(), model.close()])));
  await engine.sources.put(await readSource(engine.sandbox, "shop", path));
  engine.submit([{ id: "request", source: "shop", text: "Which customers have a large order?" }]);
  const getNextOffer = () => engine.next("ann", { expert: true });
  for (let offer = await getNextOffer(); offer; offer = await getNextOffer()) {
    const fits = await engine.sources.domain("shop").judge([offer.question], [correctSql]);
    engine.answer({
      person: "ann",
      question: offer.question.id,
      choice: fits[0][0].options[0] ?? "none",
      expert: true,
    });
  }
  expect(engine.utterance("request")?.status).toBe("verified");
  return { prompt: model.calls[0]?.prompt, ...(await engine.consensus("request")) };
}
