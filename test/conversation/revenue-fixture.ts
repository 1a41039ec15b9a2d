// A request on the demo shop, its follow-up, and a mock model that writes both.
import type { FakeModelCall, FakeModelResponse } from "../helpers/fake-model.js";

const FILTERS = { gold: " WHERE status <> 'refunded'", withRefunds: "", corrected: " WHERE status = 'delivered'" };

function buildRequest(question: string, head: string, tail = "") {
  const entries = Object.entries(FILTERS).map(([name, filter]) => [name, `${head}${filter}${tail}`]);
  return { question, ...(Object.fromEntries(entries) as Record<keyof typeof FILTERS, string>) };
}

export const REVENUE = buildRequest("What is our revenue?", "SELECT sum(total) FROM orders");
export const BY_CITY = buildRequest(
  "What is our revenue by city?",
  "SELECT city, sum(total) FROM orders JOIN customers ON customers.id = customer_id",
  " GROUP BY city",
);

/** One proposal in three forgets the filter. */
export function respondAboutRevenue({ prompt }: FakeModelCall): FakeModelResponse {
  if (prompt.includes('"intent"'))
    return JSON.stringify(
      /Reply: .*city/.test(prompt) ? { intent: "follow-up", question: BY_CITY.question } : { intent: "unsure" },
    );
  const request = /The request: .*city/.test(prompt) ? BY_CITY : REVENUE;
  const program = /follows up on this one[\s\S]*= 'delivered'/.test(prompt) ? request.corrected : request.gold;
  return { texts: [program, program, request.withRefunds] };
}
