import { getAt, unique } from "../../collections.js";
import { UserError } from "../../errors.js";
import { readConventionAssessment } from "../../knowledge/convention-lookup.js";
import type { EvidenceRecord } from "../../store/knowledge/convention-evidence.js";
import { listConventionUses } from "../../store/knowledge/convention-uses.js";
import { type Audience, type ConventionRecord, listConventions } from "../../store/knowledge/conventions.js";
import { getSourceRevision } from "../../store/sources.js";
import type { Knowledge, WrittenRule } from "../api.js";
import type { EngineContext } from "../context.js";
import { beginSourceCheck, runSourceCheck } from "../validation/source-checks.js";
import type { ConventionEvidenceView, ConventionView } from "../views.js";
import { formatConvention, formatDecision } from "./convention-text.js";
import { listExportHolds } from "./export-holds.js";
import {
  confirmConvention,
  getConvention,
  readWrittenRule,
  retractConvention,
  saveWrittenRule,
} from "./rule-updates.js";

function buildEvidenceViews(evidence: EvidenceRecord[]): ConventionEvidenceView[] {
  const visibleEvidence = evidence.filter(({ isVisible }) => isVisible);
  return [...Map.groupBy(visibleEvidence, ({ utterance }) => utterance)].map(([utterance, records]) => {
    const answers = records.flatMap((record) => record.answers);
    // The card that rejected the absence of a filter shows a row that the filter leaves out.
    const exampleAnswers = records.find(({ rejected }) => rejected.value === null)?.answers ?? [];
    return {
      utterance,
      request: getAt(records, 0).request,
      question: (exampleAnswers[0] ?? getAt(answers, 0)).question,
      peopleCount: unique(answers.map(({ person }) => person)).length,
      rejected: records.map(({ rejected }) => formatDecision(rejected)),
    };
  });
}

function buildConventionView(context: EngineContext, record: ConventionRecord, visibleIn: Audience): ConventionView[] {
  const { id, source, decision, status, supports, objections } = readConventionAssessment(context, record, visibleIn);
  if (!status) return [];
  return [
    {
      id,
      source,
      status,
      kind: decision.kind,
      value: decision.value,
      term: record.term || undefined,
      text: formatConvention(record),
      supports: buildEvidenceViews(supports),
      objections: buildEvidenceViews(objections),
      dependents: listConventionUses(context.store, id, visibleIn).map(({ utterance, request }) => ({
        utterance,
        request,
      })),
    },
  ];
}

/** Reads `rule` again if the source changes or is removed meanwhile. Returns the ids of its decisions. */
async function addRule(context: EngineContext, source: string, rule: WrittenRule): Promise<number[]> {
  const { store, domains } = context;
  const revision = getSourceRevision(store, source);
  const contents = await readWrittenRule(domains.getDomain(source), rule);
  const check = store.transaction(() =>
    getSourceRevision(store, source) === revision
      ? beginSourceCheck(context, source, {
          ruleIds: contents.map((content) => saveWrittenRule(context, source, content)),
        })
      : undefined,
  );
  if (!check) return addRule(context, source, rule);
  await runSourceCheck(context, check);
  return check.ruleIds;
}

export function createKnowledgeApi(context: EngineContext): Knowledge {
  const { store } = context;
  return {
    list: ({ id, sources, visibleIn } = {}) =>
      store.readTransaction(() =>
        listConventions(store, { ids: id === undefined ? undefined : [id], visibleIn })
          .filter(({ source }) => !sources || sources.includes(source))
          .flatMap((record) => buildConventionView(context, record, visibleIn)),
      ),
    addRule: (source, program, term) => addRule(context, source, { program, term }),
    confirm: async (id) => {
      const check = store.transaction(() => {
        const convention = getConvention(context, id);
        confirmConvention(context, convention);
        return beginSourceCheck(context, convention.source, { ruleIds: [id] });
      });
      await runSourceCheck(context, check);
    },
    retract: (id) =>
      store.transaction(() => {
        const { source, isFromSettings } = getConvention(context, id);
        if (!isFromSettings) return retractConvention(context, id);
        throw new UserError(
          `Rule ${id} is in the settings file of ${source}. Remove it there, and refresh the source.`,
        );
      }),
    listHeldIds: () => listExportHolds(context),
  };
}
