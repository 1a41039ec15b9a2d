import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Source } from "../domains/registry.js";
import type { Engine } from "../engine/api.js";
import { openEngine } from "../engine/engine.js";
import type { Policy } from "../engine/policy.js";
import type { QuestionView, UtteranceView } from "../engine/views.js";
import type { SimulatedPerson } from "./simulated-person.js";
import type { SimulationTask } from "./tasks.js";

/** The questions and answers of one task. */
export interface TaskHistory {
  task: SimulationTask;
  /** The distinct questions that were answered, and the best program just before each. */
  steps: { question: QuestionView; leader: string | null }[];
  answerCount: number;
  /** The total simulated answer time. */
  seconds: number;
}

/** A real engine in a temporary home, with a simulated clock. */
export class SimulationRun {
  /** Wall-clock time spent waiting for the engine. */
  engineSeconds = 0;
  #now = Date.UTC(2025, 0, 6, 9);
  readonly #engine: Engine;

  private constructor(home: string, policy: Partial<Policy>) {
    this.#engine = openEngine({ home, policy, clock: () => Math.round(this.#now) });
  }

  /** Calls `operation` with a new run. The home is removed afterward, also on an error or on process exit. */
  static async execute<Result>(
    sources: Source[],
    policy: Partial<Policy>,
    operation: (run: SimulationRun) => Promise<Result>,
  ): Promise<Result> {
    const home = mkdtempSync(join(tmpdir(), "apel-simulation-"));
    const removeHome = (): void => rmSync(home, { recursive: true, force: true });
    process.once("exit", removeHome);
    const run = new SimulationRun(home, policy);
    try {
      for (const source of sources) await run.#engine.sources.put(source);
      return await operation(run);
    } finally {
      await run.#engine.close();
      process.off("exit", removeHome);
      removeHome();
    }
  }

  /** Submits `tasks` without their gold programs, and waits until each has its first question. */
  async submitTasks(tasks: SimulationTask[]): Promise<void> {
    this.#engine.submit(tasks.map(({ id, source, text, candidates }) => ({ id, source, text, candidates })));
    await this.#measureEngineTime(() => this.#engine.drain());
  }

  /** `people` request and answer questions in round-robin order, until none of them is offered one. */
  async labelTasks(tasks: SimulationTask[], people: SimulatedPerson[]): Promise<TaskHistory[]> {
    await this.submitTasks(tasks);
    const histories = new Map(
      tasks.map((task): [string, TaskHistory] => [task.id, { task, steps: [], answerCount: 0, seconds: 0 }]),
    );
    for (let idleCount = 0, turn = 0; idleCount < people.length; turn++) {
      const person = people[turn % people.length] as SimulatedPerson;
      const { expert } = person.profile;
      const offer = await this.#measureEngineTime(() => this.#engine.next(person.name, { expert }));
      idleCount = offer ? 0 : idleCount + 1;
      if (!offer) continue;
      const { question } = offer;
      const history = histories.get(question.utterance) as TaskHistory;
      if (!history.steps.some((step) => step.question.id === question.id))
        history.steps.push({ question, leader: this.getUtteranceView(history.task).program });
      const { choice, seconds } = await person.answerQuestion(history.task, question);
      history.answerCount++;
      history.seconds += seconds;
      // The people work concurrently.
      this.#now += (1000 * seconds) / people.length;
      await this.#measureEngineTime(async () => {
        this.#engine.answer({ person: person.name, question: question.id, choice, seconds, expert });
        // People are much slower than the bot, so its background work finishes before the next click.
        await this.#engine.drain();
      });
    }
    return [...histories.values()];
  }

  async refitModel(): Promise<void> {
    await this.#engine.learn();
  }

  getUtteranceView({ id }: SimulationTask): UtteranceView {
    return this.#engine.utterance(id) as UtteranceView;
  }

  async #measureEngineTime<Result>(operation: () => Promise<Result>): Promise<Result> {
    const start = performance.now();
    const result = await operation();
    this.engineSeconds += (performance.now() - start) / 1000;
    return result;
  }
}
