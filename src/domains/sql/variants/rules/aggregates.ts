import { addAliasRemovalEdits } from "../alias-edits.js";
import { groupAggregateCalls, renameCall, replaceCalls, replaceWithFirstOperand } from "../call-edits.js";
import type { SelectEditor } from "../select-editor.js";
import type { EditProposal, VariantRule } from "../variant-rule.js";

export const swapMinMax: VariantRule = {
  kind: "min-for-max",
  weight: 0.01,
  *proposeEdits(editor) {
    // In a subquery the choice is often ambiguous, as in "older than any teacher".
    const weightFactor = editor.scope.role === "values" ? 3 : 1;
    for (const { edits } of proposeAggregateReplacements(editor, { min: ["MAX"], max: ["MIN"] }))
      yield { edits, weightFactor };
  },
};

export const replaceAggregate: VariantRule = {
  kind: "other-aggregate",
  weight: 0.2,
  *proposeEdits(editor) {
    for (const { edits } of proposeAggregateReplacements(editor, { sum: ["AVG", "MAX"], avg: ["SUM"], max: ["SUM"] }))
      yield { edits, weightFactor: 0.05 };
    const numericColumns = editor.ranges.flatMap((range) =>
      (range.table?.columns ?? [])
        .filter((column) => column.holds === "number" && column.type !== "text")
        .map((column) => editor.formatColumnReference(range, column.name)),
    );
    for (const [call, occurrences] of groupAggregateCalls(editor)) {
      if (call.name === "sum") {
        // A total that only ranks groups is not in the output, so no card shows it to be the wrong measure.
        const isHidden = occurrences.every(({ start }) => start >= (editor.query.orderBy[0]?.start ?? Infinity));
        yield {
          edits: addAliasRemovalEdits(editor, replaceCalls(occurrences, "COUNT(*)")),
          weightFactor: isHidden ? 1 : 0.07,
        };
      }
      for (const numericColumn of call.name === "count" ? numericColumns : []) {
        yield {
          edits: addAliasRemovalEdits(editor, replaceCalls(occurrences, `SUM(${numericColumn})`)),
          weightFactor: 0.05 / numericColumns.length,
        };
      }
    }
  },
};

/** `count(email)` excludes NULLs, and `count(*)` does not. */
export const toggleNullCounting: VariantRule = {
  kind: "count-blanks",
  weight: 0.2,
  *proposeEdits(editor) {
    for (const [call, occurrences] of groupAggregateCalls(editor)) {
      if (call.name !== "count") continue;
      const countedColumn = editor.resolveColumn(call.operands[0]);
      if (countedColumn?.hasNulls || call.distinct)
        yield { edits: replaceCalls(occurrences, "COUNT(*)"), weightFactor: call.distinct ? 0.5 : 1 };
      const nullableColumns = editor.ranges.flatMap((range) =>
        (range.table?.columns ?? [])
          .filter((column) => column.hasNulls)
          .map((column) => editor.formatColumnReference(range, column.name)),
      );
      for (const column of call.operands.length === 0 ? nullableColumns : []) {
        yield { edits: replaceCalls(occurrences, `COUNT(${column})`), weightFactor: 0.05 / nullableColumns.length };
      }
    }
  },
};

export const dropAggregate: VariantRule = {
  kind: "drop-aggregate",
  weight: 0.025,
  *proposeEdits(editor) {
    const calls = editor.aggregates;
    if (
      !editor.isOutput ||
      editor.select.having ||
      calls.length === 0 ||
      calls.some((call) => call.operands.length !== 1)
    )
      return;
    const edits = addAliasRemovalEdits(
      editor,
      calls.map((call) => replaceWithFirstOperand(editor, call)),
    );
    yield { edits: editor.select.groupBy.length > 0 ? [...edits, ...editor.editClauses({ groupBy: [] })] : edits };
  },
};

/** Returns a count or another aggregate of the rows instead of the rows. */
export const addAggregate: VariantRule = {
  kind: "add-aggregate",
  weight: 0.015,
  *proposeEdits(editor) {
    if (!editor.isOutput || editor.query.limit) return;
    const [item, ...otherItems] = editor.select.items;
    if (editor.select.groupBy.length > 0 && editor.select.having) {
      const groupedQuery = editor.formatWithChanges({ orderBy: [] });
      yield {
        edits: editor.editClauses({
          distinct: false,
          items: ["COUNT(*)"],
          from: [`(${groupedQuery}) AS matches`],
          where: [],
          groupBy: [],
          having: [],
          orderBy: [],
        }),
      };
    }
    if (editor.isGrouped || !item) return;
    const value = editor.getText(item.expression);
    const column = otherItems.length === 0 ? editor.resolveColumn(item.expression) : undefined;
    const count = column && editor.select.distinct ? `COUNT(DISTINCT ${value})` : "COUNT(*)";
    const numericAggregates =
      column?.holds === "number" ? ["SUM", "AVG", "MAX", "MIN"].map((name) => `${name}(${value})`) : [];
    for (const aggregate of [count, ...numericAggregates])
      yield {
        edits: editor.editClauses({ distinct: false, items: [aggregate], orderBy: [] }),
        weightFactor: aggregate === count ? 1 : 0.3,
      };
  },
};

function* proposeAggregateReplacements(
  editor: SelectEditor,
  replacements: Record<string, string[]>,
): Iterable<EditProposal> {
  for (const [call, occurrences] of groupAggregateCalls(editor)) {
    for (const name of replacements[call.name] ?? []) {
      yield {
        edits: addAliasRemovalEdits(
          editor,
          occurrences.map((occurrence) => renameCall(occurrence, name)),
        ),
      };
    }
  }
}
