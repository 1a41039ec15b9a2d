import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import * as discord from "../../adapters/discord/download.js";
import { createWebClient } from "../../adapters/slack/client.js";
import * as slack from "../../adapters/slack/download.js";

async function startServer(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function downloadFromSlack(slackUrl: string, fileUrl: string) {
  const client = createWebClient("xoxb-test", `${slackUrl}/api/`, pino({ level: "silent" }));
  return slack.toUpload({ name: "a.txt", size: 5, url_private_download: fileUrl }, client).read();
}

test("Slack's sign-in page is not accepted as the file", async () => {
  const url = await startServer((_, response) =>
    response.setHeader("content-type", "text/html").end("<html>Sign in</html>"),
  );
  await expect(downloadFromSlack(url, `${url}/file`)).rejects.toThrow("did not hand over the file");
});

test("the Slack token is not sent to an external file host", async () => {
  const requests: unknown[] = [];
  const recordRequest: RequestListener = (request, response) => response.end(`${requests.push(request.headers)}`);
  const [url, externalUrl] = await Promise.all([startServer(recordRequest), startServer(recordRequest)]);
  await expect(downloadFromSlack(url, `${externalUrl}/file`)).rejects.toThrow("kept outside Slack");
  expect(requests).toEqual([]);
});

test("the error response of an expired Discord URL is not accepted as the file", async () => {
  const url = await startServer((_, response) => response.writeHead(404).end("This content is no longer available."));
  const upload = discord.toUpload({ id: "1", filename: "a.txt", size: 5, url, proxy_url: url });
  await expect(upload.read()).rejects.toThrow("did not hand over the file");
});
