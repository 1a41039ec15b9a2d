import nock from "nock";
import { pino } from "pino";
import { afterAll, afterEach, expect, test } from "vitest";
import { createWebClient, fetchSlackBotIdentity, MethodRateLimiter } from "../../adapters/slack/client.js";
import { SlackPort } from "../../adapters/slack/port.js";
import type { Card } from "../../src/conversation/platform/card.js";

// nock intercepts Slack's client, which uses the global fetch, but not discord.js. Nothing listens at this URL.
const BASE_URL = "http://127.0.0.1:49151";
const client = createWebClient("xoxb-test", `${BASE_URL}/api/`, pino({ level: "silent" }));
const port = new SlackPort(client);
const destination = { channel: "C1" };
const card: Card = { summary: "Summary", parts: [{ kind: "heading", text: "Text" }] };
const mockApiCall = (method: string, body?: RegExp) => nock(BASE_URL).post(`/api/${method}`, body);

nock.disableNetConnect();
afterEach(() => expect(nock.pendingMocks()).toEqual([]));
afterAll(() => nock.restore());

test("a connection error or an internal Slack error leaves a post's outcome unknown", async () => {
  mockApiCall("chat.postMessage").replyWithError("read ECONNRESET");
  mockApiCall("chat.postMessage").reply(200, { ok: false, error: "internal_error" });
  mockApiCall("chat.postMessage").reply(200, { ok: false, error: "is_archived" });
  const getPostError = () => port.postMessage(destination, card, "key").catch((error) => error);
  expect((await getPostError()).code).toBe("slack_webapi_request_error");
  expect((await getPostError()).code).toBe("slack_webapi_platform_error");
  expect((await getPostError()).kind).toBe("refused");
});

test("searches every page for a lost post", async () => {
  mockApiCall("conversations.history").reply(200, {
    ok: true,
    messages: [{ ts: "2.0" }],
    response_metadata: { next_cursor: "more" },
  });
  mockApiCall("conversations.history", /cursor=more/).reply(200, {
    ok: true,
    messages: [{ ts: "1.0", blocks: [{ block_id: "key" }] }],
  });
  expect(await port.findMessage(destination, "key", Date.now())).toBe("1.0");
});

test("an outage at startup is not reported as an invalid token", async () => {
  mockApiCall("auth.test").replyWithError("connect ECONNREFUSED");
  await expect(fetchSlackBotIdentity(client)).rejects.toThrow("Slack could not be reached");
});

test("a method's rate limiter allows 90 calls in any minute, and does not count refused ones", () => {
  const limiter = new MethodRateLimiter();
  const delaysMs = Array.from({ length: 92 }, (_, index) => limiter.reserveCall(100 * index));
  expect(delaysMs).toEqual([...Array(90).fill(0), 51_000, 50_900]);
  expect([limiter.reserveCall(60_000), limiter.reserveCall(60_000)]).toEqual([0, 100]);
});
