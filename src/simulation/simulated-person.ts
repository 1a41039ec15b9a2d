import { maxBy } from "../collections.js";
import type { QuestionView } from "../engine/views.js";
import { hashText } from "../hash.js";
import { Random } from "../random.js";
import { simulateAnswerSeconds } from "./answer-time.js";
import type { GoldOracle } from "./oracle.js";
import type { SimulationTask } from "./tasks.js";

export interface SimulatedPersonProfile {
  /** The probability of a random click. */
  slipRate: number;
  /** The probability of intending one of a request's incorrect candidates, on every question about that request. */
  misreadRate: number;
  /** Answer time relative to an average reader's. */
  timeFactor: number;
  expert?: boolean;
  /** The option that this person always takes, at a normal pace, whatever the request. */
  pattern?: "first" | "largest";
}

const TIME_FACTORS = [0.8, 1.3, 1, 0.7, 1.2];

function createClickPatternProfiles(pattern: SimulatedPersonProfile["pattern"]): SimulatedPersonProfile[] {
  return TIME_FACTORS.slice(0, 2).map((timeFactor) => ({ slipRate: 0, misreadRate: 0, timeFactor, pattern }));
}

export const CROWDS = {
  perfect: [{ slipRate: 0, misreadRate: 0, timeFactor: 1, expert: true }],
  slipping: [0.05, 0.1, 0.2, 0.3, 0.5].map((slipRate, index) => ({
    slipRate,
    misreadRate: 0,
    timeFactor: TIME_FACTORS[index] ?? 1,
  })),
  misreading: TIME_FACTORS.map((timeFactor) => ({ slipRate: 0.05, misreadRate: 0.15, timeFactor })),
  "first-option": createClickPatternProfiles("first"),
  "largest-option": createClickPatternProfiles("largest"),
} satisfies Record<string, SimulatedPersonProfile[]>;

export type CrowdName = keyof typeof CROWDS;

export class SimulatedPerson {
  #previousQuestion: QuestionView | undefined;

  constructor(
    readonly name: string,
    readonly profile: SimulatedPersonProfile,
    private readonly oracle: GoldOracle,
    private readonly seed: number,
  ) {}

  async answerQuestion(task: SimulationTask, question: QuestionView): Promise<{ choice: string; seconds: number }> {
    const random = this.#createRandom(`${task.id} ${JSON.stringify(question.example)}`);
    const choices = await this.#listChoices(task, question, random);
    const seconds = this.profile.timeFactor * simulateAnswerSeconds(question, this.#previousQuestion, random);
    this.#previousQuestion = question;
    return { choice: random.pick(choices), seconds };
  }

  async #listChoices(task: SimulationTask, question: QuestionView, random: Random): Promise<string[]> {
    const { pattern, slipRate } = this.profile;
    const { options, offersNone } = question;
    if (pattern) {
      const largest = maxBy(options, ({ output }) => JSON.stringify(output?.rows ?? []).length);
      return [(pattern === "first" ? options[0] : largest)?.key ?? "none"];
    }
    return random.nextBoolean(slipRate)
      ? [...options.map(({ key }) => key), ...(offersNone ? ["none"] : [])]
      : this.oracle.getCorrectChoices(task, await this.#getIntendedProgram(task), question);
  }

  /** A person who misreads makes the model's mistakes: an incorrect candidate is sampled by weight. */
  async #getIntendedProgram(task: SimulationTask): Promise<string> {
    const random = this.#createRandom(task.id);
    const incorrect = random.nextBoolean(this.profile.misreadRate)
      ? (await this.oracle.classifyCandidates(task)).incorrect
      : [];
    return (
      maxBy(incorrect, ({ weight }) => random.nextFloat() ** (1 / weight))?.program ?? this.oracle.getGoldProgram(task)
    );
  }

  /** Seeded by the person and `key`, not by call order, so that two policies get the same random outcomes. */
  #createRandom(key: string): Random {
    return new Random(hashText(`${this.seed} ${this.name} ${key}`));
  }
}
