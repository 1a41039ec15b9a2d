import { maxBy } from "../../../../collections.js";
import type { Cell } from "../../../scene.js";
import type { CompiledProgram } from "../../execution/program-cache.js";
import type { ColumnLayout, SchemaLayout } from "../../execution/schema-layout.js";

/**
 * One spelling of each literal that programs compare a column with: the stored one if some program uses it, otherwise
 * the most probable. A row with a candidate's guessed spelling instead of the stored one would confirm the wrong guess.
 */
export class PreferredSpellings {
  /** For each column and folded text, the weight of each spelling. */
  readonly #weights = new Map<ColumnLayout, Map<string, Map<string, number>>>();
  /** For each column, the folded texts that some program compares it with after a function such as `trim`. */
  readonly #normalizedTexts = new Map<ColumnLayout, Set<string>>();

  constructor(layout: SchemaLayout, programs: readonly { program: CompiledProgram; weight: number }[]) {
    for (const { program, weight } of programs) {
      for (const { column, value, transforms } of program.predicates.values()) {
        if (typeof value !== "string") continue;
        const columnLayout = layout.getColumn(column);
        if (transforms.length > 0) {
          this.#normalizedTexts.getOrInsert(columnLayout, new Set()).add(trimAndLowercaseText(value));
          continue;
        }
        const weights = this.#weights
          .getOrInsert(columnLayout, new Map())
          .getOrInsert(trimAndLowercaseText(value), new Map());
        const isStored = !columnLayout.foreignKey && columnLayout.column.stored?.includes(value);
        weights.set(value, isStored ? Number.POSITIVE_INFINITY : (weights.get(value) ?? 0) + weight);
      }
    }
  }

  /**
   * Changes a literal or a value of the column that differs from the preferred spelling only in case or surrounding
   * spaces. Any other such value was made to test `lower` or `trim`, and stays, as does a stored one that tests them.
   */
  respell(columnLayout: ColumnLayout, value: Cell): Cell {
    if (typeof value !== "string") return value;
    const foldedText = trimAndLowercaseText(value);
    const weights = this.#weights.get(columnLayout)?.get(foldedText);
    if (!weights) return value;
    const { stored, values } = columnLayout.column;
    const isColumnValue = stored?.includes(value) || values.includes(value);
    if (!weights.has(value) && (!isColumnValue || this.#normalizedTexts.get(columnLayout)?.has(foldedText)))
      return value;
    return maxBy(weights, ([, weight]) => weight)?.[0] ?? value;
  }
}

function trimAndLowercaseText(text: string): string {
  return text.trim().toLowerCase();
}
