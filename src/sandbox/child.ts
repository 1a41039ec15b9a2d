// The entry point of a sandbox process. It creates objects from the package's modules and calls their methods.
import { flushCompileCache } from "node:module";
import { Worker } from "node:worker_threads";
import { LRUCache } from "lru-cache";
import { getErrorMessage } from "../errors.js";
import { speedUpModuleLoading } from "../module-loading.js";
import { ERROR_CLASSES, type SandboxCall, type SandboxReply, SHARED_SLOT } from "./protocol.js";
import { endWatchedRun, setBannedPrograms, sharedState } from "./resource-limits.js";

type HostedObject = Record<string, ((...args: unknown[]) => unknown) | undefined>;

const [memoryBytes, parentPid] = process.argv.slice(2, 4).map(Number);
const hostedObjects = new LRUCache<string, HostedObject>({ max: 16, disposeAfter: (object) => object.close?.() });

async function handleSandboxCall({
  module,
  key,
  setup,
  method,
  args,
  bans,
  today,
}: SandboxCall): Promise<SandboxReply> {
  setBannedPrograms(bans);
  process.env.APEL_TODAY = today;
  const cacheKey = `${module} ${key}`;
  let object = hostedObjects.get(cacheKey);
  if (!object) {
    if (!setup) return { needsSetup: true };
    const { open } = (await import(`../${module}`)) as {
      open: (setup: unknown) => HostedObject | Promise<HostedObject>;
    };
    object = await open(setup.value);
    hostedObjects.set(cacheKey, object);
    // This process ends by SIGKILL, so Node would never write the cache by itself.
    flushCompileCache();
  }
  if (!object[method]) throw new Error(`${module} has no method ${method}`);
  return { done: true, result: await object[method](...args) };
}

function setSandboxBusyFlag(busy: 0 | 1): void {
  Atomics.store(sharedState, SHARED_SLOT.busy, busy);
  if (busy) Atomics.notify(sharedState, SHARED_SLOT.busy);
}

speedUpModuleLoading();
new Worker(new URL("./watchdog.js", import.meta.url), { workerData: { sharedState, memoryBytes, parentPid } }).unref();
// Ctrl-C signals the whole process group, and the parent may still need this process to finish pending work.
process.on("SIGINT", () => {});
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
process.on("message", async (call: SandboxCall) => {
  setSandboxBusyFlag(1);
  const reply = await handleSandboxCall(call).catch((error) => ({
    error: getErrorMessage(error),
    errorClassIndex: ERROR_CLASSES.findIndex((errorClass) => error instanceof errorClass),
  }));
  endWatchedRun();
  setSandboxBusyFlag(0);
  process.send?.(reply);
});
for (const module of process.argv.slice(4)) await import(`../${module}`);
