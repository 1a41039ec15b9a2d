// The entry point of the thread that `drawInThread` starts.
import { parentPort } from "node:worker_threads";
import type { DrawingCall } from "./drawing-thread.js";

parentPort?.on("message", async ({ module, name, input }: DrawingCall) => {
  const draw = (await import(`../../../${module}`))[name];
  parentPort?.postMessage(await draw(input));
});
