import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Application } from "../../../../src/application/application.js";
import { submitWithinQuota } from "../../../../src/application/requests.js";
import { approveRequest } from "../../../../src/application/review.js";
import { addSource } from "../../../../src/application/sources/updates.js";
import { formatPhrase } from "../../../../src/conversation/messages/phrases.js";
import { getPackagePath } from "../../../../src/package-files.js";
import { modelProposer } from "../../../../src/proposer/model-proposer.js";
import { withApplication } from "../../application.js";
import { createScriptedProposer, type DemoScript, readDemoScript } from "../../demo/script.js";
import { createDemoTour } from "../../demo/tour.js";
import { readModelSettings } from "../../settings/model.js";
import { runChatSession } from "./chat.js";

const SOURCE = "billing";
/** The tour starts with a provisional answer, however busy the machine is. The query's own timeout comes first. */
const PROVISIONAL_TIMEOUT_MS = 600_000;

/** Uses a temporary home, so that demo answers are never stored with real ones. */
export async function runDemoCommand(): Promise<void> {
  await using home = await mkdtempDisposable(join(tmpdir(), "apel-demo-"));
  const script = readDemoScript();
  const modelSettings = readModelSettings();
  const proposer = createScriptedProposer(script, modelSettings && modelProposer(modelSettings));
  await withApplication((application) => runDemoSession(application, script), { home: home.path, proposer });
}

async function runDemoSession(application: Application, script: DemoScript): Promise<void> {
  const session = application.openSession({ role: "operator", person: formatPhrase("terminal.demoOwner") });
  await addSource(session, SOURCE, getPackagePath("examples/subscriptions/warehouse.sql"), {
    share: ["accounts.name", "accounts.region", "subscriptions.plan", "subscriptions.status", "invoices.status"],
    answersInChat: "shared",
    description: formatPhrase("terminal.demoSource"),
  });
  await Promise.all(
    script.approved.map(({ request: text, program }) => {
      const { id } = submitWithinQuota(session, "exchange", { source: SOURCE, text, candidates: [{ program }] });
      return approveRequest(session, id, program);
    }),
  );
  await runChatSession(application, {
    user: formatPhrase("terminal.you"),
    expert: true,
    greeting: formatPhrase("terminal.demo"),
    initialCommand: script.request,
    guide: createDemoTour(script, session.scope),
    provisionalTimeoutMs: PROVISIONAL_TIMEOUT_MS,
  });
}
