import type { APIAttachment } from "discord.js";
import type { UploadedFile } from "../../src/conversation/platform/events.js";
import { UserError } from "../../src/errors.js";
import { TIMEOUT_MS } from "./client.js";

export function toUpload({ filename, size, url }: APIAttachment): UploadedFile {
  return { name: filename, size, read: () => downloadFile(url) };
}

/** `url` is signed, so the request needs no token. */
async function downloadFile(url: string): Promise<Uint8Array> {
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  const bytes = new Uint8Array(await response.arrayBuffer());
  if (!response.ok) throw new UserError("Discord did not hand over the file. Upload it again.");
  return bytes;
}
