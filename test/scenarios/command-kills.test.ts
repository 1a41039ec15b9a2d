import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Session } from "../../src/application/access/session.js";
import { addSource, refreshSource } from "../../src/application/sources/updates.js";
import type { Engine } from "../../src/engine/api.js";
import { openEngine } from "../../src/engine/engine.js";
import { getPackagePath } from "../../src/package-files.js";
import { Random } from "../../src/random.js";
import { STORE_FILE } from "../../src/store/home-files.js";
import { MIGRATIONS } from "../../src/store/migrate.js";
import { CliRunner } from "../helpers/cli.js";
import { buildInserts } from "../sql/assumptions/fixtures.js";
import { readHomeContents } from "../store/home-contents.js";
import { createCrashEnv, KILL_COUNT } from "./crash-settings.js";

const timeout = KILL_COUNT * 15_000;
const SCRIPT =
  "CREATE TABLE accounts (id INTEGER PRIMARY KEY, owner TEXT, is_internal INTEGER NOT NULL, seats INTEGER NOT NULL);" +
  buildInserts("accounts", 30, (n) => [n, n <= 10 ? "Ann" : "Bo", Number(n % 5 === 0), n]);
const FILTER = "SELECT * FROM accounts WHERE is_internal = 0";
const NOT_ANN = "SELECT count(*) FROM accounts WHERE owner <> 'Ann'";
const [ALL_SEATS, EXTERNAL_SEATS] = ["", " WHERE is_internal = 0"].map(
  (filter) => `SELECT sum(seats) FROM accounts${filter}`,
);

function createCli() {
  const cli = new CliRunner();
  onTestFinished(() => cli.removeDirectory());
  return cli;
}

async function withEngine<Result>(home: string, callback: (engine: Engine) => Result) {
  const engine = openEngine({ home, onError: (error) => expect.soft(error).toBeUndefined() });
  try {
    return await callback(engine);
  } finally {
    await engine.close();
  }
}

/** Answers the questions about `utterance` as an expert who intends `program`. */
async function answerQuestions(engine: Engine, utterance: string, program: string) {
  const getOffer = () => engine.next("ann", { expert: true, utterance });
  for (let offer = await getOffer(); offer; offer = await getOffer()) {
    const [[{ options }]] = await engine.sources.domain("shop").judge([offer.question], [program]);
    engine.answer({ person: "ann", question: offer.question.id, choice: options[0] ?? "none", expert: true });
  }
}

/** Finishes the pending work, as the bot does when it starts, and returns what an owner can see. */
async function readState(engine: Engine) {
  await engine.drain();
  expect(engine.store.database.pragma("integrity_check", { simple: true })).toBe("ok");
  return {
    requests: engine.list().map(({ id, status, program }) => [id, status, status === "verified" && program]),
    knowledge: engine.knowledge.list().map(({ status, text, supports }) => [status, text, supports.length]),
  };
}

describe("SIGKILL", () => {
  const template = new CliRunner();
  const refresh = (engine: Engine) => refreshSource(new Session(engine, { role: "operator", person: "olga" }), "shop");
  const candidates = [{ program: ALL_SEATS, weight: 3 }, { program: EXTERNAL_SEATS }];
  const seatsRequest = { id: "seats", source: "shop", text: "Total seats", candidates };

  beforeAll(() =>
    withEngine(template.home, async (engine) => {
      const session = new Session(engine, { role: "operator", person: "olga" });
      await addSource(session, "shop", template.writeFile("shop.sql", SCRIPT), {});
      engine.submit([
        {
          id: "others",
          source: "shop",
          text: "The count for other owners than Ann",
          candidates: [{ program: NOT_ANN }],
        },
      ]);
      await answerQuestions(engine, "others", NOT_ANN);
      expect(engine.utterance("others").status).toBe("verified");
    }),
  );
  afterAll(() => template.removeDirectory());

  function copyTemplate() {
    const cli = createCli();
    cpSync(template.home, cli.home, { recursive: true });
    template.writeFile("shop.sql", SCRIPT);
    return cli;
  }

  /** The first kill comes at a fixed write, and the others at seeded ones. A run that ends before its kill does not count. */
  function createKillPlan(sqlPattern: string, firstWriteCount: number) {
    const random = new Random(1);
    let [killCount, maxWriteCount] = [0, 200];
    return {
      isDone: () => killCount >= KILL_COUNT / 20,
      nextEnv: () =>
        killCount === 0
          ? createCrashEnv(sqlPattern, firstWriteCount)
          : createCrashEnv("BEGIN IMMEDIATE", random.nextInt(maxWriteCount)),
      record(exitCode: number | null) {
        if (exitCode === null) killCount++;
        else maxWriteCount = Math.ceil(maxWriteCount * 0.7);
        expect(killCount).toBeGreaterThan(0);
      },
    };
  }

  test.for([
    {
      name: "knowledge add",
      args: ["knowledge", "add", "shop", FILTER],
      run: (engine: Engine) => engine.knowledge.addRule("shop", FILTER),
    },
    {
      name: "a refresh that adds a rule",
      args: ["source", "refresh", "shop"],
      prepare: ({ home }: CliRunner) => writeFileSync(join(home, "sources", "shop.yaml"), `filters: [${FILTER}]`),
      run: refresh,
    },
    {
      name: "a refresh that finds an assumption false",
      args: ["source", "refresh", "shop"],
      prepare: () => template.writeFile("shop.sql", `${SCRIPT}INSERT INTO accounts VALUES (99, NULL, 0, 1);`),
      run: refresh,
    },
  ])("during $name leaves all of its effects or none", { timeout }, async ({ args, prepare, run }) => {
    const reference = copyTemplate();
    const before = await withEngine(reference.home, readState);
    prepare?.(reference);
    const after = await withEngine(reference.home, (engine) => run(engine).then(() => readState(engine)));
    expect(after.requests).not.toEqual(before.requests);

    // Two writes after it, the change has committed.
    for (const plan = createKillPlan("INSERT INTO source_checks", 2); !plan.isDone();) {
      const cli = copyTemplate();
      prepare?.(cli);
      const env = plan.nextEnv();
      const { code } = await cli.run(args, { env });
      plan.record(code);
      await withEngine(cli.home, async (engine) => {
        const state = await readState(engine);
        const isCommitted = code !== null || env.CRASH_SQL_PATTERN.includes("source_checks");
        if (isCommitted || !isDeepStrictEqual(state, before)) expect(state, env.CRASH_AFTER_WRITES).toEqual(after);
        await run(engine);
        expect(await readState(engine)).toEqual(after);
      });
    }
  });

  test("while a request is checked, verified and learned from loses no answer and counts none twice", {
    timeout,
  }, async () => {
    const copyWithRequest = async () => {
      const cli = copyTemplate();
      await withEngine(cli.home, (engine) => engine.submit([seatsRequest]));
      return cli;
    };
    const finish = async (engine: Engine) => {
      await answerQuestions(engine, "seats", EXTERNAL_SEATS);
      return readState(engine);
    };
    const expected = await withEngine((await copyWithRequest()).home, finish);
    expect(expected.knowledge).toContainEqual([expect.any(String), expect.stringContaining("is_internal"), 1]);

    for (const plan = createKillPlan("INTO convention_evidence", 0); !plan.isDone();) {
      const cli = await copyWithRequest();
      const label = cli.startLabelSession(["--expert"], plan.nextEnv());
      await withEngine(cli.home, async (engine) => {
        const acknowledged: string[] = [];
        const send = (request: object) => label.send({ ...request, person: "ann" }).catch(() => ({}));
        for (let { question } = await send({ op: "next" }); question; { question } = await send({ op: "next" })) {
          const [[{ options }]] = await engine.sources
            .domain("shop")
            .judge([engine.question(question.id)], [EXTERNAL_SEATS]);
          if ((await send({ op: "answer", question: question.id, choice: options[0] ?? "none" })).ok)
            acknowledged.push(question.id);
        }
        plan.record(await label.end());
        for (const id of acknowledged) expect(engine.question(id).answers).toHaveLength(1);
        expect(await finish(engine)).toEqual(expected);
      });
    }
  });
});

test("SIGKILL during the migration of a new or a released home loses none of it", { timeout }, async () => {
  const random = new Random(3);
  const createHome = (format: number) => {
    const cli = createCli();
    if (format === 0) return cli;
    mkdirSync(cli.home);
    writeFileSync(
      join(cli.home, STORE_FILE),
      gunzipSync(readFileSync(getPackagePath("test/store/homes", `${format}.db.gz`))),
    );
    return cli;
  };

  for (let round = 0; round < KILL_COUNT / 5; round++) {
    const format = 3 - (round % 4);
    const cli = createHome(format);
    const readContents = (engine: Engine) => [
      engine.store.all("SELECT sql FROM sqlite_schema ORDER BY name"),
      format > 0 && readHomeContents(engine),
    ];
    // Each migration has at least three writes: BEGIN, its statements and COMMIT.
    const env = createCrashEnv("BEGIN IMMEDIATE", random.nextInt(3 * (MIGRATIONS.length - format)));
    expect(
      (await cli.run(["import", "-"], { env, input: '{"question": "Digits", "source": "regex"}' })).code,
    ).toBeNull();
    expect(await withEngine(cli.home, readContents)).toEqual(await withEngine(createHome(format).home, readContents));
  }
});
