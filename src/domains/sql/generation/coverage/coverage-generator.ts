import { getAt } from "../../../../collections.js";
import type { Random } from "../../../../random.js";
import type { ExampleDatabase } from "../../execution/executor.js";
import type { DatabaseDraft } from "../database-draft.js";
import type { DatabaseGenerator } from "../database-generator.js";
import type { GenerationHints } from "../generation-hints.js";
import { type RowGenerationOptions, RowGenerator } from "../row-generator.js";
import type { CoverageTarget, TargetKind } from "./coverage-targets.js";
import { TargetSolver } from "./target-solver.js";

/** For the cells that a target leaves open. Conditions that the solver cannot compute are mostly passed. */
const OPEN_CELL_RATES = {
  filterPassRate: 0.9,
  duplicateRate: 0.1,
  nullRate: 0,
  sameParentRate: 0.2,
  newParentRate: 0.1,
};
/** The number of targets in each database, in addition to a row of the output. */
const TARGET_COUNTS = [3, 2, 4, 3, 5, 1, 6, 1];
/** With the leader's, as many outputs as a card has options. */
const MAX_FILTERS_PER_DATABASE = 4;
const THRESHOLD_INTERVAL = 3;

/** Builds databases from solved coverage targets. */
export class CoverageGenerator implements DatabaseGenerator {
  readonly #rowGenerator: RowGenerator;
  readonly #solver: TargetSolver;

  constructor(
    private readonly hints: GenerationHints,
    options: Pick<RowGenerationOptions, "relaxation" | "useRealRows">,
    /** The largest count or LIMIT that a database may be filled to reach. */
    private readonly maxThresholdRows: number,
    private readonly random: Random,
  ) {
    this.#rowGenerator = new RowGenerator(hints, { ...OPEN_CELL_RATES, ...options }, random);
    this.#solver = new TargetSolver(this.#rowGenerator);
  }

  generate(iteration: number): ExampleDatabase {
    const { coverage, emptyDatabase } = this.hints;
    const plannedTargets =
      iteration === 0
        ? this.#listDisputedFilterTargets()
        : iteration % THRESHOLD_INTERVAL === 1
          ? this.#listThresholdTargets(Math.floor(iteration / THRESHOLD_INTERVAL) % 2 === 0 ? "same-group" : "series")
          : [];
    const otherCount =
      plannedTargets.length > 1 ? 0 : getAt(TARGET_COUNTS, iteration % TARGET_COUNTS.length) - plannedTargets.length;
    const otherTargets = Array.from({ length: otherCount }, () => coverage.pickTarget(this.random) ?? []).flat();
    // Some differences need every row to be unusual, such as a maximum of nothing but NULLs.
    const outputTargets =
      plannedTargets.length === 0 && otherCount <= 2 && iteration > 1 ? [] : [getAt(coverage.targets, 0)];
    return [...outputTargets, ...plannedTargets, ...otherTargets].reduce(
      (draft: DatabaseDraft, target) => this.#solver.addTarget(draft, target) ?? draft,
      this.#rowGenerator.createDraft(emptyDatabase),
    );
  }

  /**
   * Lists a row that fails only that filter for each filter that the programs disagree on, so that one example gives
   * each reading another output. Amounts differ by themselves. Where rows are only counted, the filters get 1, 2 and 3.
   */
  #listDisputedFilterTargets(): CoverageTarget[] {
    const { coverage, countsRows } = this.hints;
    return coverage.targets
      .filter(({ kind, isDisputed }) => kind === "fails-filter" && isDisputed)
      .sort((a, b) => b.weight - a.weight)
      .slice(0, MAX_FILTERS_PER_DATABASE)
      .flatMap((target, index) => Array<CoverageTarget>(countsRows ? index + 1 : 1).fill(target));
  }

  /** Lists enough members of one group, or enough successive days, to reach a count, a LIMIT or a percentile. */
  #listThresholdTargets(preferredKind: TargetKind): CoverageTarget[] {
    const { coverage, thresholds } = this.hints;
    const rowCount = this.random.pick(thresholds.filter((rows) => rows > 2 && rows <= this.maxThresholdRows)) ?? 1;
    const findTarget = (kind: TargetKind): CoverageTarget | undefined =>
      coverage.targets.find((target) => target.kind === kind);
    const target = findTarget(preferredKind) ?? findTarget("same-group") ?? getAt(coverage.targets, 0);
    return Array<CoverageTarget>(rowCount - 1).fill(target);
  }
}
