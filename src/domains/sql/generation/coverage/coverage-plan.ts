import { getAt, sumBy } from "../../../../collections.js";
import type { Random } from "../../../../random.js";
import type { CompiledProgram } from "../../execution/program-cache.js";
import type { SchemaLayout } from "../../execution/schema-layout.js";
import type { Constraint } from "../../solver/constraint-solver.js";
import { type CellTerm, getTermRowVariables, type RowVariable, type Term } from "../../solver/terms.js";
import type { RuleRelaxation } from "../row-constraints.js";
import {
  type CoverageTarget,
  createHardConstraint,
  deriveCoverageTargets,
  isJoinCondition,
  type WeightedModel,
} from "./coverage-targets.js";
import type { QueryModel } from "./query-model.js";
import { getQueryModel } from "./query-model-builder.js";

/** The rows that a target needs, and the conditions that carry them to the output. */
export interface TargetContext {
  rows: RowVariable[];
  constraints: Constraint[];
}

type TargetScope = Pick<CoverageTarget, "model" | "waivedFilter" | "omittedRows" | "antiJoin">;

const MAX_MODELS = 32;
/** The most conditions of other programs that a target's rows try to satisfy as well. */
const MAX_PREFERRED_CONDITIONS = 8;
/** Multiply a target's weight, so that the others get their turn. */
const WEIGHT_DECAY = { used: 0.6, unsolved: 0.15 };
/** For a target that has never been solved. */
const MAX_FAILED_ATTEMPTS = 3;

/**
 * A solved row costs about five random ones, and random rows often pass a few short conditions. `maxSimpleNodes` limits
 * the total size of a simple query's filters and branches.
 */
const SOLVER_PERIODS = { simple: 5, complex: 2, maxSimpleNodes: 15 };

/** The coverage targets of a set of programs. */
export class CoveragePlan {
  /** One in this many databases, and about as many mutations, should be solved and not random. */
  readonly solverPeriod: number;
  readonly #models: WeightedModel[];
  #targets?: CoverageTarget[];
  #conditions?: Constraint[];
  readonly #contexts = new Map<TargetScope, TargetContext>();
  readonly #remainingAttempts = new Map<RuleRelaxation, Map<CoverageTarget, number>>();
  readonly #outputScopes = new Map<QueryModel, TargetScope>();

  /** The first of `programs` is the leader. A condition for which `isUsable` is false is ignored. */
  constructor(
    layout: SchemaLayout,
    programs: readonly { program: CompiledProgram; weight: number }[],
    today: string,
    private readonly isUsable: (condition: Term) => boolean,
  ) {
    const modeledPrograms = programs.slice(0, MAX_MODELS);
    const totalWeight = sumBy(modeledPrograms, ({ weight }) => weight);
    this.#models = modeledPrograms.map(({ program, weight }) => ({
      model: getQueryModel(program, layout, today),
      share: weight / totalWeight,
    }));
    const meanNodeCount = sumBy(
      this.#models,
      ({ model, share }) => share * sumBy([...model.filters, ...model.branches], ({ nodeCount }) => nodeCount),
    );
    this.solverPeriod = SOLVER_PERIODS[meanNodeCount > SOLVER_PERIODS.maxSimpleNodes ? "complex" : "simple"];
  }

  /** The first is a row of the leader's output. */
  get targets(): CoverageTarget[] {
    this.#targets ??= deriveCoverageTargets(this.#models);
    return this.#targets;
  }

  /** Draws one of `targets` by weight, and makes it less likely to be drawn again. */
  pickTarget(random: Random, targets: readonly CoverageTarget[] = this.targets): CoverageTarget | undefined {
    let remainingWeight = random.nextFloat() * sumBy(targets, ({ weight }) => weight);
    for (const target of targets) {
      remainingWeight -= target.weight;
      if (remainingWeight >= 0) continue;
      target.weight *= WEIGHT_DECAY.used;
      return target;
    }
    return undefined;
  }

  /** Returns the result of `solve`, which is not called once `target` seems unsatisfiable under `relaxation`. */
  trySolve<Solution>(
    target: CoverageTarget,
    relaxation: RuleRelaxation,
    solve: () => Solution | undefined,
  ): Solution | undefined {
    const remainingAttempts = this.#remainingAttempts.getOrInsert(relaxation, new Map());
    const attemptCount = remainingAttempts.get(target) ?? MAX_FAILED_ATTEMPTS;
    const solution = attemptCount > 0 ? solve() : undefined;
    remainingAttempts.set(target, solution ? Number.POSITIVE_INFINITY : attemptCount - 1);
    if (!solution) target.weight *= WEIGHT_DECAY.unsolved;
    return solution;
  }

  getOutputContext(model: QueryModel): TargetContext {
    return this.getContext(this.#outputScopes.getOrInsert(model, { model }));
  }

  /**
   * The rows must pass the filters of the target's own program. They should also pass those of the other programs, so
   * that a row that fails one filter is dropped by exactly the programs that have it.
   */
  getContext(target: TargetScope): TargetContext {
    return this.#contexts.getOrInsertComputed(target, () => {
      const { model, waivedFilter, omittedRows = [], antiJoin = [] } = target;
      const excludedRows = [...omittedRows, ...model.antiJoins.flat().filter((row) => !antiJoin.includes(row))];
      const rows = model.rows.filter((row) => !excludedRows.includes(row));
      const isCovered = (term: Term): boolean => getTermRowVariables(term).every((row) => rows.includes(row));
      const filters = model.filters.filter((term) => term !== waivedFilter && isCovered(term) && this.isUsable(term));
      this.#conditions ??= this.#listConditions();
      const others = this.#conditions.filter(({ term }) => !model.filters.some(({ key }) => key === term.key));
      // A parent row exists anyway, so it may as well pass the filters that another program has on it.
      for (const { term } of others) {
        const parent = findReferencedRow(term, rows);
        if (!parent || rows.includes(parent) || model.rows.includes(parent)) continue;
        rows.push(parent);
        filters.push(term);
      }
      const preferences = others.filter(({ term }) => isCovered(term) && !filters.includes(term));
      return {
        rows,
        constraints: [...filters.map(createHardConstraint), ...preferences.slice(0, MAX_PREFERRED_CONDITIONS)],
      };
    });
  }

  /** Lists the filters and branches of all programs, the most widely shared first. */
  #listConditions(): Constraint[] {
    const conditions = new Map<string, Constraint>();
    for (const { model, share } of this.#models) {
      const excludedRows = model.antiJoins.flat();
      for (const term of [...model.filters, ...model.branches])
        if (this.isUsable(term) && !term.cells.some(({ row }) => excludedRows.includes(row)))
          conditions.getOrInsert(term.key, { term, weight: 0.4 }).weight +=
            share * (model.filters.includes(term) ? 0.6 : 0.1);
    }
    return [...conditions.values()].sort((a, b) => b.weight - a.weight);
  }
}

/** Returns the parent, if `term` joins one of `children` to a parent by a foreign key. */
function findReferencedRow(term: Term, children: RowVariable[]): RowVariable | undefined {
  if (!isJoinCondition(term)) return undefined;
  const isReference = (child: CellTerm, parent: CellTerm): boolean =>
    children.includes(child.row) && !!child.columnLayout.foreignKey?.parentColumns.includes(parent.columnLayout);
  return term.cells.find((cell, index) => isReference(getAt(term.cells, 1 - index), cell))?.row;
}
