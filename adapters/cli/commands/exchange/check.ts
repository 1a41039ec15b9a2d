import { UserError } from "../../../../src/errors.js";
import { toOptionRecord } from "../../../../src/exchange/json-records.js";
import {
  type CheckedPrediction,
  checkPredictions,
  type Prediction,
  readPredictions,
} from "../../../../src/exchange/prediction-check.js";
import { parseRegressionSuite, type RegressionSuite } from "../../../../src/exchange/suite.js";
import { Sandbox } from "../../../../src/sandbox/sandbox.js";
import { decodeText } from "../../../../src/text-decoding.js";
import { collapseWhitespace, indentText, printParagraphs } from "../../display.js";
import { formatFailedExample } from "../../failed-example.js";
import { readFileOrStdin } from "../../input.js";
import { printJson, printNotice } from "../../output.js";

interface CheckCommandOptions {
  id?: string;
  program?: string;
  suite?: string;
  json?: boolean;
}

export async function runCheckCommand(file: string | undefined, options: CheckCommandOptions): Promise<void> {
  const predictions = await loadPredictions(file, options);
  const suite =
    options.suite === undefined ? await buildSuiteFromHome(predictions) : await readSuiteFile(options.suite);
  const verdictCounts = { passed: 0, failed: 0, unchecked: 0 };
  const checkedIds = new Set<string | undefined>();
  let unjudgedCount = 0;
  const sandbox = new Sandbox();
  try {
    for await (const result of checkPredictions(sandbox, suite, predictions)) {
      verdictCounts[result.verdict]++;
      if (result.examples > 0) checkedIds.add(result.id);
      if (result.verdict === "unchecked" && result.examples > 0) unjudgedCount++;
      if (options.json) await printJson(toPredictionResultRecord(result));
      else if (result.verdict === "failed") await printFailedPrediction(result);
    }
  } finally {
    await sandbox.close();
  }
  if (checkedIds.size === 0) {
    throw new UserError("Nothing was checked: no id or question here belongs to a request with answered examples.");
  }
  printNotice(
    `Passed: ${verdictCounts.passed}. Failed: ${verdictCounts.failed}. Without answered examples: ${verdictCounts.unchecked - unjudgedCount}.`,
  );
  if (unjudgedCount > 0)
    printNotice(`Not judged, because every answered example hid something that the program reads: ${unjudgedCount}.`);
  const missingCount = suite.cases.length - checkedIds.size;
  if (file !== undefined && missingCount > 0)
    printNotice(`Requests in the suite that have no prediction: ${missingCount}.`);
  if (verdictCounts.failed > 0) process.exitCode = 1;
}

async function loadPredictions(file: string | undefined, { id, program }: CheckCommandOptions): Promise<Prediction[]> {
  if (file === undefined && id !== undefined && program !== undefined) return [{ id, program }];
  if (file === undefined || (id ?? program) !== undefined) {
    throw new UserError("Give either a file of predictions, or both --id and --program.");
  }
  const { bytes, fileName } = await readFileOrStdin(file);
  return readPredictions(bytes, fileName);
}

async function readSuiteFile(path: string): Promise<RegressionSuite> {
  const { bytes, fileName } = await readFileOrStdin(path);
  return parseRegressionSuite(decodeText(bytes, fileName), fileName);
}

async function buildSuiteFromHome(predictions: Prediction[]): Promise<RegressionSuite> {
  const { withExistingHome } = await import("../../application.js");
  const { buildSuiteForPredictions } = await import("../../../../src/application/exchange/export.js");
  return withExistingHome((session) => buildSuiteForPredictions(session, predictions));
}

function toPredictionResultRecord({ failures, ...result }: CheckedPrediction): object {
  return {
    ...result,
    failures: failures.map(({ example, options, agreed, given }) => ({
      ...example,
      options: options.map(toOptionRecord),
      agreed,
      given,
    })),
  };
}

function printFailedPrediction({ id, question = "", program, error, failures }: CheckedPrediction): Promise<void> {
  return printParagraphs(
    `FAILED ${id}: ${collapseWhitespace(question)}`,
    indentText(program),
    error && indentText(`It does not run: ${error}`),
    ...failures.map((failure) => formatFailedExample(failure, failure.agreed, failure.given)),
    " ",
  );
}
