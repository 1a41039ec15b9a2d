import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { formatPhrase } from "../../../src/conversation/messages/phrases.js";
import { UserError } from "../../../src/errors.js";
import { getPackagePath } from "../../../src/package-files.js";
import type { Proposal, ProposalTask, Proposer } from "../../../src/proposer/proposer.js";

/** The content of examples/subscriptions/tour.yaml, which explains its fields. */
export interface DemoScript {
  steps: { say: string; hint: string }[];
  end: string;
  approved: { request: string; program: string }[];
  request: string;
  followUp: string;
  readings: { weight: number; program: string; byRegion: string }[];
}

export function readDemoScript(): DemoScript {
  return parse(readFileSync(getPackagePath("examples/subscriptions/tour.yaml"), "utf8"));
}

/** Returns a proposer that knows the requests of `script`, and leaves any other to `model`, if one is set. */
export function createScriptedProposer(script: DemoScript, model?: Proposer): Proposer {
  const findProposals = ({ request, parent }: ProposalTask): Proposal[] | undefined => {
    if (request === script.request) return script.readings.map(({ program, weight }) => ({ program, weight }));
    if (request !== script.followUp) return undefined;
    const verified = script.readings.filter(({ program }) => program === parent?.program);
    return (verified.length > 0 ? verified : script.readings).map(({ byRegion, weight }) => ({
      program: byRegion,
      weight,
    }));
  };
  return {
    propose: async (task) => {
      const proposals = findProposals(task) ?? model?.propose(task);
      if (!proposals) throw new UserError(formatPhrase("terminal.demoWithoutModel"));
      return proposals;
    },
    interpret: async (task) => model?.interpret(task) ?? { supports: [], opposes: [] },
    readReply: async (task) =>
      task.request === script.request && /\bby region\b/i.test(task.text)
        ? { intent: "follow-up", question: script.followUp }
        : (model?.readReply?.(task) ?? { intent: "unsure" }),
  };
}
