import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { getNextRunTime } from "../../src/application/threads/recurrence.js";
import { formatRecurrence, parseRecurrence } from "../../src/conversation/schedules/recurrence-words.js";
import { readSource } from "../../src/index.js";
import { ConversationHarness, DAY_MS, getCardText } from "./conversation-harness.js";

const WEEK_MS = 7 * DAY_MS;
const TOTAL_SQL = "SELECT sum(amount) FROM payments WHERE state = 'paid'";

/** The clock starts on Monday 5 January 2026, at 09:00 UTC. */
async function openScheduledHarness() {
  const harness = await ConversationHarness.open();
  const path = join(harness.home, "pay.sqlite");
  const executeSql = (sql: string) => new Database(path).exec(sql).close();
  executeSql(`CREATE TABLE payments (id INTEGER PRIMARY KEY, state TEXT NOT NULL, amount INTEGER NOT NULL);
    INSERT INTO payments (state, amount) VALUES ${Array(20).fill("('paid', 10), ('failed', 5)")}`);
  const { engine } = harness;
  await engine.sources.put(await readSource(engine.sandbox, "pay", path, { share: "all", answersInChat: true }));
  engine.submit([{ id: "total", source: "pay", text: "Total paid?", candidates: [{ program: TOTAL_SQL }] }]);
  await harness.runCommand("ann", "ask pay: Total paid?");
  expect((await harness.runCommand("ann", "schedule total every Monday")).text).toContain("Only a verified request");
  expect(await harness.answerUntilSettled("total", ["eve"], { eve: TOTAL_SQL })).toBe("verified");
  await harness.sendReply("ann", harness.port.messages[0], "u1", "every Monday at 8am UTC");
  expect(getCardText(harness.port.messages.at(-1).card)).toContain("Monday, 12 January 2026");
  const listRuns = () =>
    harness.port.messages.map(({ card }) => getCardText(card)).filter((text) => text.includes("Scheduled for"));
  return { harness, executeSql, listRuns };
}

test.each([
  ["every Monday UTC", "every Monday at 09:00 (UTC)"],
  ["Every thu and Monday at 5:30pm in america/new_york.", "every Monday and Thursday at 17:30 (America/New_York)"],
  ["every weekday morning at 12am UTC", "every weekday at 00:00 (UTC)"],
  ["daily at 7 Europe/Berlin", "every day at 07:00 (Europe/Berlin)"],
  ["every month on the 2nd UTC", "on day 2 of every month at 09:00 (UTC)"],
])("%j means %s", (words, expected) => {
  expect(formatRecurrence(parseRecurrence(words))).toBe(expected);
});

test.each([
  ["every other Monday", "did not understand"],
  ["every Monday at 25", "did not understand"],
  ["every Monday at 9 PST", "did not understand"],
  ["every month on the 31st", "day 31"],
  ["every day Mars/Olympus", '"Mars/Olympus"'],
])("%j is refused", (words, message) => {
  expect(() => parseRecurrence(words)).toThrow(message);
});

test.each(["2026-03-27", "2026-10-23"])(
  "a time that daylight saving skips or repeats runs once a day after %s",
  (start) => {
    const recurrence = parseRecurrence("every day at 2:30 Europe/Berlin");
    let time = Date.parse(`${start}T12:00Z`);
    for (let offset = 1; offset <= 4; offset++) {
      time = getNextRunTime(recurrence, time);
      const date = Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(recurrence.timeZone).toPlainDate();
      expect(`${date}`).toBe(`${Temporal.PlainDate.from(start).add({ days: offset })}`);
    }
  },
);

test("each run shows that day's data, one run stands for an outage, and a schedule can be canceled", async () => {
  const { harness, executeSql, listRuns } = await openScheduledHarness();
  await harness.runCommand("ann", "schedule total every Monday at 8 UTC");
  await harness.advanceClock(WEEK_MS);
  executeSql("INSERT INTO payments (state, amount) VALUES ('paid', 44)");
  await harness.restart();
  await harness.advanceClock(3 * WEEK_MS);
  expect(listRuns()).toEqual([
    expect.stringMatching(/^.*\b200\n[\s\S]*Scheduled for Monday, 12 January 2026\.$/),
    expect.stringMatching(/^.*\b244\n[\s\S]*Monday, 2 February 2026\. It also stands for 2 earlier runs/),
  ]);

  expect((await harness.runCommand("bob", "schedules", { channel: "sales" })).text).toContain("Nothing is scheduled");
  const list = await harness.runCommand("bob", "schedules");
  expect(list.text).toMatch(
    /1\. “Total paid\?” every Monday at 08:00 \(UTC\), by ann\. Next: Monday, 9 February 2026\.$/,
  );
  expect((await harness.clickButton("bob", list, "Cancel 1")).text).toContain("Only the person who made");
  await harness.clickButton("olga", list, "Cancel 1");
  await harness.advanceClock(WEEK_MS);
  expect(listRuns()).toHaveLength(2);
});

test("a run whose assumption has become false posts no number, and reopens the request", async () => {
  const { harness, executeSql, listRuns } = await openScheduledHarness();
  executeSql("UPDATE payments SET state = 'settled' WHERE state = 'paid'");
  await harness.advanceClock(WEEK_MS);
  expect(harness.engine.utterance("total").status).not.toBe("verified");
  expect(listRuns()).toEqual([expect.stringMatching(/This scheduled run has no result[\s\S]*(paid|settled)'/)]);
});

test("a schedule moves fixed dates to the current period, or says why it cannot", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("APEL_TODAY", "2026-01-05");
  const harness = await ConversationHarness.open();
  const { engine } = harness;
  const path = join(harness.home, "fees.sqlite");
  new Database(path)
    .exec(`CREATE TABLE fees (id INTEGER PRIMARY KEY, paid_on DATE NOT NULL, amount INTEGER NOT NULL);
      INSERT INTO fees VALUES (1, '2025-12-10', 111), (2, '2026-01-03', 222)`)
    .close();
  await engine.sources.put(await readSource(engine.sandbox, "fees", path, { share: "all", answersInChat: true }));
  const program = "SELECT sum(amount) FROM fees WHERE paid_on BETWEEN '2025-12-01' AND '2025-12-31'";
  for (const [id, text] of Object.entries({ english: "Fees last month", german: "Gebühren im Vormonat" })) {
    engine.submit([{ id, source: "fees", text, candidates: [{ program }] }]);
    await engine.review.approve(id, "olga", program);
    await harness.runCommand("ann", `schedule ${id} every month on the 2nd UTC`);
  }
  vi.stubEnv("APEL_TODAY", "2026-02-02");
  await harness.advanceClock(4 * WEEK_MS + 1);
  const posts = harness.port.messages.map(({ card }) => getCardText(card));
  expect(posts).toHaveLength(2);
  expect(posts).toContainEqual(expect.stringMatching(/\b222\n[\s\S]*“Fees last month”/));
  expect(posts).toContainEqual(expect.stringMatching(/Vormonat\n+.*has no result[\s\S]*fixed dates, as of 2026-01-05/));
});
