import type { Span } from "./nodes.js";

/** Replaces `span` with `text`. An empty `span` is an insertion. */
export interface TextEdit {
  span: Span;
  text: string;
}

export function createReplacementEdit(span: Span, text: string): TextEdit {
  return { span, text };
}

export function createInsertionEdit(position: number, text: string): TextEdit {
  return { span: { start: position, end: position }, text };
}

/**
 * Returns the part of `sql` in the span `within`, with `edits` applied. The edits must not overlap. Insertions at the
 * same position keep their order.
 */
export function applyTextEdits(sql: string, edits: TextEdit[], within: Span = { start: 0, end: sql.length }): string {
  let result = "";
  let position = within.start;
  for (const { span, text } of edits.toSorted((a, b) => a.span.start - b.span.start || a.span.end - b.span.end)) {
    result += sql.slice(position, span.start) + text;
    position = span.end;
  }
  return result + sql.slice(position, within.end);
}
