import { getAt } from "../../collections.js";
import { uncapitalize } from "../../domains/display-names.js";
import { formatPhrase } from "../messages/phrases.js";
import type { CardColumn } from "./table-folding.js";

/** A column's one value. `role` names the referenced row that it belongs to, if it was folded in. */
interface ConstantCell {
  role?: string;
  /** As the column's own table has it. */
  header: string;
  value: string;
  column: CardColumn;
}

/** Returns one sentence for `columns` whose rows are all equal: "In every row: account 1 (not internal, not deleted)." */
export function describeConstantColumns(columns: CardColumn[]): string {
  const cells = columns.map(toConstantCell);
  const roles = new Set(cells.map(({ role }) => role));
  const groups = Map.groupBy(cells, ({ role, header }) => (roles.has(header) ? header : (role ?? header)));
  const phrases = [...groups].flatMap(([name, group]) => {
    const [keys, details] = [group.filter(({ role }) => role !== name), group.filter(({ role }) => role === name)];
    if (details.length === 0) return keys.map(describeCell);
    const values = details.map(describeCell).join(", ");
    if (group.length === 1) return values.startsWith(name) ? values : `${name} ${values}`;
    const parent = [name, ...keys.map(({ value }) => value)].join(" ");
    return formatPhrase("table.everyRowParent", { parent, values });
  });
  return formatPhrase("table.everyRow", { values: phrases.join("; ") });
}

function toConstantCell(column: CardColumn): ConstantCell {
  let { origin } = column;
  while (origin?.column.origin) origin = origin.column.origin;
  // A year or zone is added to the header after folding.
  const header = origin ? origin.column.header + (/ \(.*\)$/.exec(column.header)?.[0] ?? "") : column.header;
  return {
    role: origin && uncapitalize(origin.role),
    header: uncapitalize(header),
    value: getAt(column.cells, 0),
    column,
  };
}

function describeCell({ header, value, column: { isState, format } }: ConstantCell): string {
  const isEvent = isState && (format?.kind === "day" || format?.kind === "timestamp");
  if (isState && value === formatPhrase(isEvent ? "table.null" : "words.no"))
    return formatPhrase("table.notInState", { state: header });
  if (isState && value === formatPhrase("words.yes")) return header;
  if (isEvent || format?.kind === "join-key") return `${header} ${value}`;
  return formatPhrase("table.everyRowValue", { column: header, value });
}
