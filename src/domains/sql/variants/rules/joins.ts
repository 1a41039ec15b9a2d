import { getAt, unique } from "../../../../collections.js";
import type { RangeVariable } from "../../analysis/scope.js";
import type { ExpressionNode } from "../../ast/nodes.js";
import { createReplacementEdit, type TextEdit } from "../../ast/text-edits.js";
import { asOperationNode } from "../../ast/traversal.js";
import { findForeignKeyJoins, isRowPreservingLookup } from "../foreign-key-joins.js";
import type { SelectEditor } from "../select-editor.js";
import { getLabelColumns } from "../similarity.js";
import type { EditProposal, VariantRule } from "../variant-rule.js";

/** Removes a table that is referenced only in its own join condition. */
export const dropJoin: VariantRule = {
  kind: "drop-join",
  weight: 0.05,
  *proposeEdits(editor) {
    const { ranges, clauses } = editor;
    for (const [index, range] of ranges.entries()) {
      const on = editor.joinChain[Math.max(index - 1, 0)]?.on;
      if (!on || editor.findColumnReferences(range).length > editor.findColumnReferences(range, on).length) continue;
      if (isRowPreservingLookup(editor, range, on)) continue;
      const from =
        index > 0
          ? clauses.from.toSpliced(index, 1)
          : [editor.getText(getAt(ranges, 1).relation), ...clauses.from.slice(2)];
      yield { edits: editor.editClauses({ from }) };
    }
  },
};

/** Joins a related table, which drops unmatched rows and repeats the others once per match. */
export const addJoin: VariantRule = {
  kind: "add-join",
  weight: 0.02,
  *proposeEdits(editor) {
    const joins = editor.scope.role === "exists" ? [] : findForeignKeyJoins(editor);
    const clauses = joins.length > 0 ? editor.qualifiedClauses : editor.clauses;
    for (const { text, isLookup } of joins) {
      yield {
        edits: editor.editClauses({ ...clauses, from: [...clauses.from, text] }),
        weightFactor: (isLookup ? 0.3 : 1) / joins.length,
      };
    }
  },
};

/** Selects a customer's name instead of `customer_id`. */
export const replaceForeignKeyWithLabel: VariantRule = {
  kind: "look-up-name",
  weight: 0.05,
  *proposeEdits(editor) {
    for (const [index, item] of editor.isOutput ? editor.select.items.entries() : []) {
      const column = editor.resolveColumn(item.expression);
      for (const { text, isLookup, range, table, foreignKey } of column ? findForeignKeyJoins(editor) : []) {
        if (!isLookup || range !== column?.range || getAt(foreignKey.columnPairs, 0)[0] !== column.name) continue;
        const { qualifiedClauses } = editor;
        for (const [rank, label] of getLabelColumns(table).slice(0, 2).entries()) {
          const labelReference = editor.formatTableColumn(table, label.name);
          const labeledClauses = {
            ...qualifiedClauses,
            items: qualifiedClauses.items.with(index, labelReference),
            from: [...qualifiedClauses.from, text],
          };
          const weightFactor = rank === 0 ? 1 : 0.3;
          const groupKeys = qualifiedClauses.groupBy;
          yield {
            edits: editor.editClauses({
              ...labeledClauses,
              groupBy: groupKeys.length > 0 ? [...groupKeys, labelReference] : [],
            }),
            weightFactor,
          };
          if (`${groupKeys}` === editor.getText(item.expression, true))
            yield { edits: editor.editClauses({ ...labeledClauses, groupBy: [labelReference] }), weightFactor };
        }
      }
    }
  },
};

/** A base table column on one side of a join condition, with the SELECT that reads its table. */
interface MatchedColumn {
  editor: SelectEditor;
  node: ExpressionNode;
  range: RangeVariable;
  name: string;
}

/** Lists the columns of two tables that a join matches, or that `=` or IN matches through a subquery. */
function listColumnMatches(editor: SelectEditor): [MatchedColumn, MatchedColumn][] {
  const resolveOperand = (operand: ExpressionNode | undefined): MatchedColumn | undefined => {
    const subqueryEditor = editor.findSubqueryEditor(operand);
    const node = subqueryEditor?.select.items[0]?.expression ?? operand;
    const column = (subqueryEditor ?? editor).resolveColumn(node);
    return node && column && { editor: subqueryEditor ?? editor, node, range: column.range, name: column.name };
  };
  const subqueryMatches = editor
    .findOperations("=", "in", "not in")
    .flatMap(({ operands }) => (operands[1]?.kind === "subquery" ? [operands] : []));
  return [...editor.analysis.getColumnEqualities(editor.scope), ...subqueryMatches].flatMap((operands) => {
    const [left, right] = operands.map(resolveOperand);
    return left && right && left.range !== right.range ? [[left, right]] : [];
  });
}

/** Returns the names of the columns on which each single-column foreign key joins the tables of `left` and `right`. */
function listJoinPaths(left: MatchedColumn, right: MatchedColumn): [string, string][] {
  return left.editor.analysis.schema.foreignKeys.flatMap(({ child, parent, columnPairs }) => {
    if (columnPairs.length > 1) return [];
    const [childColumn, parentColumn] = getAt(columnPairs, 0);
    const paths: [string, string][] = [];
    if (child === left.range.table && parent === right.range.table) paths.push([childColumn, parentColumn]);
    if (child === right.range.table && parent === left.range.table) paths.push([parentColumn, childColumn]);
    return paths;
  });
}

/** Also replaces the column in GROUP BY, if that is what a subquery selects. */
function replaceMatchedColumn({ editor, node, range }: MatchedColumn, name: string): TextEdit[] {
  const { select, analysis } = editor;
  const groupKeys = select.groupBy.filter(
    (key) =>
      node === select.items[0]?.expression && analysis.getExpressionForm(key) === analysis.getExpressionForm(node),
  );
  return [node, ...groupKeys].map((span) => createReplacementEdit(span, editor.formatColumnReference(range, name)));
}

/** Matches the same two tables on a different foreign key, or on a foreign key if the query uses none. */
export const changeJoinColumns: VariantRule = {
  kind: "other-join-path",
  weight: 0.2,
  *proposeEdits(editor) {
    for (const [left, right] of listColumnMatches(editor)) {
      // In `price = (SELECT price FROM t ...)` on the same table, the match is no join.
      if (left.editor !== right.editor && left.range.table === right.range.table) continue;
      const paths = listJoinPaths(left, right);
      const otherPaths = paths.filter(([from, to]) => from !== left.name || to !== right.name);
      for (const [from, to] of otherPaths) {
        const edits = [...replaceMatchedColumn(left, from), ...replaceMatchedColumn(right, to)];
        yield { edits, weightFactor: otherPaths.length === paths.length ? 1 : 0.5 };
      }
    }
  },
};

/** Where two foreign keys lead to one table, such as a match's home and away team, joins on either of them. */
export const joinOnEitherForeignKey: VariantRule = {
  kind: "either-join-path",
  weight: 0.05,
  *proposeEdits(editor) {
    for (const [left, right] of listColumnMatches(editor)) {
      const paths = listJoinPaths(left, right);
      if (paths.length !== 2 || right.editor !== editor || left.range.table === right.range.table) continue;
      const conditions = paths.map(
        ([from, to]) =>
          `${editor.formatColumnReference(left.range, from)} = ${editor.formatColumnReference(right.range, to)}`,
      );
      const equality = editor.findOperations("=").find(({ operands }) => operands[0] === left.node);
      if (equality) yield { edits: [createReplacementEdit(equality, `(${conditions.join(" OR ")})`)] };
    }
    yield* proposeGroupingByEitherForeignKey(editor);
  },
};

/** For one table that is grouped by one of two such foreign keys: groups by the parent's key instead. */
function* proposeGroupingByEitherForeignKey(editor: SelectEditor): Iterable<EditProposal> {
  const [groupKey, ...otherKeys] = editor.select.groupBy;
  const column = editor.ranges.length === 1 && otherKeys.length === 0 ? editor.resolveColumn(groupKey) : undefined;
  if (!column) return;
  for (const [table, joins] of Map.groupBy(findForeignKeyJoins(editor), (join) => join.table)) {
    const [, parentColumn] =
      joins.flatMap(({ foreignKey }) => foreignKey.columnPairs).find(([name]) => name === column.name) ?? [];
    if (!parentColumn || joins.length !== 2 || !joins.every(({ isLookup }) => isLookup)) continue;
    const references = editor.scope.expressions.filter((node) => editor.resolveColumn(node)?.name === column.name);
    const parentKey = editor.formatTableColumn(table, parentColumn);
    const clauses = editor.readClauses(true, new Map(references.map((node) => [node, parentKey])));
    const join = `JOIN ${editor.formatTableName(table)} ON ${joins.map(({ condition }) => condition).join(" OR ")}`;
    yield { edits: editor.editClauses({ ...clauses, from: [...clauses.from, join] }) };
  }
}

/** Joins two tables that have no foreign key between them through a third table that is related to both. */
export const addIntermediateJoin: VariantRule = {
  kind: "join-through",
  weight: 0.2,
  *proposeEdits(editor) {
    for (const [index, { type, on }] of editor.joinChain.entries()) {
      const range = getAt(editor.ranges, index + 1);
      const joinedRanges = asOperationNode(on, "=")?.operands.map((operand) => editor.resolveColumn(operand)?.range);
      const otherRange = joinedRanges?.includes(range)
        ? joinedRanges.find((joinedRange) => joinedRange !== range)
        : undefined;
      const tables = [range.table, otherRange?.table];
      const hasForeignKey = editor.analysis.schema.foreignKeys.some(
        ({ child, parent }) => tables.includes(child) && tables.includes(parent),
      );
      if (!otherRange || hasForeignKey || type !== "inner") continue;
      const { qualifiedClauses } = editor;
      const joins = findForeignKeyJoins(editor);
      for (const firstJoin of joins.filter((join) => join.range === otherRange)) {
        for (const secondJoin of joins.filter((join) => join.range === range && join.table === firstJoin.table)) {
          const from = qualifiedClauses.from.toSpliced(
            index + 1,
            1,
            firstJoin.text,
            `JOIN ${editor.getText(range.relation)} ON ${secondJoin.condition}`,
          );
          yield {
            edits: editor.editClauses({ ...qualifiedClauses, from }),
            weightFactor: firstJoin.isLookup && secondJoin.isLookup ? 0.2 : 1,
          };
        }
      }
    }
  },
};

/** Substitutes another table that has every referenced column, such as `archived_orders` for `orders`. */
export const replaceTable: VariantRule = {
  kind: "other-table",
  weight: 0.03,
  *proposeEdits(editor) {
    const { schema, syntax } = editor.analysis;
    for (const range of editor.ranges) {
      const references = editor.findColumnReferences(range).filter((node) => node.kind === "column");
      const usedColumns = unique(references.map(({ name }) => syntax.normalizeIdentifier(name)));
      if (!range.table || usedColumns.length < 2) continue;
      const replacementTables = schema
        .findTablesWithColumns(usedColumns)
        .filter((table) => editor.ranges.every((otherRange) => otherRange.table !== table));
      const { alias } = range.relation;
      const qualifiedReferences = alias ? [] : references.filter(({ qualifier }) => qualifier !== undefined);
      for (const table of replacementTables) {
        const relationEdit = createReplacementEdit(
          range.relation,
          editor.formatTableName(table) + (alias ? ` AS ${editor.formatRangeName(range)}` : ""),
        );
        const columnEdits = qualifiedReferences.map((node) =>
          createReplacementEdit(node, editor.formatTableColumn(table, node.name)),
        );
        yield { edits: [relationEdit, ...columnEdits], weightFactor: 1 / replacementTables.length };
      }
    }
  },
};
