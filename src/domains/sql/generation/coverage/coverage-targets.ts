import { getAt, unique } from "../../../../collections.js";
import { type Constraint, REQUIRED } from "../../solver/constraint-solver.js";
import {
  asApplicationTerm,
  collectSubterms,
  createApplicationTerm,
  flattenAndOrOperands,
  getTermRowVariables,
  type RowVariable,
  type Term,
} from "../../solver/terms.js";
import type { Value } from "../../solver/values.js";
import type { QueryModel } from "./query-model.js";

export type TargetKind =
  | ("output" | "fails-filter" | "boundary" | "alternative" | "null" | "branch" | "different-values")
  | ("no-partner" | "two-partners" | "anti-join")
  | ("same-group" | "other-group" | "tie" | "duplicate" | "next-in-order" | "series");

/** Rows that make one part of a query affect its output. */
export interface CoverageTarget {
  kind: TargetKind;
  /** How often to use it, relative to the others. */
  weight: number;
  /** Whether only some of the programs have the part that it covers. */
  isDisputed: boolean;
  /** The query for which it was derived. */
  model: QueryModel;
  /** A condition of `model` that need not hold. */
  waivedFilter?: Term;
  /** Rows of `model` that are left out, with their conditions. */
  omittedRows?: RowVariable[];
  /** An anti-join of `model` whose rows are included. */
  antiJoin?: RowVariable[];
  /** The rows that cannot be existing ones. By default it is one that no other row references. */
  newRows?: RowVariable[];
  buildConstraints(getReference: ReferenceLookup): Constraint[];
}

/**
 * Returns the value of `term` for some existing row of the output. With `descending`, returns instead the value that
 * sorts first in that direction, if `term` reads one table.
 */
export type ReferenceLookup = (term: Term, descending?: boolean) => Value;

export interface WeightedModel {
  model: QueryModel;
  /** The shares of all models sum to 1. */
  share: number;
}

/** The weight of a target for a part that every program has. A disputed part has more. */
const BASE_WEIGHTS: Record<TargetKind, number> = {
  output: 0.2,
  "fails-filter": 0.4,
  boundary: 0.1,
  alternative: 0.1,
  null: 0.03,
  branch: 0.3,
  "different-values": 0.3,
  "no-partner": 0.1,
  "two-partners": 0.15,
  "anti-join": 0.4,
  "same-group": 0.3,
  "other-group": 0.3,
  tie: 0.1,
  duplicate: 0.1,
  "next-in-order": 0.05,
  series: 0.05,
};
const DISPUTE_WEIGHT = 8;
/** Less is rounding error. */
const MIN_DISPUTED_SHARE = 1e-9;
const MAX_ALTERNATIVES = 6;
/** Of a wide select list, only the first columns get targets. */
const MAX_VALUES = 12;
const PREFERRED = 0.3;

type TargetDetails = Omit<CoverageTarget, "kind" | "weight" | "isDisputed" | "model">;

/**
 * Derives the targets of `models`, which are sorted by descending share. A target that several have is derived once,
 * for the first. The first target is the first model's output.
 */
export function deriveCoverageTargets(models: readonly WeightedModel[]): CoverageTarget[] {
  return new TargetCollector(models).collect();
}

/** A target, with the total share of the models that have it. */
interface TargetEntry {
  target: CoverageTarget;
  share: number;
  lastModel?: QueryModel;
}

class TargetCollector {
  readonly #entries = new Map<string, TargetEntry>();
  /** The entries that each filter or branch has yielded. Most programs repeat those of another. */
  readonly #entriesByPart = new Map<string, TargetEntry[]>();
  #partEntries: TargetEntry[] = [];
  /** The group and partition keys of all models. */
  readonly #allKeys: Term[];
  #current: WeightedModel;

  constructor(private readonly models: readonly WeightedModel[]) {
    this.#current = getAt(models, 0);
    this.#allKeys = dedupeTerms(models.flatMap(({ model }) => getGroupAndPartitionKeys(model)));
  }

  collect(): CoverageTarget[] {
    for (const weightedModel of this.models) {
      this.#current = weightedModel;
      const { model } = weightedModel;
      this.#add("output", "", { buildConstraints: () => [] });
      for (const filter of model.filters) this.#addPart(`filter ${filter.key}`, () => this.#addFilterTargets(filter));
      for (const branch of model.branches) this.#addPart(`branch ${branch.key}`, () => this.#addBranchTargets(branch));
      this.#addValueTargets(model);
      this.#addJoinTargets(model);
      this.#addGroupTargets(model);
      this.#addOrderTargets(model);
    }
    return [...this.#entries.values()].map(({ target, share }) => {
      const disputedShare = Math.min(share, 1 - share);
      const isDisputed = disputedShare > MIN_DISPUTED_SHARE;
      const weight = target.weight * (share + (isDisputed ? DISPUTE_WEIGHT * Math.sqrt(disputedShare) : 0));
      return { ...target, weight, isDisputed };
    });
  }

  #add(kind: TargetKind, key: string, details: TargetDetails): void {
    const entry = this.#entries.getOrInsertComputed(`${kind} ${key}`, () => ({
      target: { kind, weight: BASE_WEIGHTS[kind], isDisputed: false, model: this.#current.model, ...details },
      share: 0,
    }));
    this.#partEntries.push(entry);
    this.#addShare(entry);
  }

  #addShare(entry: TargetEntry): void {
    const { model, share } = this.#current;
    if (entry.lastModel !== model) entry.share += share;
    entry.lastModel = model;
  }

  /** Calls `addTargets` for the first model that has the part. Later ones add their shares to the same entries. */
  #addPart(key: string, addTargets: () => void): void {
    const entries = this.#entriesByPart.getOrInsertComputed(key, () => {
      this.#partEntries = [];
      addTargets();
      return [...this.#partEntries];
    });
    for (const entry of entries) this.#addShare(entry);
  }

  /** Adds a target for rows on which `condition` holds instead of `waivedFilter`. */
  #addCondition(kind: TargetKind, condition: Term, waivedFilter?: Term, key = condition.key): void {
    const { model } = this.#current;
    const rows = getTermRowVariables(waivedFilter ?? condition);
    this.#add(kind, key, {
      waivedFilter,
      antiJoin: model.antiJoins.find((antiJoin) => antiJoin.some((row) => rows.includes(row))),
      // Under a LIMIT, a row matters only if it sorts first.
      buildConstraints: (getReference) => [
        createHardConstraint(condition),
        ...model.sortKeys
          .slice(-1)
          .map(({ term, descending }) =>
            createSoftConstraint(createApplicationTerm(descending ? ">" : "<", term, getReference(term, descending))),
          ),
      ],
    });
  }

  #addFilterTargets(filter: Term): void {
    const kind = isJoinCondition(filter) ? "no-partner" : "fails-filter";
    this.#addCondition(kind, negateTerm(filter), filter);
    this.#addAtomTargets(filter, filter);
  }

  #addBranchTargets(branch: Term): void {
    for (const condition of [branch, negateTerm(branch)]) this.#addCondition("branch", condition);
    this.#addAtomTargets(branch);
  }

  /** Adds a row that only one alternative of an OR admits, one on each bound, and one with NULL in each cell. */
  #addAtomTargets(condition: Term, waivedFilter?: Term): void {
    const alternatives = flattenAndOrOperands(asApplicationTerm(condition, "not")?.operands[0] ?? condition, "or");
    for (const alternative of alternatives.length > 1 ? alternatives.slice(0, MAX_ALTERNATIVES) : []) {
      const others = alternatives.filter((other) => other !== alternative).slice(0, MAX_ALTERNATIVES);
      this.#addCondition(
        "alternative",
        createApplicationTerm("and", alternative, ...others.map(negateTerm)),
        waivedFilter,
      );
    }
    for (const term of collectSubterms(condition)) {
      const comparison = asApplicationTerm(term, "<", "<=", ">", ">=");
      if (comparison)
        this.#addCondition("boundary", createApplicationTerm("=", ...comparison.operands), waivedFilter, term.key);
    }
    this.#addNullTargets(condition, waivedFilter);
  }

  #addNullTargets({ cells }: Term, waivedFilter?: Term): void {
    for (const cell of cells.filter(({ columnLayout }) => columnLayout.nullable))
      this.#addCondition("null", createApplicationTerm("is", cell, null), waivedFilter);
  }

  /** Adds rows on which two programs compute different values from one cell, such as its year and its ISO year. */
  #addValueTargets(model: QueryModel): void {
    const [terms, leaderTerms] = [model, getAt(this.models, 0).model].map(getComputedTerms) as [Term[], Term[]];
    const [ownTerms, otherTerms] = [excludeTermsByKey(terms, leaderTerms), excludeTermsByKey(leaderTerms, terms)];
    for (const term of ownTerms) {
      const rows = getTermRowVariables(term);
      for (const other of otherTerms.filter(({ cells }) => cells.some((cell) => term.cells.includes(cell))))
        if (getTermRowVariables(other).every((row) => rows.includes(row)))
          this.#addCondition("different-values", negateTerm(createApplicationTerm("is", term, other)));
    }
    for (const term of terms) this.#addNullTargets(term);
  }

  #addJoinTargets(model: QueryModel): void {
    const excludedRows = model.antiJoins.flat();
    const rows = model.rows.filter((row) => !excludedRows.includes(row));
    const filterRows = model.filters.map(getTermRowVariables);
    const getPartners = (side: RowVariable[]): RowVariable[] =>
      rows.filter(
        (row) =>
          !side.includes(row) &&
          filterRows.some((linked) => linked.includes(row) && side.some((other) => linked.includes(other))),
      );
    for (const antiJoin of model.antiJoins)
      this.#add("anti-join", getRowVariablesKey(antiJoin), {
        antiJoin,
        newRows: getPartners(antiJoin),
        buildConstraints: () => [],
      });
    for (const row of rows.length > 1 ? rows : []) {
      const newRows = getPartners([row]);
      if (newRows.length > 0)
        this.#add("no-partner", getRowVariablesKey([row]), { omittedRows: [row], newRows, buildConstraints: () => [] });
      this.#add("two-partners", getRowVariablesKey([row]), {
        newRows: [row],
        buildConstraints: (getReference) =>
          getGroupAndPartitionKeys(model).map((key) =>
            createSoftConstraint(equateTermWithReference(key, getReference)),
          ),
      });
    }
  }

  /** One row can be in the same group for one program and in another group for the rest. */
  #addGroupTargets(model: QueryModel): void {
    const keys = getGroupAndPartitionKeys(model);
    if (keys.length > 0)
      this.#add("same-group", keys.map(({ key }) => key).join(), {
        buildConstraints: (getReference) => [
          ...keys.map((key) => createHardConstraint(equateTermWithReference(key, getReference))),
          ...excludeTermsByKey(this.#allKeys, keys).map((key) =>
            createSoftConstraint(negateTerm(equateTermWithReference(key, getReference))),
          ),
        ],
      });
    for (const key of keys.slice(0, MAX_VALUES))
      this.#add("other-group", key.key, {
        buildConstraints: (getReference) => [
          createHardConstraint(negateTerm(equateTermWithReference(key, getReference))),
          ...excludeTermsByKey(this.#allKeys, [key]).map((other) =>
            createSoftConstraint(equateTermWithReference(other, getReference)),
          ),
        ],
      });
    this.#add("duplicate", String(keys.length > 0), {
      buildConstraints: (getReference) =>
        getComputedTerms(model).map((term) => createSoftConstraint(equateTermWithReference(term, getReference))),
    });
  }

  #addOrderTargets({ sortKeys, groupKeys, partitionKeys, frameOffsets }: QueryModel): void {
    for (const { term } of sortKeys) {
      const buildConstraints = (offset: number, descending?: boolean) => (getReference: ReferenceLookup) => [
        createHardConstraint(
          createApplicationTerm(
            "=",
            term,
            offset ? createApplicationTerm("+", getReference(term, descending), offset) : getReference(term),
          ),
        ),
        ...partitionKeys.map((key) => createSoftConstraint(equateTermWithReference(key, getReference))),
        ...groupKeys.map((key) => createSoftConstraint(negateTerm(equateTermWithReference(key, getReference)))),
      ];
      this.#add("tie", term.key, { buildConstraints: buildConstraints(0) });
      const isDate = term.cells.some(({ columnLayout }) => columnLayout.column.holds === "date");
      // Each row follows the latest, so that repeating this target gives a streak.
      if (isDate && partitionKeys.length + groupKeys.length > 0)
        this.#add("series", term.key, { buildConstraints: buildConstraints(1, true) });
      // An offset of 2 leaves a gap in a series of days.
      for (const offset of unique([...(isDate ? [1, 2] : []), ...frameOffsets.flatMap((edge) => [edge, edge + 1])]))
        this.#add("next-in-order", `${term.key} ${offset}`, { buildConstraints: buildConstraints(offset) });
    }
  }
}

/** Whether `term` equates cells of two rows. */
export function isJoinCondition(term: Term): boolean {
  return (
    !!asApplicationTerm(term, "=")?.operands.every(({ kind }) => kind === "cell") &&
    getTermRowVariables(term).length > 1
  );
}

export function createHardConstraint(term: Term): Constraint {
  return { term, weight: REQUIRED };
}

function createSoftConstraint(term: Term): Constraint {
  return { term, weight: PREFERRED };
}

function negateTerm(term: Term): Term {
  return asApplicationTerm(term, "not")?.operands[0] ?? createApplicationTerm("not", term);
}

function equateTermWithReference(term: Term, getReference: ReferenceLookup): Term {
  return createApplicationTerm("is", term, getReference(term));
}

function getGroupAndPartitionKeys({ groupKeys, partitionKeys }: QueryModel): Term[] {
  return [...groupKeys, ...partitionKeys];
}

export function getComputedTerms(model: QueryModel): Term[] {
  return dedupeTerms([
    ...model.values.slice(0, MAX_VALUES),
    ...getGroupAndPartitionKeys(model).slice(0, MAX_VALUES),
    ...model.sortKeys.map(({ term }) => term),
  ]);
}

function getRowVariablesKey(rows: RowVariable[]): string {
  return rows.map(({ cells }) => cells[0]?.key).join();
}

function dedupeTerms(terms: Term[]): Term[] {
  return [...new Map(terms.map((term) => [term.key, term])).values()];
}

function excludeTermsByKey(terms: Term[], removed: Term[]): Term[] {
  return terms.filter(({ key }) => !removed.some((other) => other.key === key));
}
