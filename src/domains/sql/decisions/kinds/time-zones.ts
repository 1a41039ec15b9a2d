import { unique } from "../../../../collections.js";
import type { ExpressionNode } from "../../ast/nodes.js";
import { formatStringLiteral } from "../../ast/syntax.js";
import { createReplacementEdit } from "../../ast/text-edits.js";
import { getConstantValue } from "../../ast/traversal.js";
import { isInstantType } from "../../types/instant-types.js";
import type { SelectEditor } from "../../variants/select-editor.js";
import type { DecisionHandler } from "../decision.js";
import type { EditableQuery } from "../editable-query.js";
import { includeGroupingParentheses } from "../portable-sql.js";
import { findCalendarOperands, stripTimeZones } from "./calendar-uses.js";

/** A timestamp that is read as a calendar date, with any conversion to a time zone around it. */
interface TimestampUse {
  editor: SelectEditor;
  node: ExpressionNode;
  /** A column holds instants or times without a zone. The clock gives an instant. */
  source: "clock" | "instant-column" | "plain-column";
  /** The argument that names the zone, if the calendar function itself has one. */
  zoneArgument?: ExpressionNode;
}

function findTimestampUses({ editors, analysis }: EditableQuery): TimestampUse[] {
  const { lineage, schema, functions, types } = analysis;
  return editors.flatMap((editor) =>
    findCalendarOperands(editor).flatMap((node): TimestampUse | [] => {
      const timestamp = stripTimeZones(analysis, node);
      if (types.get(timestamp).type !== "timestamp") return [];
      const zoneArgument = editor.scope.expressions
        .map((parent) => functions.getSemantics(parent).localTime)
        .find((localTime) => localTime?.operand === node)?.zone;
      if (functions.getSemantics(timestamp).readsClock) return { editor, node, zoneArgument, source: "clock" };
      const [origin] = lineage.get(timestamp).origins;
      if (!origin?.transforms.every(({ name }) => name === "min" || name === "max")) return [];
      const isInstant = isInstantType(analysis.dialect.types, schema.getColumnDefinition(origin.column).declaredType);
      return { editor, node, zoneArgument, source: isInstant ? "instant-column" : "plain-column" };
    }),
  );
}

/** Whether `query` reads a calendar date from a column whose type has a time zone. */
export function readsCalendarOfInstants(query: EditableQuery): boolean {
  return findTimestampUses(query).some(({ source }) => source === "instant-column");
}

/** The time zone in which days, months and years begin. */
export const timeZoneHandler: DecisionHandler = {
  list(query) {
    const zones = findTimestampUses(query).map(({ node, zoneArgument }) => {
      const zone = `${getConstantValue(zoneArgument ?? query.analysis.functions.getZoneConversion(node)?.zone) ?? ""}`;
      return zoneArgument && zone === "UTC" ? "" : zone;
    });
    const [zone, ...otherZones] = unique(zones.filter(Boolean));
    return zones.length > 0 && otherZones.length === 0 ? [{ subject: "", value: zone ?? null }] : [];
  },

  apply(query, { value }) {
    const { analysis } = query;
    const uses = findTimestampUses(query);
    const edits = uses.map(({ editor, node, source, zoneArgument }) => {
      const zone = formatStringLiteral(analysis.syntax, value ?? "UTC");
      if (zoneArgument) return createReplacementEdit(zoneArgument, zone);
      const timestamp = analysis.getText(stripTimeZones(analysis, node));
      if (value === null) return createReplacementEdit(includeGroupingParentheses(editor, node), timestamp);
      const isInstant = source !== "plain-column";
      const call = analysis.syntax.formatLocalTime?.(timestamp, zone, isInstant);
      if (call) return createReplacementEdit(node, call);
      // Values of a type without a time zone are taken to be UTC.
      const text = `${timestamp}${isInstant ? "" : " AT TIME ZONE 'UTC'"} AT TIME ZONE ${zone}`;
      // `::` binds more tightly than AT TIME ZONE.
      const isCastOperand = editor.tokens.getWord(editor.tokens.getLastIndex(node) + 1) === "::";
      return createReplacementEdit(node, isCastOperand ? `(${text})` : text);
    });
    return uses.length > 0 ? query.edit(edits) : undefined;
  },
};
