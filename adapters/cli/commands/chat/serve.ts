import type { Server } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import type { Application } from "../../../../src/application/application.js";
import { openConversation } from "../../../../src/conversation/conversation.js";
import type { Conversation } from "../../../../src/conversation/platform/events.js";
import { UserError } from "../../../../src/errors.js";
import type { PlatformConnection } from "../../../platform.js";
import { withApplication } from "../../application.js";
import { createLogger } from "../../logger.js";
import { startHealthServer } from "../../serve/health.js";
import { lockHome } from "../../serve/lock.js";
import { type ChatPlatform, getConfiguredPlatforms, NO_PLATFORM_FINDING } from "../../serve/platforms.js";
import { Supervisor } from "../../serve/supervisor.js";
import { CHAT_SETTINGS, type ChatSettings } from "../../settings/chat.js";
import { getHomePath } from "../../settings/environment.js";
import { parseEnvironmentSettings } from "../../settings/parser.js";

/** Docker kills the process ten seconds after SIGTERM. Messages that are unsent at this timeout stay in the outbox. */
const DRAIN_TIMEOUT_MS = 8_000;
const HOUR_MS = 3_600_000;

interface PlatformBot {
  connection: PlatformConnection;
  conversation: Conversation;
}

export async function runServeCommand(): Promise<void> {
  const settings = parseEnvironmentSettings(CHAT_SETTINGS);
  const platforms = getConfiguredPlatforms(settings);
  if (platforms.length === 0)
    throw new UserError(`${NO_PLATFORM_FINDING.text} ${NO_PLATFORM_FINDING.remedy} Or try apel chat.`);
  // By default, V8 lets a busy heap grow to four times its live size before collecting garbage.
  setFlagsFromString("--heap-growing-percent=20");
  const log = createLogger();
  const supervisor = new Supervisor(log);
  const unlock = lockHome(getHomePath());
  try {
    await withApplication((application) => serveUntilStopped(application, platforms, settings, supervisor), {
      onError: (err) => log.error({ err }, "Background work failed"),
    });
  } finally {
    unlock();
    // The platform libraries may still hold a retry timer that cannot be canceled.
    setTimeout(() => process.exit(), 100).unref();
  }
  if (supervisor.fatalError) throw supervisor.fatalError;
  log.info("Stopped");
}

async function serveUntilStopped(
  application: Application,
  platforms: ChatPlatform[],
  settings: ChatSettings,
  supervisor: Supervisor,
): Promise<void> {
  const { log } = supervisor;
  const bots: PlatformBot[] = await Promise.all(
    platforms.map((platform) => connectPlatformBot(application, platform, settings, supervisor)),
  );
  let healthServer: Server | undefined;
  if (settings.APEL_HEALTH_PORT !== undefined) {
    healthServer = await startHealthServer(settings.APEL_HEALTH_HOST, settings.APEL_HEALTH_PORT, () =>
      Object.fromEntries(bots.map(({ connection }) => [connection.port.platform, connection.isConnected()])),
    );
  }
  application.start();
  for (const { conversation } of bots) conversation.start();
  Promise.all(bots.map(({ connection, conversation }) => connection.listen(conversation))).then(
    () => log.info({ platforms: platforms.map(({ name }) => name), health: healthServer?.address() }, "Serving"),
    (error) => supervisor.fail(error),
  );

  await supervisor.stopRequested;
  log.info("Stopping");
  healthServer?.close();
  const drainBots = async (): Promise<void> => {
    await Promise.all(bots.map(({ connection }) => connection.close()));
    await Promise.all([supervisor.waitUntilIdle(), ...bots.map(({ conversation }) => conversation.stop())]);
  };
  await Promise.race([drainBots(), sleep(DRAIN_TIMEOUT_MS, undefined, { ref: false })]);
}

async function connectPlatformBot(
  application: Application,
  platform: ChatPlatform,
  settings: ChatSettings,
  supervisor: Supervisor,
): Promise<PlatformBot> {
  const log = supervisor.log.child({ platform: platform.name });
  const connection = await platform.connect({
    log,
    trackTask: (task) => supervisor.trackTask(task),
    fail: (error) => supervisor.fail(error),
  });
  const conversation = openConversation({
    application,
    port: connection.port,
    history: connection,
    workspaces: connection.workspaces,
    ...platform.roles,
    maxOpenCards: settings.APEL_OPEN_CARDS,
    remindAfterMs: settings.APEL_REMIND_HOURS && settings.APEL_REMIND_HOURS * HOUR_MS,
    onError: (err) => log.error({ err }, "The conversation met a fault"),
  });
  return { connection, conversation };
}
