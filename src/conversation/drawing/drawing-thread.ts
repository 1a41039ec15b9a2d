import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { getPackagePath } from "../../package-files.js";

/** `module` is a path under dist/, and `name` is a function that it exports, which returns a PNG. */
export interface DrawingCall {
  module: string;
  name: string;
  input: unknown;
}

let worker: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** Draws an image in a worker thread. Loading the canvas libraries, or laying out a chart, would delay clicks. */
export function drawInThread(call: DrawingCall): Promise<Buffer> {
  const result = queue.then(() => sendCall(call));
  queue = result.catch(() => {});
  return result;
}

async function sendCall(call: DrawingCall): Promise<Buffer> {
  const current =
    worker ?? new Worker(getPackagePath("dist/src/conversation/drawing/drawing-worker.js"), { execArgv: [] });
  // An error ends the thread, so it is kept only after a call that succeeded.
  worker = undefined;
  current.ref();
  current.postMessage(call);
  const [bytes] = await once(current, "message");
  current.unref();
  worker = current;
  return Buffer.from(bytes);
}
