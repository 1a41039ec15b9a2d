import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Session } from "../../src/application/access/session.js";
import { AGENT_ACTOR } from "../../src/application/agent.js";
import { recordAnswer } from "../../src/application/answers.js";
import { queryRealData } from "../../src/application/real-data.js";
import { approveRequest } from "../../src/application/review.js";
import { reportWrongResult } from "../../src/application/threads/complaints.js";
import { listSchedules } from "../../src/application/threads/schedules.js";
import { openEngine, readSource } from "../../src/index.js";
import { getPackagePath } from "../../src/package-files.js";
import { CliRunner } from "../helpers/cli.js";

const EXPECTED = "SELECT name FROM staff WHERE salary > 100";
const RIVAL = "SELECT name FROM staff WHERE salary >= 100";

const cli = new CliRunner();
const engine = openEngine({ home: cli.home });
const client = new Client({ name: "test", version: "1" });
const calledTools = new Set<string>();
let privateId: string;

async function callTool(name: string, input: object = {}) {
  calledTools.add(name);
  const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
  if (isError) throw new Error(content[0].text);
  expect(content[0].text).not.toMatch(/Zqprivate|ann-the-expert/);
  return structuredContent;
}

/** Unpacks what `npm pack` makes, beside links to its runtime dependencies only. Returns the path of its `apel` command. */
function installPackedTarball(directory: string) {
  const packArguments = ["pack", "--ignore-scripts", "--offline", "--silent", "--pack-destination", directory];
  const tarball = execFileSync("npm", packArguments, { cwd: getPackagePath(), encoding: "utf8" }).trim();
  execFileSync("tar", ["-xzf", tarball], { cwd: directory });
  const { bin, dependencies } = JSON.parse(readFileSync(join(directory, "package/package.json"), "utf8"));
  for (const name of Object.keys(dependencies)) {
    const link = join(directory, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(getPackagePath("node_modules", name), link);
  }
  return join(directory, "package", bin.apel);
}

beforeAll(async () => {
  const path = cli.writeFile(
    "staff.sql",
    `CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT NOT NULL, salary INTEGER NOT NULL);
     INSERT INTO staff VALUES (1, 'Zqprivate', 90), (2, 'Zqprivate Two', 200);`,
  );
  await engine.sources.put(
    await readSource(engine.sandbox, "hr", path, { notes: ["Salaries are in euros"], answersInChat: true }),
  );
  await engine.sources.put(await readSource(engine.sandbox, "board", path, { channels: ["C1"] }));
  const request = { source: "hr", candidates: [{ program: EXPECTED }, { program: RIVAL }] };
  [, { id: privateId }] = engine.submit([
    { ...request, id: "public", text: "Who earns over 100?" },
    { ...request, text: "Who earns too much?", origin: { platform: "slack", channel: "G1" } },
    { ...request, id: "restricted", source: "board", text: "Who earns over 100?" },
  ]);
  for (const id of [privateId, "restricted"]) await engine.review.approve(id, "owner", EXPECTED);
  const nextOffer = () => engine.next("ann-the-expert", { expert: true, utterance: "public" });
  for (let offer = await nextOffer(); offer; offer = await nextOffer()) {
    const [[fit]] = await engine.sources.domain("hr").judge([offer.question], [EXPECTED]);
    engine.answer({ person: "ann-the-expert", question: offer.question.id, choice: fit.options[0], expert: true });
  }
  const args = [installPackedTarball(cli.directory), "--home", cli.home, "mcp"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: cli.directory }));
});

afterAll(async () => {
  await client.close();
  await engine.close();
  cli.removeDirectory();
});

test("search finds the verified query, and none from a private channel or a restricted source", async () => {
  const { queries } = await callTool("search_verified_queries", { question: "which staff EARN over 200" });
  expect(queries).toMatchObject([{ id: "public", status: "verified", sql: EXPECTED }]);
  expect(await callTool("search_verified_queries", { question: "weather" })).toEqual({ queries: [] });
  for (const id of [privateId, "restricted"]) {
    await expect(callTool("get_request_status", { id })).rejects.toThrow("There is no request");
    await expect(callTool("check_query", { id, sql: EXPECTED })).rejects.toThrow("There is no request");
  }
});

test("definitions and diffs cover only the visible sources", async () => {
  expect(await callTool("list_sources")).toMatchObject({ sources: [{ name: "hr" }] });
  expect(await callTool("get_definitions", { source: "hr", question: "salaries" })).toMatchObject({
    language: "SQLite",
    schema: expect.stringContaining("salary"),
    notes: ["Salaries are in euros"],
  });
  const { verdict, outputs } = await callTool("diff_queries", { source: "hr", a: EXPECTED, b: RIVAL });
  expect([verdict, outputs.a.rows.length, outputs.b.rows.length]).toEqual(["different", 0, 1]);
  await expect(callTool("get_definitions", { source: "board", question: "x" })).rejects.toThrow("no source");
  await expect(callTool("diff_queries", { source: "board", a: EXPECTED, b: RIVAL })).rejects.toThrow("no source");
});

test("a check shows the example that a wrong query fails", async () => {
  expect(await callTool("check_query", { id: "public", sql: EXPECTED })).toMatchObject({ verdict: "passes" });
  const { verdict, failures } = await callTool("check_query", { id: "public", sql: RIVAL });
  expect(verdict).toBe("fails");
  expect(failures[0].example.tables.staff.rows.flat()).toContain(100);
});

test("a submitted request waits for people, and the agent can neither answer nor approve it", async () => {
  const input = { source: "hr", question: "Who earns at least 100?" };
  await expect(callTool("submit_request", input)).rejects.toThrow("no model is set");
  const { id } = await callTool("submit_request", { ...input, candidates: [RIVAL] });
  const { question } = await engine.next("bo", { utterance: id });
  const status = await callTool("get_request_status", { id });
  expect(status).toMatchObject({ status: "open", unverified_sql: RIVAL });
  expect(status).not.toHaveProperty("sql");

  const session = new Session(engine, AGENT_ACTOR);
  expect(() => recordAnswer(session, { question: question.id, choice: "A" })).toThrow("lacks the permission");
  expect(() => approveRequest(session, id)).toThrow("lacks the permission");
});

test("the words of a private request start a new one, and repeating them does not", async () => {
  const input = { source: "hr", question: "Who earns too much?", candidates: [RIVAL] };
  const request = await callTool("submit_request", input);
  expect(request.status).toBe("preparing");
  expect((await callTool("submit_request", input)).id).toBe(request.id);
});

test("an agent learns of a complaint but not who said what, and gets no real result at any level", async () => {
  expect(await callTool("get_request_status", { id: "public" })).toMatchObject({ reported_wrong: false });
  engine.threads.putComplaint("public", { id: "c", person: "ann-the-expert", text: "Zqprivate is missing" });
  expect(await callTool("get_request_status", { id: "public" })).toMatchObject({ reported_wrong: true });

  const session = new Session(engine, AGENT_ACTOR);
  expect(() => queryRealData(session, "public", 10)).toThrow("lacks the permission");
  expect(() => listSchedules(session)).toThrow("lacks the permission");
  expect(() => reportWrongResult(session, "public", { id: "d", text: "" })).toThrow("lacks the permission");
});

test("the tests above have run every tool", async () => {
  expect(new Set((await client.listTools()).tools.map(({ name }) => name))).toEqual(calledTools);
});
