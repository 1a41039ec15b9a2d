import { UserError } from "../../../errors.js";
import type { TableSchema } from "../catalog/catalog.js";
import type { DataRule, StatusRule } from "../catalog/definition.js";
import type { SchemaNameResolver } from "../catalog/name-resolver.js";

const NUMBER = String.raw`(-?\d+(?:\.\d+)?)`;

/** The parts of a rule's text, resolved against the schema. */
interface RuleParts {
  /** The first column, and any others that " + " joins to it. */
  column: string;
  columns: string[];
  /** The groups of the form's pattern. */
  groups: string[];
  /** Returns the name of a column of the rule's own table. */
  getOwnColumn(id?: string): string;
  resolveColumns(ids?: string): [TableSchema, string[]];
  /** Throws unless `isValid`. */
  check(isValid: boolean, requirement: string): void;
}

/** The text that follows a rule's first column: as an error shows it, as a pattern, and as a rule. */
const RULE_FORMS: [usage: string, pattern: string, parse: (parts: RuleParts) => DataRule][] = [
  ["is unique", "is unique", ({ column }) => ({ kind: "unique", column })],
  ["is never blank", "is never blank", ({ column }) => ({ kind: "filled", column })],
  ["is never in the future", "is never in the future", ({ column }) => ({ kind: "past", column })],
  [
    "is at least N",
    `is at least ${NUMBER}`,
    ({ column, groups }) => ({ kind: "range", column, min: Number(groups[0]) }),
  ],
  [
    "is between N and N",
    `is between ${NUMBER} and ${NUMBER}`,
    ({ column, groups, check }) => {
      const [min, max] = [Number(groups[0]), Number(groups[1])];
      check(min <= max, "must have the smaller number first");
      return { kind: "range", column, min, max };
    },
  ],
  [
    "refers to TABLE.COLUMN",
    "refers to (.+)",
    ({ columns, groups, resolveColumns, check }) => {
      const [parent, parentColumns] = resolveColumns(groups[0]);
      check(columns.length === parentColumns.length, "needs as many columns on each side");
      return { kind: "reference", columns, parent: parent.name, parentColumns };
    },
  ],
  [
    "determines TABLE.COLUMN",
    "determines (.+)",
    ({ column, groups, getOwnColumn }) => ({ kind: "determines", column, dependent: getOwnColumn(groups[0]) }),
  ],
  [
    "is at most TABLE.COLUMN",
    "is at most (.+)",
    ({ column, groups, getOwnColumn }) => ({ kind: "ordered", low: column, high: getOwnColumn(groups[0]) }),
  ],
  [
    "is not before TABLE.COLUMN via TABLE.COLUMN",
    "is not before (.+) via (.+)",
    ({ column, groups, getOwnColumn, resolveColumns }) => {
      const [parent, [parentColumn = ""]] = resolveColumns(groups[0]);
      return { kind: "follows", column, via: getOwnColumn(groups[1]), parent: parent.name, parentColumn };
    },
  ],
  [
    "equals TABLE.COLUMN plus TABLE.COLUMN minus TABLE.COLUMN",
    "equals (.+)",
    ({ column, groups, getOwnColumn }) => {
      const operands = [...`plus ${groups[0]}`.matchAll(/(plus|minus) (.+?)(?= plus | minus |$)/gi)];
      const listColumns = (operator: string): string[] =>
        operands.flatMap(([, other, id]) => (other?.toLowerCase() === operator ? getOwnColumn(id) : []));
      return { kind: "sum", total: column, added: listColumns("plus"), subtracted: listColumns("minus") };
    },
  ],
  ...(["filled", "blank", "zero"] as const).map((state): (typeof RULE_FORMS)[number] => [
    `${formatStatusRuleState(state)} TABLE.COLUMN is VALUE or VALUE`,
    `${formatStatusRuleState(state)} (.+?) is (.+)`,
    ({ column, groups: [status, list = ""], getOwnColumn }) => {
      const values = list
        .toLowerCase()
        .split(" or ")
        .map((value) => value.replace(/^'(.*)'$/, "$1"));
      return { kind: "status", column, state, status: getOwnColumn(status), values: values.sort() };
    },
  ]),
  [
    "is the age in YEAR from TABLE.COLUMN",
    String.raw`is the age in (\d{4}) from (.+)`,
    ({ column, groups, getOwnColumn }) => ({
      kind: "age",
      age: column,
      birth: getOwnColumn(groups[1]),
      year: Number(groups[0]),
    }),
  ],
];

function formatStatusRuleState(state: StatusRule["state"]): string {
  return `is ${state} ${state === "filled" ? "when" : "unless"}`;
}

/** Formats `rule` in the syntax that owners read and write. `parseDataRule` is the inverse. */
export function formatDataRule(table: string, rule: DataRule): string {
  const formatColumnIds = (tableName: string, columns: string[]): string =>
    columns.map((name) => `${tableName}.${name}`).join(" + ");
  switch (rule.kind) {
    case "reference":
      return `${formatColumnIds(table, rule.columns)} refers to ${formatColumnIds(rule.parent, rule.parentColumns)}`;
    case "unique":
      return `${table}.${rule.column} is unique`;
    case "filled":
      return `${table}.${rule.column} is never blank`;
    case "determines":
      return `${table}.${rule.column} determines ${table}.${rule.dependent}`;
    case "ordered":
      return `${table}.${rule.low} is at most ${table}.${rule.high}`;
    case "follows":
      return `${table}.${rule.column} is not before ${rule.parent}.${rule.parentColumn} via ${table}.${rule.via}`;
    case "past":
      return `${table}.${rule.column} is never in the future`;
    case "range":
      return `${table}.${rule.column} is ${rule.max === undefined ? `at least ${rule.min}` : `between ${rule.min} and ${rule.max}`}`;
    case "sum": {
      const sum = rule.added.map((name) => `${table}.${name}`).join(" plus ");
      return [`${table}.${rule.total} equals ${sum}`, ...rule.subtracted.map((name) => `${table}.${name}`)].join(
        " minus ",
      );
    }
    case "status":
      return `${table}.${rule.column} ${formatStatusRuleState(rule.state)} ${table}.${rule.status} is ${rule.values.join(" or ")}`;
    case "age":
      return `${table}.${rule.age} is the age in ${rule.year} from ${table}.${rule.birth}`;
  }
}

export function parseDataRule<Table extends TableSchema>(
  text: string,
  resolver: SchemaNameResolver<Table>,
): [Table, DataRule] {
  const check = (isValid: boolean, requirement: string): void => {
    if (!isValid) throw new UserError(`"${text}" ${requirement}.`);
  };
  for (const [, pattern, parse] of RULE_FORMS) {
    const [, subject, ...groups] = new RegExp(`^(.+?) ${pattern}$`, "i").exec(text.trim()) ?? [];
    if (!subject) continue;
    const resolveColumns = (ids = ""): [Table, string[]] => resolveColumnList(ids, resolver);
    const [table, columns] = resolveColumns(subject);
    const getOwnColumn = (id?: string): string => {
      const [otherTable, names] = resolveColumns(id);
      check(otherTable === table && names.length === 1, "must be about single columns of one table");
      return names[0] as string;
    };
    const rule = parse({ column: columns[0] as string, columns, groups, getOwnColumn, resolveColumns, check });
    if (rule.kind !== "reference") getOwnColumn(subject);
    return [table, rule];
  }
  const usages = RULE_FORMS.map(([usage]) => `"${usage}"`).join(", ");
  throw new UserError(`"${text}" is not a rule. Write TABLE.COLUMN, then one of ${usages}.`);
}

function resolveColumnList<Table extends TableSchema>(
  text: string,
  resolver: SchemaNameResolver<Table>,
): [Table, string[]] {
  const [first = "", ...rest] = resolver.findColumn(text) ? [text] : text.split(" + ");
  const [table, column] = resolver.getColumn(first);
  const others = rest.map((id) => resolver.getColumn(id));
  if (others.some(([otherTable]) => otherTable !== table))
    throw new UserError(`"${text}" must be columns of one table.`);
  return [table, [column.name, ...others.map(([, other]) => other.name)]];
}
