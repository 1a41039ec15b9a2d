import { getAt, unique } from "../collections.js";
import { type Domain, isRefusedProgram, type QuestionContent } from "../domains/domain.js";
import { BUILT_IN_SOURCES, openDomain, type Source } from "../domains/registry.js";
import { UserError } from "../errors.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import type { SimulationTask, SimulationTaskSet } from "./tasks.js";

interface TaskCandidate {
  program: string;
  weight: number;
}

/** A task's admitted programs, and the cached correctness of each program that has been checked. */
interface TaskGroundTruth {
  gold: string;
  candidates: TaskCandidate[];
  correctnessByProgram: Map<string, boolean>;
}

/** Holds each task's gold program, which is hidden from the engine under test. */
export class GoldOracle {
  readonly #domains: Map<string, Domain>;
  readonly #groundTruthByTask = new Map<SimulationTask, TaskGroundTruth>();

  private constructor(sandbox: Sandbox, sources: Source[]) {
    this.#domains = new Map(
      [...BUILT_IN_SOURCES, ...sources].map((source) => [
        source.name,
        openDomain(sandbox, source, source.name, { affinity: 0 }),
      ]),
    );
  }

  /** Throws a `UserError` if a task's gold program does not run. */
  static async open(sandbox: Sandbox, { tasks, sources }: SimulationTaskSet): Promise<GoldOracle> {
    const oracle = new GoldOracle(sandbox, sources);
    for (const task of tasks) await oracle.#admitTask(task);
    return oracle;
  }

  getDomain({ source }: SimulationTask): Domain {
    return this.#domains.get(source) as Domain;
  }

  getGoldProgram(task: SimulationTask): string {
    return this.#getGroundTruth(task).gold;
  }

  /** Returns the choices that are correct for a person who intends `program`. */
  async getCorrectChoices(
    task: SimulationTask,
    program: string,
    { example, scene, options, reading, copied }: QuestionContent,
  ): Promise<string[]> {
    const fits = await this.getDomain(task).judge([{ example, scene, options, reading, copied }], [program]);
    const keys = getAt(getAt(fits, 0), 0).options;
    return keys.length > 0 ? keys : ["none"];
  }

  /** A program is correct if neither the domain's probes nor `diff` distinguishes it from the gold program. */
  async checkPrograms(task: SimulationTask, programs: string[]): Promise<boolean[]> {
    const { gold, correctnessByProgram } = this.#getGroundTruth(task);
    const domain = this.getDomain(task);
    const unchecked = unique(programs).filter((program) => !correctnessByProgram.has(program));
    const behaviors = unchecked.length > 0 ? await domain.merge([gold, ...unchecked]) : [];
    const groups = behaviors.map((behavior) => (isRefusedProgram(behavior) ? Number.NaN : behavior.group));
    for (const [index, program] of unchecked.entries()) {
      const isSameGroup = groups[index + 1] === groups[0];
      correctnessByProgram.set(program, isSameGroup && (await domain.diff(gold, program)).verdict === "not-separated");
    }
    return programs.map((program) => correctnessByProgram.get(program) === true);
  }

  /** Returns whether any of the task's candidates is correct, and the incorrect ones. */
  async classifyCandidates(task: SimulationTask): Promise<{ hasCorrect: boolean; incorrect: TaskCandidate[] }> {
    const { candidates } = this.#getGroundTruth(task);
    const correctness = await this.checkPrograms(
      task,
      candidates.map(({ program }) => program),
    );
    return { hasCorrect: correctness.includes(true), incorrect: candidates.filter((_, index) => !correctness[index]) };
  }

  async #admitTask(task: SimulationTask): Promise<void> {
    const [gold = { refusal: "" }, ...admissions] = await this.getDomain(task).admit([
      task.gold,
      ...task.candidates.map(({ program }) => program),
    ]);
    if (isRefusedProgram(gold)) throw new UserError(`${task.id}: the gold program cannot be used: ${gold.refusal}`);
    const candidates = admissions.flatMap((admission, index) =>
      isRefusedProgram(admission)
        ? []
        : { program: admission.program, weight: getAt(task.candidates, index).weight ?? 1 },
    );
    this.#groundTruthByTask.set(task, {
      gold: gold.program,
      candidates,
      correctnessByProgram: new Map([[gold.program, true]]),
    });
  }

  #getGroundTruth(task: SimulationTask): TaskGroundTruth {
    return this.#groundTruthByTask.get(task) as TaskGroundTruth;
  }
}
