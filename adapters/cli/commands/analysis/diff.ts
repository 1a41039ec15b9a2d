import { comparePrograms } from "../../../../src/application/exchange/diff.js";
import { formatGrid } from "../../../../src/conversation/scene/grid-layout.js";
import { formatScene } from "../../../../src/conversation/scene/scene-parts.js";
import type { ProgramDifference } from "../../../../src/domains/domain.js";
import { UserError } from "../../../../src/errors.js";
import { type ProgramPair, readProgramPairs } from "../../../../src/exchange/batch-diff.js";
import { decodeText } from "../../../../src/text-decoding.js";
import { withSession } from "../../application.js";
import { TERMINAL_WIDTH } from "../../display.js";
import { readFileOrStdin } from "../../input.js";
import { printJson, printLine, stripControlCodes } from "../../output.js";
import { withProgress } from "../../progress.js";

export async function runDiffCommand(
  source: string | undefined,
  a: string | undefined,
  b: string | undefined,
  { batch, json }: { batch?: string; json?: boolean },
): Promise<void> {
  if (batch !== undefined && source === undefined) return runBatchDiff(batch, json);
  if (batch !== undefined || source === undefined || a === undefined || b === undefined)
    throw new UserError(
      'Give either a source and two programs, as in: apel diff shop "SELECT ..." "SELECT ...", or --batch FILE.',
    );
  const pair = { source, a: await readProgramArgument(a), b: await readProgramArgument(b) };
  await withSession(async (session) => {
    for await (const { difference } of comparePrograms(session, [pair])) {
      if (json) await printJson(toDifferenceRecord(pair, difference));
      else if (difference.verdict === "invalid") throw new UserError(difference.error);
      else await printLine(stripControlCodes(formatProgramDifference(difference)));
      if (difference.verdict === "invalid") process.exitCode = 1;
    }
  });
}

async function runBatchDiff(path: string, json?: boolean): Promise<void> {
  const { bytes, fileName } = await readFileOrStdin(path);
  const pairs = await readProgramPairs(bytes, fileName);
  await withSession(async (session) => {
    const comparePairs = async (reportProgress?: (doneCount: number, total: number) => void): Promise<void> => {
      let doneCount = 0;
      for await (const { pair, difference } of comparePrograms(session, pairs)) {
        await (json
          ? printJson(toDifferenceRecord(pair, difference))
          : printLine(stripControlCodes(`# ${pair.id}\n${formatProgramDifference(difference)}\n`)));
        reportProgress?.(++doneCount, pairs.length);
      }
    };
    // On a terminal, the printed results already indicate progress.
    await (process.stdout.isTTY ? comparePairs() : withProgress("Comparing", comparePairs));
  });
}

/** Returns the file's text if `argument` is the path of a .sql file, and otherwise `argument` itself. */
async function readProgramArgument(argument: string): Promise<string> {
  if (!/^[^\n]+\.sql$/i.test(argument) || /^\s*(select|with)\s/i.test(argument) || argument.endsWith("\\.sql"))
    return argument;
  const { bytes, fileName } = await readFileOrStdin(argument);
  return decodeText(bytes, fileName);
}

function toDifferenceRecord({ id }: ProgramPair, difference: ProgramDifference): object {
  if (difference.verdict !== "different") return { id, ...difference };
  const [a, b] = difference.outputs;
  return { id, verdict: difference.verdict, ...difference.example, outputs: { a, b } };
}

function formatProgramDifference(difference: ProgramDifference): string {
  if (difference.verdict === "invalid") return `Invalid. ${difference.error}`;
  if (difference.verdict === "not-separated")
    return "No example was found on which they differ. That does not prove them equal.";
  const [a, b] = difference.outputs.map((output) => formatGrid(output, { width: TERMINAL_WIDTH }));
  return [
    "They differ on this example.",
    formatScene(difference.scene, { width: TERMINAL_WIDTH }),
    `a gives:\n${a}`,
    `b gives:\n${b}`,
  ].join("\n\n");
}
