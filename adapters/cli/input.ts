import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { buffer } from "node:stream/consumers";
import type { RequestFile } from "../../src/application/exchange/import.js";
import { UserError } from "../../src/errors.js";
import { assertImportSize } from "../../src/exchange/record-reader.js";

const STDIN_NAME = "standard input";

/** Reads the file at `path`, or standard input if `path` is "-". */
export async function readFileOrStdin(path: string): Promise<{ bytes: Uint8Array; fileName: string }> {
  if (path === "-") return { bytes: await buffer(readStdinChunks()), fileName: STDIN_NAME };
  const stats = await stat(path);
  if (stats.isDirectory()) throw new UserError(`${path} is a folder, and a file is needed.`);
  assertImportSize(stats.size, path);
  return { bytes: await readFile(path), fileName: basename(path) };
}

/** Stops at the size limit, so that an endless input cannot exhaust the memory. */
async function* readStdinChunks(): AsyncGenerator<Buffer> {
  let byteCount = 0;
  for await (const chunk of process.stdin) {
    byteCount += chunk.length;
    assertImportSize(byteCount, `${STDIN_NAME} so far`);
    yield chunk;
  }
}

export async function openRequestFile(path: string): Promise<RequestFile> {
  const { bytes, fileName } = await readFileOrStdin(path);
  return { name: fileName, size: bytes.length, read: async () => bytes };
}
