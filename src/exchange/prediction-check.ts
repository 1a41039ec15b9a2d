import { getAt } from "../collections.js";
import { type Domain, isRefusedProgram } from "../domains/domain.js";
import { openDomain } from "../domains/registry.js";
import { computeFittingChoiceSet, decodeBitSet, listQuestionChoices } from "../engine/posterior/choices.js";
import { UserError } from "../errors.js";
import { findLengthError, LIMITS } from "../limits.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import { createRecordError, getRecordId, getRequestText, getTextField } from "./record-fields.js";
import { readImportFileRecords } from "./record-reader.js";
import type { AgreedExample, RegressionSuite, SuiteCase } from "./suite.js";

/** A program for a request. The request is identified by `id` or by its text, `question`. */
export interface Prediction {
  id?: string;
  source?: string;
  question?: string;
  program: string;
}

export interface CheckedPrediction extends Prediction {
  /** `unchecked` means that the request has no answered example that judges the program. */
  verdict: "passed" | "failed" | "unchecked";
  /** Why the program does not run. */
  error?: string;
  examples: number;
  /** How many of the examples hid something that the program's output depends on. Absent if none did. */
  unjudged?: number;
  /** `given` holds the options that the program fits. */
  failures: (AgreedExample & { given: string[] })[];
}

/** Reads any format that `import` reads. An empty program is kept, and counts as a failed prediction. */
export async function readPredictions(
  bytes: Uint8Array,
  fileName: string,
  field: "program" | "gold" = "program",
): Promise<Prediction[]> {
  const records = await readImportFileRecords(bytes, fileName);
  if (!records.some((record) => getTextField(record, field) !== undefined)) {
    throw new UserError(`${fileName} holds no programs. Each entry needs "${field}" or "sql", and "id" or "question".`);
  }
  return records.map((record) => {
    const identity = {
      id: getRecordId(record),
      source: getTextField(record, "source"),
      question: getRequestText(record),
    };
    if (!identity.id && !identity.question)
      throw createRecordError(record, 'there is neither an "id" nor a "question".');
    return { ...identity, program: getTextField(record, field) ?? "" };
  });
}

/**
 * Returns a function that finds a prediction's request. `question` takes precedence over `id`, which another system may
 * use for a different request.
 */
export function createRequestMatcher<Request extends Omit<SuiteCase, "examples">>(
  requests: Request[],
): (prediction: Prediction) => Request | undefined {
  const byId = new Map(requests.map((request) => [request.id, request]));
  const byQuestion = Map.groupBy(requests, (request) => request.question);
  return ({ id, source, question }) => {
    const requestWithId = id === undefined ? undefined : byId.get(id);
    if (question === undefined || requestWithId?.question === question) return requestWithId;
    const matches =
      byQuestion.get(question)?.filter((request) => source === undefined || request.source === source) ?? [];
    return matches.every((request) => request.source === matches[0]?.source) ? matches[0] : undefined;
  };
}

export async function* checkPredictions(
  sandbox: Sandbox,
  suite: RegressionSuite,
  predictions: Prediction[],
): AsyncIterable<CheckedPrediction> {
  const runId = crypto.randomUUID();
  const domains = new Map(
    suite.sources.map((source) => [source.name, openDomain(sandbox, source, `${runId}/${source.name}`)]),
  );
  const findCase = createRequestMatcher(suite.cases);
  for (const prediction of predictions) {
    const suiteCase = findCase(prediction);
    const domain = suiteCase && domains.get(suiteCase.source);
    yield suiteCase && domain
      ? await checkRegressionCase(domain, suiteCase, prediction.program)
      : { ...prediction, verdict: "unchecked", examples: 0, failures: [] };
  }
}

async function checkRegressionCase(
  domain: Domain,
  { examples, ...request }: SuiteCase,
  program: string,
): Promise<CheckedPrediction> {
  const result = { ...request, program, examples: examples.length };
  const buildErrorResult = (error: string): CheckedPrediction => ({
    ...result,
    verdict: "failed",
    error,
    failures: [],
  });
  const lengthError = findLengthError("It", program, LIMITS.programCharacters);
  if (lengthError) return buildErrorResult(lengthError);
  const admitted = getAt(await domain.admit([program]), 0);
  if (isRefusedProgram(admitted)) return buildErrorResult(admitted.refusal);
  const fits = (await domain.judge(examples, [admitted.program])).map((row) => getAt(row, 0));
  const resourceLimitReason = fits.find((fit) => fit.runaway)?.runaway;
  if (resourceLimitReason) return buildErrorResult(resourceLimitReason);
  const failures: CheckedPrediction["failures"] = [];
  let unjudgedCount = 0;
  for (const [index, example] of examples.entries()) {
    const fit = getAt(fits, index);
    const choices = listQuestionChoices(example, { offersNone: true });
    const given = decodeBitSet(choices, computeFittingChoiceSet(choices, fit));
    if (!given.some((key) => example.agreed.includes(key))) failures.push({ ...example, given });
    else if (fit.possibleOptions) unjudgedCount++;
  }
  const verdict = failures.length > 0 ? "failed" : unjudgedCount < examples.length ? "passed" : "unchecked";
  return { ...result, verdict, failures, ...(unjudgedCount > 0 && { unjudged: unjudgedCount }) };
}
