import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isRefusedProgram } from "../../src/domains/domain.js";
import type { SqlDefinition } from "../../src/domains/sql/catalog/definition.js";
import { detectSourceOrigin } from "../../src/domains/sql/catalog/origin.js";
import { DEFAULT_SOURCE_SETTINGS } from "../../src/domains/sql/catalog/settings.js";
import { readCsvTable } from "../../src/domains/sql/csv/csv-table.js";
import { readDefinition } from "../../src/domains/sql/definition-reader.js";
import { DIALECT_NAMES, loadDialect } from "../../src/domains/sql/dialect-registry.js";
import { splitMysqlScript } from "../../src/domains/sql/dialects/mysql/dump/splitter.js";
import { splitDump } from "../../src/domains/sql/dialects/postgres/dump/splitter.js";
import { open } from "../../src/domains/sql/open.js";
import { findProgramSpans } from "../../src/proposer/extraction/program-spans.js";
import { parseInterpretation } from "../../src/proposer/interpretation.js";
import type { SimulationTaskSet } from "../../src/simulation/tasks.js";
import { CSV_FILES, POSTGRES_DUMP, QUERIES_BY_DIALECT, SCRIPTS_BY_DIALECT } from "./corpus.js";

export interface FuzzTarget {
  /** Its first word names a group of targets, which share their running time. */
  name: string;
  /** Valid inputs, which are mutated. */
  corpus: string[];
  /** May throw a `UserError` only. */
  run(input: string): unknown;
}

/** More would make a dialect's own syntax rare among the inputs. */
const MAX_TASK_QUERIES = 8;

/** Returns one target for each parser, and one for each source that runs every pass over the queries that it admits. */
export async function createFuzzTargets({ tasks, sources }: SimulationTaskSet): Promise<FuzzTarget[]> {
  const listQueries = (source?: string): string[] =>
    tasks
      .filter((task) => !source || task.source === source)
      .flatMap(({ gold, candidates }) => [gold, ...candidates.map(({ program }) => program)]);
  const targets: FuzzTarget[] = [
    { name: "csv", corpus: CSV_FILES, run: readCsvText },
    { name: "dump postgres splitter", corpus: [POSTGRES_DUMP], run: (input) => [...splitDump(input.split("\n"))] },
    {
      name: "dump mysql splitter",
      corpus: [SCRIPTS_BY_DIALECT.mysql],
      run: (input) => [...splitMysqlScript(input.split(/(?<=\n)/))],
    },
    {
      name: "reply",
      corpus: listQueries().flatMap((sql) => [
        `<think>Try ${sql}</think>\nHere it is:\n\`\`\`sql\n${sql};\n\`\`\`\nOr use \`${sql}\`.`,
        JSON.stringify({ sql, kind: "choice", option: "A" }),
      ]),
      run: (text) => [
        findProgramSpans({ text, truncated: false }, ["SELECT", "WITH"]),
        parseInterpretation(text, ["A"]),
      ],
    },
  ];
  for (const name of DIALECT_NAMES) {
    const { syntax } = await loadDialect(name);
    targets.push({
      name: `syntax ${name}`,
      corpus: [...(QUERIES_BY_DIALECT[name] ?? []), ...listQueries().slice(0, MAX_TASK_QUERIES)],
      run: (sql) => syntax.parseQuery(syntax.normalizeSql(sql)),
    });
  }
  for (const [name, script] of Object.entries(SCRIPTS_BY_DIALECT)) {
    const domain = await open(await readScriptText(script, name));
    targets.push(
      { name: `dump ${name}`, corpus: [script], run: (input) => readScriptText(input, name) },
      { name: `syntax ${name} translation`, corpus: QUERIES_BY_DIALECT[name] ?? [], run: (sql) => domain.admit([sql]) },
    );
  }
  for (const { name, definition } of sources) {
    const domain = await open(definition as SqlDefinition);
    const run = async (sql: string): Promise<void> => {
      const [admitted] = await domain.admit([sql]);
      if (!admitted || isRefusedProgram(admitted)) return;
      const parents = [{ ...admitted, weight: 1, group: 0 }];
      const variants = [
        ...(await domain.vary([admitted.program], "near")),
        ...(await domain.compose({ parents, proposals: parents, request: "", notes: [], reach: "wide" })),
      ].flat();
      await domain.merge([admitted, ...variants.slice(0, 3)].map(({ program }) => program));
      await domain.inspect(admitted.program, []);
      await domain.listAssumptions([admitted.program]);
    };
    targets.push({ name: `passes ${name}`, corpus: listQueries(name), run });
  }
  return targets;
}

function readCsvText(text: string): Promise<unknown> {
  return withTemporaryFile("input.csv", text, async (path) =>
    (await readCsvTable(path, "input", {})).scanRows(() => {}),
  );
}

function readScriptText(text: string, dialectName: string): Promise<SqlDefinition> {
  return withTemporaryFile("input.sql", text, (path) =>
    readDefinition(detectSourceOrigin(path, dialectName), DEFAULT_SOURCE_SETTINGS),
  );
}

async function withTemporaryFile<Result>(
  name: string,
  text: string,
  read: (path: string) => Promise<Result>,
): Promise<Result> {
  using directory = mkdtempDisposableSync(join(tmpdir(), "apel-fuzz-"));
  const path = join(directory.path, name);
  writeFileSync(path, text);
  return await read(path);
}
