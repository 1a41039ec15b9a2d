import { getAt, memoizeByObject, unique } from "../../../../collections.js";
import type { Cell } from "../../../scene.js";
import type { CompiledProgram } from "../../execution/program-cache.js";
import type { ColumnLayout, SchemaLayout } from "../../execution/schema-layout.js";
import { toStorableCells } from "../../solver/cell-values.js";
import { generateEdgeCaseCellValues } from "../../solver/constraint-solver.js";
import { collectSubterms } from "../../solver/terms.js";
import { cellToSolverValue, type Value } from "../../solver/values.js";
import { getComputedTerms } from "../coverage/coverage-targets.js";
import type { QueryModel } from "../coverage/query-model.js";
import { listDocumentValues } from "./document-values.js";
import { listUnmodeledValues } from "./unmodeled-values.js";

/** Two values that round down but whose sum rounds up, and one that rounds up. */
const ROUNDING_VALUES = [10.4, 20.4, 5.6];

/** Returns the values worth generating because of what `program` computes, as opposed to what it filters on. */
export const listExpressionValues = memoizeByObject(
  (model: QueryModel, program: CompiledProgram, layout: SchemaLayout): [ColumnLayout, Cell[]][] => {
    const { constants, predicates, operations, roundedColumns, aggregatedColumns } = program.facts;
    const comparedValues = new Set<unknown>(predicates.map(({ value }) => value));
    const freeConstants = constants.filter((constant) => !comparedValues.has(constant));
    const numbers = [
      ...freeConstants.filter((constant) => typeof constant === "number" && constant > 1),
      ...(operations.includes("/") ? [0] : []),
    ];
    const words = freeConstants.filter((constant) => typeof constant === "string" && /^\p{L}/u.test(constant));
    const computedTerms = getComputedTerms(model).filter(({ kind }) => kind === "application");
    const subterms = [...computedTerms, ...model.filters, ...model.branches].flatMap(collectSubterms);
    const listValues = (columnLayout: ColumnLayout): Value[] => {
      const { holds, documents, values } = columnLayout.column;
      if (holds === "number") {
        const isRounded = roundedColumns.some((column) => layout.getColumn(column) === columnLayout);
        return [...numbers, ...(isRounded ? ROUNDING_VALUES : [])];
      }
      const edgeCases = computedTerms.flatMap((term) => {
        const cell = term.cells.find((other) => other.columnLayout === columnLayout);
        return cell
          ? [...generateEdgeCaseCellValues(term, cell, new Map([[cell, cellToSolverValue(getAt(values, 0))]]))]
          : [];
      });
      const isAggregated = aggregatedColumns.some((column) => layout.getColumn(column) === columnLayout);
      const arrays = documents === "arrays" ? words.flatMap((word) => [[word], ["a", word]]) : [];
      return [
        ...edgeCases,
        ...arrays.map((array) => JSON.stringify(array)),
        ...listDocumentValues(subterms, columnLayout, isAggregated),
        ...listUnmodeledValues(program.analysis, model, columnLayout),
      ];
    };
    return program.columns
      .filter(({ foreignKey }) => !foreignKey)
      .map((columnLayout) => [columnLayout, unique(toStorableCells(listValues(columnLayout), columnLayout))]);
  },
);
