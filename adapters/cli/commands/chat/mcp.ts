import { once } from "node:events";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { AGENT_ACTOR } from "../../../../src/application/agent.js";
import { createMcpServer } from "../../../mcp/server.js";
import { withApplication } from "../../application.js";

/** Serves until the client closes standard input, which is how the protocol ends a connection. */
export function runMcpCommand(version: string): Promise<void> {
  return withApplication(async (application) => {
    const connection = serveStdio(() => createMcpServer(application.openSession(AGENT_ACTOR), version));
    await once(process.stdin, "end");
    await connection.close();
  });
}
