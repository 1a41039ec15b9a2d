import { readFileSync } from "node:fs";
import { UserError } from "./errors.js";

const ENCODING_ADVICE =
  'Save it as UTF-8: in Excel as "CSV UTF-8", and in PowerShell with Out-File -Encoding utf8, because ">" may write UTF-16.';

/**
 * Returns a streaming UTF-8 decoder. Call it once for each chunk, then without a chunk to flush. It drops a byte-order
 * mark, and throws a `UserError` that names `fileName` on invalid input.
 */
export function createTextDecoder(fileName: string): (chunk?: Uint8Array) => string {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  return (chunk) => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw new UserError(`${fileName} is not UTF-8 text. ${ENCODING_ADVICE}`);
    }
  };
}

export function decodeText(bytes: Uint8Array, fileName: string): string {
  const decode = createTextDecoder(fileName);
  return decode(bytes) + decode();
}

export function readTextFile(path: string): string {
  return decodeText(readFileSync(path), path);
}
