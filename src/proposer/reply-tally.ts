import { unique } from "../collections.js";
import { isRefusedProgram } from "../domains/domain.js";
import { LIMITS } from "../limits.js";
import { findProgramSpans } from "./extraction/program-spans.js";
import { stripReasoning } from "./extraction/reply-blocks.js";
import type { ModelReply } from "./model-types.js";
import type { Proposal, ProposalTask } from "./proposer.js";

export interface ReplyTally {
  /** Sorted by descending weight. Each reply has a weight of one, divided equally among its programs. */
  proposals: Proposal[];
  /** The extracted programs that the domain refused. */
  mistakes: { program: string; refusal: string }[];
  /** The reasons from replies that say, as the prompt allows, that the source cannot answer the request. */
  objections: string[];
}

const OBJECTION = /^[\s*`]*CANNOT\**:\**([\s\S]*)/;

export async function tallyProgramsInReplies(
  replies: ModelReply[],
  { brief, admit }: Pick<ProposalTask, "brief" | "admit">,
): Promise<ReplyTally> {
  const objections = replies.map(({ text }) => OBJECTION.exec(stripReasoning(text))?.[1]);
  const spansByReply = replies
    .filter((reply, index) => objections[index] === undefined && !reply.declined)
    .map((reply) =>
      findProgramSpans(reply, brief.openers).filter(({ text }) => text.length <= LIMITS.programCharacters),
    );
  const texts = unique(spansByReply.flat().map(({ text }) => text));
  const results = texts.length > 0 ? await admit(texts) : [];
  const admissionByText = new Map(texts.map((text, index) => [text, results[index]]));

  const weights = new Map<string, number>();
  const mistakes = new Map<string, string>();
  for (const spans of spansByReply) {
    const programs: string[] = [];
    let consumedOffset = 0;
    for (const { text, start, end } of spans) {
      const admission = admissionByText.get(text);
      if (admission === undefined || start < consumedOffset) continue;
      if (isRefusedProgram(admission)) {
        mistakes.set(text, admission.refusal);
      } else {
        programs.push(admission.program);
        consumedOffset = end;
      }
    }
    for (const program of programs) weights.set(program, (weights.get(program) ?? 0) + 1 / programs.length);
  }
  return {
    proposals: [...weights].map(([program, weight]) => ({ program, weight })).sort((a, b) => b.weight - a.weight),
    mistakes: [...mistakes].map(([program, refusal]) => ({ program, refusal })),
    objections: objections.filter((reason) => reason !== undefined),
  };
}
