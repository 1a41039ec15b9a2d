import { describe, expect, it } from "vitest";
import { QueryAnalyzer } from "../../../src/domains/sql/analysis/query-analyzer.js";
import { unshareColumns } from "../../../src/domains/sql/catalog/schema-changes.js";
import { composeDecisionVariants } from "../../../src/domains/sql/decisions/composition.js";
import { dialect } from "../../../src/domains/sql/dialects/sqlite/dialect.js";
import { loadDefinition } from "../catalog/fixtures.js";
import { GYM_SQL } from "./gym-fixture.js";

const definition = await loadDefinition(GYM_SQL, "all");

function listPrograms(request: string, program: string, { source = definition, rejectionCounts = {} } = {}) {
  const parents = [{ program, group: 0, weight: 1 }];
  const composition = { parents, proposals: parents, request, notes: [], rejectionCounts, reach: "near" as const };
  return composeDecisionVariants(new QueryAnalyzer(dialect, source), composition)
    .flat()
    .map((variant) => variant.program);
}

const MEMBERS = "SELECT count(*) FROM members";
const LESSONS = "SELECT count(*) FROM lessons";

describe("decisions that only the data suggests", () => {
  it.each([
    ["Members", MEMBERS, `${MEMBERS} WHERE scheme <> 'founder'`],
    ["Members", MEMBERS, `${MEMBERS} WHERE lapsed_on IS NULL`],
    ["Members", MEMBERS, `${MEMBERS} WHERE folded_into IS NULL`],
    ["Lessons", LESSONS, `${LESSONS} WHERE canonical = 1`],
    ["Lessons", LESSONS, `${LESSONS} WHERE verdict = 'held'`],
    [
      "Lessons",
      `${LESSONS} WHERE verdict <> 'cancelled'`,
      `${LESSONS} WHERE verdict NOT IN ('cancelled', 'rained off')`,
    ],
    ["Takings", "SELECT sum(hourly_fee) FROM lessons", "SELECT sum(hourly_fee * hours) FROM lessons"],
    ["Takings", "SELECT sum(hourly_fee) FROM lessons", "SELECT sum(hourly_fee - goodwill) FROM lessons"],
    [
      "Takings",
      "SELECT sum(hourly_fee) FROM lessons",
      "SELECT sum(hourly_fee - COALESCE((SELECT SUM(lesson_refunds.amount) FROM lesson_refunds WHERE lesson_refunds.lesson_id = lessons.id), 0)) FROM lessons",
    ],
    ["Rent", "SELECT sum(rent) FROM lockers", "SELECT sum(rent * fx_rate) FROM lockers"],
    ["Lockers", "SELECT count(*) FROM lockers", "SELECT count(*) FROM lockers WHERE status_code = 4"],
    ["Lockers", "SELECT count(*) FROM lockers", "SELECT count(*) FROM lockers WHERE valid_to IS NULL"],
    [
      "Lockers on 1 March 2024",
      "SELECT count(*) FROM lockers WHERE valid_from <= '2024-03-01' AND valid_to IS NULL",
      "SELECT count(*) FROM lockers WHERE valid_from <= '2024-03-01' AND (valid_to IS NULL OR valid_to > '2024-03-01')",
    ],
    ["Mean score", "SELECT avg(score) FROM lessons", "SELECT avg(score) FROM lessons WHERE score >= 0"],
    ["Lessons in 2024", `${LESSONS} WHERE booked_on >= '2024-01-01'`, `${LESSONS} WHERE held_on >= '2024-01-01'`],
    [
      "Share rained off",
      "SELECT avg(verdict = 'rained off') FROM lessons",
      "SELECT avg(verdict = 'rained off') FROM lessons WHERE verdict <> 'cancelled'",
    ],
    [
      "Lessons by city",
      `${LESSONS} GROUP BY venue_city`,
      `${LESSONS} JOIN members ON members.id = lessons.member_id GROUP BY members.home_city`,
    ],
  ])("for %j and %s include %s", (request, parent, expectedProgram) => {
    expect(listPrograms(request, parent)).toContain(expectedProgram);
  });

  it.each([
    ["a common value", "Members", MEMBERS, "'student'"],
    ["refunds for a gross amount", "Gross takings", "SELECT sum(hourly_fee) FROM lessons", "lesson_refunds"],
    ["a rare place", "Members", MEMBERS, "home_city"],
    ["a flag that half the rows have", "Members", MEMBERS, "female"],
    [
      "a date if the request names another",
      "Lessons booked in 2024",
      `${LESSONS} WHERE booked_on >= '2024-01-01'`,
      "held_on",
    ],
  ])("do not concern %s", (_, request, parent, text) => {
    expect(listPrograms(request, parent).join()).not.toContain(text);
  });

  it("are dropped once a team has rejected them", () => {
    const rejectionCounts = { "filter members.scheme: members . scheme <> 'founder'": 1 };
    const programs = listPrograms("Members", MEMBERS, { rejectionCounts }).join();
    expect(programs).not.toContain("founder");
    expect(programs).toContain("lapsed_on");
  });

  it("need no private value", async () => {
    for (const source of [await loadDefinition(GYM_SQL, []), unshareColumns(dialect, definition, "all")]) {
      expect(JSON.stringify(source)).not.toContain("founder");
      expect(listPrograms("Members", MEMBERS, { source })).toContain(`${MEMBERS} WHERE lapsed_on IS NULL`);
    }
  });
});
