import type { webApi } from "@slack/bolt";
import type { UploadedFile } from "../../src/conversation/platform/events.js";
import { UserError } from "../../src/errors.js";
import { TIMEOUT_MS } from "./client.js";

export interface SlackFile {
  name: string;
  size: number;
  url_private_download?: string;
}

export function toUpload(file: SlackFile, client: webApi.WebClient): UploadedFile {
  return { name: file.name, size: file.size, read: () => downloadFile(file, client) };
}

async function downloadFile(
  { size, url_private_download: downloadUrl }: SlackFile,
  client: webApi.WebClient,
): Promise<Uint8Array> {
  // A file can be a link to another service, which must not receive the bot's token.
  const apiUrl = new URL(client.slackApiUrl);
  const url = downloadUrl ? new URL(downloadUrl) : undefined;
  if (url?.protocol !== apiUrl.protocol || !`.${url.host}`.endsWith(`.${apiUrl.host}`)) {
    throw new UserError("That file is kept outside Slack. Upload the file itself.");
  }
  const response = await fetch(url, {
    headers: { authorization: `Bearer ${client.token}` },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const bytes = new Uint8Array(await response.arrayBuffer());
  // Slack can deny a download by returning its sign-in page with status 200.
  const isSignInPage = response.headers.get("content-type")?.startsWith("text/html") && bytes.length !== size;
  if (!response.ok || isSignInPage) {
    throw new UserError("Slack did not hand over the file. Try again, or run apel doctor to check the bot's scopes.");
  }
  return bytes;
}
