import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { Session } from "../../src/application/access/session.js";
import {
  checkProgramAgainstAnswers,
  describeSource,
  findProgramDifference,
  searchVerifiedRequests,
  submitForVerification,
} from "../../src/application/agent.js";
import { listDefaultSources } from "../../src/application/requests.js";
import { LIMITS } from "../../src/limits.js";
import { toCheckResult, toExampleResult, toRequestResult } from "./results.js";

const READ_ONLY = { readOnlyHint: true, openWorldHint: false };

const question = z.string().trim().min(1).max(LIMITS.requestCharacters).describe("The request, in words");
const sql = z.string().min(1).max(LIMITS.programCharacters).describe("One SELECT statement");
const source = z.string().describe("The name of a source, from list_sources");
const id = z.string().describe("The id of a request");

function toToolResult(result: object): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(result) }], structuredContent: { ...result } };
}

/** Creates the server for one connection. The SDK reports an error that a tool throws as that tool's result. */
export function createMcpServer(session: Session, version: string): McpServer {
  const server = new McpServer(
    { name: "apel", version },
    { instructions: "Before writing SQL for this team, search the queries that its people have verified." },
  );

  server.registerTool(
    "search_verified_queries",
    {
      description:
        "Finds verified queries whose requests resemble a question, most similar first. Each is verified for its own " +
        "wording only, so compare that with yours.",
      inputSchema: z.object({ question, source: source.optional(), limit: z.int().min(1).max(20).default(5) }),
      annotations: READ_ONLY,
    },
    async (input) =>
      toToolResult({ queries: (await searchVerifiedRequests(session, input.question, input)).map(toRequestResult) }),
  );

  server.registerTool("list_sources", { description: "Lists the databases.", annotations: READ_ONLY }, () =>
    toToolResult({
      sources: listDefaultSources(session).map((name) => ({
        name,
        description: session.scope.findSource(name)?.description,
      })),
    }),
  );

  server.registerTool(
    "get_definitions",
    {
      description: "Returns a source's SQL dialect, the tables that bear on a question, and the team's definitions.",
      inputSchema: z.object({ source, question }),
      annotations: READ_ONLY,
    },
    async (input) => toToolResult(await describeSource(session, input.source, input.question)),
  );

  server.registerTool(
    "check_query",
    {
      description:
        "Runs a query on the examples that people answered for a request. A pass shows only that it fits those " +
        'examples. An empty "expected" or "actual" is an output that the card did not offer.',
      inputSchema: z.object({ id, sql }),
      annotations: READ_ONLY,
    },
    async (input) => toToolResult(toCheckResult(await checkProgramAgainstAnswers(session, input.id, input.sql))),
  );

  server.registerTool(
    "diff_queries",
    {
      description: 'Looks for a small database on which two queries differ. "not-separated" does not prove them equal.',
      inputSchema: z.object({ source, a: sql, b: sql }),
      annotations: READ_ONLY,
    },
    async (input) => {
      const difference = await findProgramDifference(session, input);
      if (difference.verdict !== "different") return toToolResult(difference);
      const [a, b] = difference.outputs;
      return toToolResult({ verdict: "different", example: toExampleResult(difference.scene), outputs: { a, b } });
    },
  );

  server.registerTool(
    "submit_request",
    {
      description:
        "Asks the team to verify a request in chat, which can take hours. Give the queries that you think may be " +
        "right as candidates. Submitting the same words again returns the same request.",
      inputSchema: z.object({
        source,
        question,
        candidates: z.array(sql).max(LIMITS.candidatesPerUtterance).default([]),
      }),
      annotations: { destructiveHint: false, idempotentHint: true, openWorldHint: false },
    },
    (input) =>
      toToolResult(toRequestResult(submitForVerification(session, input.source, input.question, input.candidates))),
  );

  server.registerTool(
    "get_request_status",
    {
      description: "Returns a request's status, with its SQL once it is verified.",
      inputSchema: z.object({ id }),
      annotations: READ_ONLY,
    },
    (input) => toToolResult(toRequestResult(session.scope.getUtterance(input.id))),
  );

  return server;
}
