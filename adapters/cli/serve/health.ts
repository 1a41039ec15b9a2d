import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { getErrorMessage, UserError } from "../../../src/errors.js";

/**
 * `GET /health` returns 200 if every result of `runChecks` is true, and otherwise 503. The body contains only those
 * results.
 */
export async function startHealthServer(
  host: string,
  port: number,
  runChecks: () => Record<string, boolean>,
): Promise<Server> {
  const server = createServer((request, response) => {
    if (request.url?.split("?")[0] !== "/health") return response.writeHead(404).end();
    const results = runChecks();
    const ok = Object.values(results).every(Boolean);
    return response
      .writeHead(ok ? 200 : 503, { "content-type": "application/json" })
      .end(JSON.stringify({ ok, ...results }));
  });
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new UserError(
      `The health endpoint cannot listen (${getErrorMessage(error)}). Change APEL_HEALTH_PORT or APEL_HEALTH_HOST.`,
    );
  });
  return server;
}
