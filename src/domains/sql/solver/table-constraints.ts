import { UserError } from "../../../errors.js";
import type { Cell } from "../../scene.js";
import type { ExpressionNode } from "../ast/nodes.js";
import { getConjuncts } from "../ast/traversal.js";
import type { SqlLanguage } from "../dialect.js";
import type { ColumnLayout, TableLayout } from "../execution/schema-layout.js";
import { isTermTrueForRow, solveRowConstraints } from "./row-solver.js";
import { getRuleTerms, treatNullTermAsTrue } from "./rule-terms.js";
import { TermBuilder } from "./term-builder.js";
import { getRowVariable, type RowVariable, type Term } from "./terms.js";

/** The conditions that each row of a table satisfies. */
export interface RowConditions {
  checks: Term[];
  /** From inferred rules, which a search may relax. */
  rules: Term[];
}

/** Translates the expressions of one row's CHECKs. */
class CheckTermBuilder extends TermBuilder {
  constructor(
    private readonly row: RowVariable,
    dialect: SqlLanguage,
    today: string,
  ) {
    super(dialect, today);
  }

  /** A conjunct that the solver cannot compute is left to the database. */
  buildConjuncts(check: string): Term[] {
    try {
      return getConjuncts(this.dialect.syntax.parseExpression(check)).flatMap((node) => this.buildTerm(node) ?? []);
    } catch (error) {
      if (error instanceof UserError) return [];
      throw error;
    }
  }

  protected override buildScopedTerm(node: ExpressionNode): Term | undefined {
    const { normalizeIdentifier } = this.dialect.syntax;
    const name = node.kind === "column" && normalizeIdentifier(node.name);
    const cell = this.row.cells.find(({ columnLayout }) => normalizeIdentifier(columnLayout.column.name) === name);
    return cell && this.buildCellTerm(cell);
  }
}

const checksCache = new WeakMap<RowVariable, Term[]>();

/** A source's CHECKs and inferred rules, as terms. */
export class TableConstraints {
  constructor(
    private readonly dialect: SqlLanguage,
    private readonly today: string,
  ) {}

  getConditions(row: RowVariable): RowConditions {
    const checks = checksCache.getOrInsertComputed(row, () => {
      const builder = new CheckTermBuilder(row, this.dialect, this.today);
      return row.table.table.checks.flatMap((check) => builder.buildConjuncts(check)).map(treatNullTermAsTrue);
    });
    return { checks, rules: getRuleTerms(row, this.today) };
  }

  /**
   * Changes `row` in place to satisfy the CHECKs of `table`, keeping its inferred rules and `fixedColumns` if
   * possible. If it cannot, the row stays unchanged for the database to judge.
   */
  repairRow(row: Cell[], table: TableLayout, fixedColumns: readonly ColumnLayout[], seed: number): void {
    if (table.table.checks.length === 0) return;
    const { checks, rules } = this.getConditions(getRowVariable(table, 0));
    if (checks.every((check) => isTermTrueForRow(check, row))) return;
    const mutabilityTests = [
      (column: ColumnLayout): boolean => !fixedColumns.includes(column),
      (column: ColumnLayout): boolean => !(fixedColumns.includes(column) && (column.isKey || column.foreignKey)),
    ];
    for (const terms of [[...checks, ...rules], checks])
      for (const isMutable of mutabilityTests)
        if (solveRowConstraints(row, terms, { isMutable, mayBeNull: ({ nullable }) => nullable }, seed)) return;
  }
}
