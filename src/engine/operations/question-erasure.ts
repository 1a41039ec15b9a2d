import { getAt } from "../../collections.js";
import { isRefusedProgram, type QuestionContent, type QuestionFit } from "../../domains/domain.js";
import { hashText } from "../../hash.js";
import { isUndeterminedFit } from "../../inference/evidence.js";
import { type CandidatePool, readCandidatePool } from "../../store/utterances/pools.js";
import { listProposalBatchesAfter } from "../../store/utterances/proposals.js";
import {
  listQuestions,
  listQuestionsCopyingColumns,
  withdrawAndRedactQuestion,
} from "../../store/utterances/questions.js";
import type { EngineContext } from "../context.js";
import { decodeBitSet, listQuestionChoices, NONE_CHOICE } from "../posterior/choices.js";

type ProgramFit = { program: string; fit: QuestionFit };

/** For each question id, the fits of the proposed programs of an utterance that has no pool. */
export type ProposalFits = Map<string, ProgramFit[]>;

/**
 * Judges the proposals of the utterances whose pool awaits a rebuild, on the questions that copied `columns`. Call it
 * before the old definition is replaced.
 */
export async function judgeUnpooledProposals(
  { store, domains }: EngineContext,
  source: string,
  columns: string[],
): Promise<ProposalFits> {
  const fitsByQuestion: ProposalFits = new Map();
  for (const { id, utterance, index } of listQuestionsCopyingColumns(store, source, columns)) {
    if (readCandidatePool(store, utterance)) continue;
    const domain = domains.getDomain(source, utterance);
    const proposals = listProposalBatchesAfter(store, utterance, 0).flatMap(({ programs }) => programs);
    const admissions = await domain.admit(proposals.map(({ program }) => program));
    const programs = admissions.flatMap((admission) => (isRefusedProgram(admission) ? [] : admission.program));
    const fits = getAt(await domain.judge([getAt(listQuestions(store, utterance), index).content], programs), 0);
    fitsByQuestion.set(
      id,
      programs.map((program, programIndex) => ({ program, fit: getAt(fits, programIndex) })),
    );
  }
  return fitsByQuestion;
}

/**
 * Withdraws the questions that copied values of `columns`, and erases their examples and outputs. Each keeps the fits
 * of the known programs, so its answers still count. Returns the utterance of each. Call within a transaction.
 */
export function eraseQuestionsCopyingColumns(
  { store }: EngineContext,
  source: string,
  columns: string[],
  proposalFits: ProposalFits,
): number[] {
  return listQuestionsCopyingColumns(store, source, columns).map(({ id, utterance, index }) => {
    const { content } = getAt(listQuestions(store, utterance), index);
    const pool = readCandidatePool(store, utterance)?.pool;
    const fits = pool ? listPoolFits(pool, content, index) : (proposalFits.get(id) ?? []);
    withdrawAndRedactQuestion(store, id, {
      example: {},
      scene: { tables: [], notes: [], madeUp: true },
      options: content.options.map(({ key }) => ({ key })),
      reading: content.reading,
      copied: [],
      altersRequest: content.altersRequest,
      retainedFits: fits
        .filter(({ fit }) => !fit.possibleOptions && !fit.runaway)
        .map(({ program, fit: { options, strength, covers = [] } }) => ({
          programHash: hashText(program),
          options,
          strength,
          covers,
        })),
    });
    return utterance;
  });
}

function listPoolFits({ candidates, traits }: CandidatePool, content: QuestionContent, index: number): ProgramFit[] {
  const choices = listQuestionChoices(content, traits);
  return candidates
    .filter(({ fits }) => !isUndeterminedFit({ ...traits, choiceCount: choices.length }, getAt(fits, index)))
    .map(({ program, fits, strengths, covers }) => ({
      program,
      fit: {
        options: decodeBitSet(choices, getAt(fits, index)).filter((choice) => choice !== NONE_CHOICE),
        strength: getAt(strengths, index),
        covers: decodeBitSet(traits.mustCover, getAt(covers, index)),
      },
    }));
}
