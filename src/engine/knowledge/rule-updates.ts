// Makes and ends owners' rules. Call every synchronous function within a transaction.

import { unique } from "../../collections.js";
import type { Domain } from "../../domains/domain.js";
import type { ConventionContent } from "../../domains/knowledge.js";
import { UserError } from "../../errors.js";
import { hashText } from "../../hash.js";
import { readConventionAssessment } from "../../knowledge/convention-lookup.js";
import { normalizeConventionTerm } from "../../knowledge/convention-selection.js";
import { LIMITS } from "../../limits.js";
import { listConventionUses } from "../../store/knowledge/convention-uses.js";
import {
  type ConventionRecord,
  listConventions,
  setConventionState,
  setSettingsRuleIds,
  upsertWrittenRule,
} from "../../store/knowledge/conventions.js";
import { getUtteranceLeaseName, revokeLease } from "../../store/leases.js";
import { listUtterances } from "../../store/utterances/utterances.js";
import type { WrittenRule } from "../api.js";
import type { EngineContext } from "../context.js";
import { assertMaxLength } from "../operations/submission.js";
import { resetCandidatePool } from "../state/invalidation.js";
import { reopenDependentUtterances } from "./dependents.js";

/** One decision of a rule that an owner wrote. `term` is "" if it applies to every request. */
export interface RuleContent extends ConventionContent {
  term: string;
}

export function getConvention({ store }: EngineContext, id: number): ConventionRecord {
  const [record] = listConventions(store, { ids: [id] });
  if (!record) throw new UserError(`There is no convention ${id}.`);
  return record;
}

export async function readWrittenRule(
  domain: Domain,
  { program, term: writtenTerm }: WrittenRule,
): Promise<RuleContent[]> {
  assertMaxLength("The query", program, LIMITS.programCharacters);
  assertMaxLength("The term", writtenTerm ?? "", LIMITS.termCharacters);
  const term = normalizeConventionTerm(writtenTerm ?? "");
  if (writtenTerm !== undefined && term === "") throw new UserError(`The term "${writtenTerm}" has no word in it.`);
  const contents = await domain.readRule(program);
  if (term === "" && contents.some(({ decision }) => decision.kind === "measure"))
    throw new UserError('A rule with a SUM defines a metric, so it needs a term, such as "revenue".');
  return contents.map((content) => ({ ...content, isGeneral: term === "", term }));
}

/** Like `readWrittenRule`, with an error that says which of `rules` is wrong. */
export async function readSettingsRules(domain: Domain, rules: WrittenRule[]): Promise<RuleContent[]> {
  const contents: RuleContent[] = [];
  for (const rule of rules) {
    try {
      contents.push(...(await readWrittenRule(domain, rule)));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const subject = rule.term === undefined ? `filter "${rule.program}"` : `metric "${rule.term}"`;
      throw new UserError(`The ${subject} in the source's settings cannot be used. ${error.message}`);
    }
  }
  return contents;
}

export function confirmConvention(context: EngineContext, record: ConventionRecord): void {
  const { store } = context;
  const { id, source, decision, isGeneral, term, state } = record;
  if (state === "confirmed") return;
  const rival = listConventions(store, { source }).find(
    (other) =>
      other.state === "confirmed" &&
      other.decision.topic === decision.topic &&
      (term ? other.term === term : other.isGeneral && isGeneral),
  );
  if (rival)
    throw new UserError(`Rule ${rival.id} decides ${decision.subject || decision.kind} differently. Retract it first.`);
  const overruledHashes = readConventionAssessment(context, record).supports.map(({ rejected }) =>
    hashText(rejected.key),
  );
  setConventionState(store, id, "confirmed", unique(overruledHashes));
  for (const utterance of listUtterances(store, { source, statuses: ["preparing", "open"] })) {
    // Without a program, its first "gather" step may be running, and may have selected its conventions already.
    if (utterance.program === null) revokeLease(store, getUtteranceLeaseName(utterance.seq));
    else resetCandidatePool(context, utterance);
  }
}

/** Returns the id of the rule. */
export function saveWrittenRule(context: EngineContext, source: string, { term, ...content }: RuleContent): number {
  const id = upsertWrittenRule(context.store, source, term, content);
  confirmConvention(context, getConvention(context, id));
  return id;
}

/** Returns the ids of the utterances that this reopened. */
export function retractConvention(context: EngineContext, id: number): string[] {
  setConventionState(context.store, id, "retracted");
  const uses = listConventionUses(context.store, id);
  reopenDependentUtterances(
    context,
    uses.map(({ seq }) => seq),
    "convention-retracted",
  );
  return uses.map(({ utterance }) => utterance);
}

/** Makes `contents` the rules of the source's settings, and retracts its former ones. Returns the ids of the new rules. */
export function replaceSettingsRules(context: EngineContext, source: string, contents: RuleContent[]): number[] {
  const records = listConventions(context.store, { source });
  const findRecord = ({ term, decision }: RuleContent): ConventionRecord | undefined =>
    records.find(
      (record) => record.state === "confirmed" && record.term === term && record.decision.key === decision.key,
    );
  const keptIds = contents.flatMap((content) => findRecord(content)?.id ?? []);
  for (const { id, isFromSettings } of records)
    if (isFromSettings && !keptIds.includes(id)) retractConvention(context, id);
  const newIds = contents.flatMap((content) => (findRecord(content) ? [] : saveWrittenRule(context, source, content)));
  setSettingsRuleIds(context.store, source, [...keptIds, ...newIds]);
  return newIds;
}
