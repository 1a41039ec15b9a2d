import Database from "better-sqlite3";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { structuredNotation } from "../../src/domains/regex/notations/structured.js";
import { findProgramSpans } from "../../src/proposer/extraction/program-spans.js";
import { parseInterpretation } from "../../src/proposer/interpretation.js";
import { tallyProgramsInReplies } from "../../src/proposer/reply-tally.js";

const database = new Database(":memory:").exec("CREATE TABLE t (a, b, `c d`, net_total)");
const promptContext = { template: "sql", language: "SQLite", context: "", openers: ["SELECT", "WITH"] };

/** Admits what SQLite compiles, without normalizing it, so that tests compare the extracted text itself. */
async function admitPrograms(programs: string[]) {
  return programs.map((program) => {
    try {
      database.prepare(program);
      return { program };
    } catch (error) {
      return { refusal: String(error) };
    }
  });
}

async function extractPrograms(text: string, truncated = false) {
  const { proposals } = await tallyProgramsInReplies([{ text, truncated, declined: false }], {
    brief: promptContext,
    admit: admitPrograms,
  });
  return proposals.map(({ program }) => program);
}

const SIMPLE_QUERY = "SELECT a FROM t";
const FILTERED_QUERY = "SELECT b FROM t WHERE a > 1";
const CTE_QUERY = "WITH x AS (\n  SELECT a FROM t\n)\n\nSELECT * FROM x";
const toCodeFence = (program: string, label = "sql") => `\`\`\`${label}\n${program}\n\`\`\``;

describe("SQL in a reply", () => {
  test.each([
    ["bare", `${SIMPLE_QUERY};`, [SIMPLE_QUERY]],
    ["a CTE with a blank line", toCodeFence(CTE_QUERY), [CTE_QUERY]],
    [
      "two fences",
      `First:\n${toCodeFence(SIMPLE_QUERY)}\nOr, with a filter:\n${toCodeFence(FILTERED_QUERY, "")}`,
      [SIMPLE_QUERY, FILTERED_QUERY],
    ],
    [
      "two statements in one fence",
      toCodeFence(`-- Option 1: select all\n${SIMPLE_QUERY};\n-- Option 2\n${FILTERED_QUERY};`),
      [SIMPLE_QUERY, FILTERED_QUERY],
    ],
    ["a fence on one line", `\`\`\`sql ${SIMPLE_QUERY}\`\`\``, [SIMPLE_QUERY]],
    ["a fence that is never closed", `\`\`\`sql\n${SIMPLE_QUERY}`, [SIMPLE_QUERY]],
    ["backticks in a string", `${SIMPLE_QUERY} WHERE b = 'x \`\`\` y'`, [`${SIMPLE_QUERY} WHERE b = 'x \`\`\` y'`]],
    [
      "a fence that closes after a string",
      `\`\`\`sql ${SIMPLE_QUERY} WHERE b = 'x '\`\`\` It's done`,
      [`${SIMPLE_QUERY} WHERE b = 'x '`],
    ],
    ["a stray label", `sql\n${SIMPLE_QUERY}`, [SIMPLE_QUERY]],
    ["a label with a colon", `**SQL:** ${SIMPLE_QUERY}`, [SIMPLE_QUERY]],
    [
      "a fence of sample output",
      `${toCodeFence(SIMPLE_QUERY)}\nIt gives:\n${toCodeFence("a\n-\n1", "")}`,
      [SIMPLE_QUERY],
    ],
    [
      "prose around it",
      `With this table, it's easy to select them:\n\n${FILTERED_QUERY}\n\nThis query filters the rows.`,
      [FILTERED_QUERY],
    ],
    ["the end of a sentence", `The answer is ${SIMPLE_QUERY}.`, [SIMPLE_QUERY]],
    ["inline code", `You could use \`${SIMPLE_QUERY}\` for that.`, [SIMPLE_QUERY]],
    ["tags", `<sql>${SIMPLE_QUERY}</sql>`, [SIMPLE_QUERY]],
    ["JSON", toCodeFence(JSON.stringify({ sql: CTE_QUERY, why: "It works." }), "json"), [CTE_QUERY]],
    [
      "reasoning",
      `<think>Perhaps ${toCodeFence(FILTERED_QUERY)}</think>\n${toCodeFence(SIMPLE_QUERY)}`,
      [SIMPLE_QUERY],
    ],
    ["reasoning with no opening tag", `Perhaps\n${FILTERED_QUERY};\n</think>${SIMPLE_QUERY}`, [SIMPLE_QUERY]],
    ["reasoning that never ends", `<think>Perhaps ${toCodeFence(FILTERED_QUERY)}`, []],
    [
      "a semicolon in a string",
      `${SIMPLE_QUERY} WHERE b = 'x;\nIt is so.' AND \`c d\` = 1; -- done`,
      [`${SIMPLE_QUERY} WHERE b = 'x;\nIt is so.' AND \`c d\` = 1`],
    ],
    ["a union whose first half is broken", toCodeFence(`SELECT nope FROM t\nUNION\n${SIMPLE_QUERY}`), []],
    ["a broken filter", toCodeFence(`${SIMPLE_QUERY}\n\nWHERE nope = 1`), []],
    ["Windows line ends", `Here it is:\r\n${SIMPLE_QUERY}\r\nThat is all.\r\n`, [SIMPLE_QUERY]],
    ["a refusal", "I'm sorry, I can't help with that.", []],
  ])("%s", async (_, reply, programs) => {
    expect(await extractPrograms(reply)).toEqual(programs);
  });

  describe.each([
    "SELECT count(*) FROM t WHERE net_total > 5",
    "select a from t where b = 'in_stock'",
    'SELECT "a", net_total\nFROM "t"\nWHERE b IN (SELECT \'x\') AND "net_total" < 2',
    CTE_QUERY,
  ])("%j is extracted unchanged", (program) => {
    const markdown = program.replace(/[_*]/g, "\\$&");
    test.each([
      ["in double quotes", `"${program}"`],
      ["in double quotes with a semicolon", `"${program};"`],
      ["in single quotes", `'${program}'`],
      ["in curly quotes", `The query is “${program}”.`],
      ["in triple quotes", `"""\n${program}\n"""`],
      ["in triple quotes on one line", `query = """${program}"""`],
      ["in quotes with inner quotes doubled", `'${program.replaceAll("'", "''")}'`],
      ["in quotes inside a fence", toCodeFence(`"${program}"`)],
      ["in quotes inside a sentence", `Run "${program}" to get the "total".`],
      ["in bold", `**${program}**`],
      ["as a JSON string", JSON.stringify(program)],
      ["as a JSON string after a label", `SQLQuery: ${JSON.stringify(program)}\nSQLResult: [(3,)]`],
      ["in nested JSON", JSON.stringify([{ name: "run", arguments: { sql: program } }])],
      ["in a fence inside JSON", JSON.stringify({ text: toCodeFence(program) })],
      ["in a Python dict", `{'sql': ${JSON.stringify(program)}, 'rows': 3}`],
      ["before result labels", `SQLQuery: ${program}\nSQLResult: [(3,)]\nAnswer: With 3 rows.`],
      ["before a label on the same line", `SQLQuery: ${program} SQLResult: 3`],
      ["before a label of two words", `SQL Query: ${program}\n\nFINAL ANSWER: 3`],
      ["before a lowercase label", `${program}\nsql_result:\n3`],
      ["before a label in Chinese", `${program}\n结果：3`],
      ["before a fenced result", `SQLQuery: ${program}\nSQLResult:\n${toCodeFence("3", "")}`],
      ["before an invented request", `${program}\n\nQuestion: And all?\nSQLQuery: ${SIMPLE_QUERY}`],
      ["before an unfinished sentence", `${program}\n\nThis gives the rows you asked for`],
      ["before a special token", `${program}<|im_end|>`],
      ["in SQLCoder's tags", `[SQL]${program}[/SQL]`],
      ["with Markdown escapes", markdown],
      ["with Markdown escapes in a fence", toCodeFence(markdown)],
      ["with Markdown escapes in quotes, before a label", `"${markdown}"\nSQLResult: 3`],
      ["with escaped line breaks", `${program}\nSQLResult: 3`.replaceAll("\n", "\\n")],
      ["in a fence of tildes", `~~~sql\n${program}\n~~~`],
      ["in a block quote", `Try this:\n\n${program.replace(/^/gm, "> ")}\n\nIt counts them.`],
      ["with no-break spaces", program.replace(" ", "\u00a0")],
      ["with typographic quotes", program.replace(/'([^']*)'/g, "‘$1’")],
      ["with HTML entities", program.replace(">", "&gt;").replace("<", "&lt;")],
    ])("%s", async (_, reply) => {
      expect(await extractPrograms(reply)).toEqual([program]);
    });
  });

  test.each([
    "(SELECT a FROM t) UNION (SELECT b FROM t)",
    "SELECT a FROM t WHERE b LIKE 'x\\_%'",
    "SELECT a FROM t WHERE b ~ 'x\\*' AND a = '&gt;\\n'",
    "SELECT net_total FROM t WHERE b = 'C:\\_x'",
    "SELECT total: sum(a),\n  pair: {x: 1, y: [a[1: 2]]}\nFROM t",
    "SELECT a::text, payload:name\nFROM t\nWHERE b = 'Answer: yes'",
    "Select a\nFrom t join u using (a)\nWhere b is not null and a",
    "SELECT a FROM t GROUP BY a WITH ROLLUP",
  ])("%s is passed to the domain as one program", (program) => {
    const spans = findProgramSpans({ text: `Try this:\n${program};`, truncated: false }, promptContext.openers);
    expect(spans.map(({ text }) => text)).toEqual([program]);
  });

  test("a LIKE escape is kept in a statement with Markdown escapes", async () => {
    const program = "SELECT a FROM t WHERE b LIKE 'x\\_%' ESCAPE '\\'";
    expect(await extractPrograms(program.replace("a", "net\\_total"))).toEqual([program.replace("a", "net_total")]);
  });

  test("a truncated program is dropped even though it would run", async () => {
    expect(await extractPrograms(SIMPLE_QUERY, true)).toEqual([]);
    expect(await extractPrograms(`${toCodeFence(FILTERED_QUERY)}\nOr:\n\`\`\`sql\n${SIMPLE_QUERY}`, true)).toEqual([
      FILTERED_QUERY,
    ]);
  });

  test("a reply's weight is divided among its programs", async () => {
    const replies = [toCodeFence(SIMPLE_QUERY), `${toCodeFence(SIMPLE_QUERY)}${toCodeFence(FILTERED_QUERY)}`].map(
      (text) => ({ text, truncated: false, declined: false }),
    );
    expect((await tallyProgramsInReplies(replies, { brief: promptContext, admit: admitPrograms })).proposals).toEqual([
      { program: SIMPLE_QUERY, weight: 1.5 },
      { program: FILTERED_QUERY, weight: 0.5 },
    ]);
  });

  test("a fenced program is extracted intact, regardless of its string literals and the surrounding text", async () => {
    const noise = fc.string({ unit: fc.constantFrom(..."ab ;.:'\"\n-(", "SELECT ", "It is so.") });
    const property = fc.asyncProperty(noise, noise, noise, async (before, literal, after) => {
      const program = `${SIMPLE_QUERY}\nWHERE b = '${literal.replaceAll("'", "''")}'`;
      expect(await extractPrograms(`${before}</think>${before}\n${toCodeFence(program)}\n${after}`)).toEqual([program]);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

test.each([
  [`${toCodeFence("AB123", "text")}\n${toCodeFence("[A-Z]{2};'\\d+ ", "regex")}`, ["[A-Z]{2};'\\d+ "]],
  [toCodeFence("abc", ""), ["abc"]],
  ["```abc\n```", ["abc"]],
  ["The pattern is `a|b`, which matches `a`.", ["a|b"]],
  ["<think>hm</think>\n\\d{3} \\d{4}", ["\\d{3} \\d{4}"]],
  ["Sorry, I cannot.", []],
  ["no pattern can do that", []],
])("the pattern in %j", (text, patterns) => {
  expect(findProgramSpans({ text, truncated: false }, []).map((span) => span.text)).toEqual(patterns);
});

test.each([
  [toCodeFence("concat(<;>,or(<)>,<'>))", ""), ["concat(<;>,or(<)>,<'>))"]],
  ["Use repeat(<num>,2) (two digits), or else star(<->).", ["repeat(<num>,2)", "star(<->)"]],
  ['"not(contain(<_>))"', ["not(contain(<_>))"]],
  ["concat(star(<a>),<b>", ["concat(star(<a>),<b>"]],
  [toCodeFence("<num>", "text"), ["<num>"]],
  ["Sorry, I cannot.", []],
])("the StructuredRegex pattern in %j", (text, patterns) => {
  const spans = findProgramSpans({ text, truncated: false }, structuredNotation.promptContext.openers);
  expect(spans.map((span) => span.text)).toEqual(patterns);
});

describe("an interpretation", () => {
  const keys = ["A", "B", "none"];

  test("is found among reasoning and prose, and contradictions cancel", () => {
    const reply = `{"supports": ["A"]}</think>Sure: ${toCodeFence('{"supports": ["option b", "none", "Z"], "opposes": "None"}', "json")}`;
    expect(parseInterpretation(reply, keys)).toEqual({ supports: ["B"], opposes: [] });
    expect(parseInterpretation('I agree. {"status": "verified"}', keys)).toBeUndefined();
  });

  test("contains only the question's keys, each in at most one list", async () => {
    const list = fc.array(fc.oneof(fc.constantFrom(...keys), fc.string()));
    const property = fc.property(fc.record({ supports: list, opposes: list }), (interpretation) => {
      const { supports = [], opposes = [] } = parseInterpretation(JSON.stringify(interpretation), keys) ?? {};
      const returnedKeys = [...supports, ...opposes];
      expect(returnedKeys.sort()).toEqual(keys.filter((key) => returnedKeys.includes(key)));
    });
    await fc.assert(property, { seed: 1 });
  });
});

test("a typographic operator is replaced, except in a string", async () => {
  expect(await extractPrograms("SELECT a FROM t WHERE a ≥ 5 AND b ≠ '≥'")).toEqual([
    "SELECT a FROM t WHERE a >= 5 AND b <> '≥'",
  ]);
});
