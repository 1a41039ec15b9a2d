import { maxBy, unique } from "../../../collections.js";
import { type DataRule, getForeignKeys, isDeclaredUnique } from "../catalog/definition.js";
import { type DraftColumn, type DraftTable, getDistinctTexts } from "./draft-table.js";
import { getEntityName, isKeyColumnName, toNamePhrase } from "./name-heuristics.js";

/** A column that a foreign key could reference. */
interface ReferenceTarget {
  table: DraftTable;
  column: DraftColumn;
  values: Set<string>;
  /** The last word of the table's name, in the singular. */
  noun: string;
}

const ROLE_NAME =
  /\b(owner|assignee|author|creator|requester|approver|reviewer|sender|recipient|actor) (id|uuid)$|^\w+ed (by|to)( id)?$/;
const PERSON_TABLE_NOUN = /^(user|employee|agent|staff|member|person|rep)$/;
/** A key of another system. */
const EXTERNAL_NAME = /^(external|legacy|remote)\b/;

const MIN_MATCH_FRACTION = 0.9;
/**
 * Without a matching name, this many distinct text values are required. Numbers do not count, because small ones occur
 * in every key.
 */
const MIN_DISTINCT_TEXTS = 5;

/** Returns a function that infers a table's undeclared foreign keys from column names and values. */
export function createForeignKeyFinder(tables: DraftTable[]): (table: DraftTable) => DataRule[] {
  const targets = tables.flatMap(findForeignKeyTargets);
  const targetsByName = Map.groupBy(
    targets.flatMap((target) => guessForeignKeyColumnNames(target).map((name) => ({ name, target }))),
    ({ name }) => name,
  );
  const targetsByValue = new Map<string, ReferenceTarget>();
  for (const target of targets)
    for (const value of target.values) if (isNonNumericText(value)) targetsByValue.set(value, target);

  const findTarget = (table: DraftTable, column: DraftColumn): ReferenceTarget | undefined => {
    const values = [...getDistinctTexts(column)];
    const isOwnKey = isDeclaredUnique(table, column.name) && table.primaryKey.includes(column.name);
    const isCandidate = (target: ReferenceTarget): boolean =>
      target.column !== column && isCompatibleForeignKeyTarget(column, values, target);
    // "ship to customer id" may reference "customer id", so successively shorter suffixes are tried.
    const words = toNamePhrase(column.name).split(" ");
    const suffixes = words
      .map((_, index) => words.slice(index).join(""))
      .slice(0, isOwnKey ? 1 : Math.max(1, words.length - 1));
    for (const suffix of suffixes) {
      const candidates = (targetsByName.get(suffix) ?? []).map(({ target }) => target).filter(isCandidate);
      const namedAfterTable = candidates.filter((target) =>
        suffix.startsWith(getEntityName(target.table.name).replaceAll(" ", "")),
      );
      const parents = namedAfterTable.length > 0 || isOwnKey ? namedAfterTable : candidates;
      const refersToOwnTable = isOwnKey && suffix.startsWith(getEntityName(table.name).replaceAll(" ", ""));
      if (parents.length === 1 && !refersToOwnTable) return parents[0];
    }
    if (isOwnKey) return undefined;
    if (/^(parent|manager|supervisor) id$|^report to$/.test(words.join(" "))) {
      return targets.find((target) => target.table === table && isCandidate(target));
    }
    const namedTarget = findKeyTargetByTableWord(
      words,
      targets.filter((target) => target.table !== table),
      isCandidate,
    );
    if (namedTarget) return namedTarget;
    const valueTarget =
      values.filter(isNonNumericText).length >= MIN_DISTINCT_TEXTS ? targetsByValue.get(values[0] ?? "") : undefined;
    return valueTarget?.table.complete && valueTarget.table !== table && isCandidate(valueTarget)
      ? valueTarget
      : undefined;
  };

  return (table) => {
    const declaredColumns = new Set(getForeignKeys(table).flatMap((key) => key.columns));
    return table.columns.flatMap((column): DataRule[] => {
      const isEligible =
        !declaredColumns.has(column.name) && !column.generated && !["date", "flag", "opaque"].includes(column.holds);
      const target = isEligible && !column.fractions ? findTarget(table, column) : undefined;
      if (!target) return [];
      return [
        { kind: "reference", columns: [column.name], parent: target.table.name, parentColumns: [target.column.name] },
      ];
    });
  };
}

/**
 * Matches `rep_id` with `sales_reps` and `sub_id` with `subscriptions`, or else a role such as `assignee_id` or
 * `created_by` with a table of people. Returns undefined unless exactly one such table suits the column's values.
 */
function findKeyTargetByTableWord(
  words: string[],
  targets: ReferenceTarget[],
  isCandidate: (target: ReferenceTarget) => boolean,
): ReferenceTarget | undefined {
  const phrase = words.join(" ");
  const [, noun] = /(\p{L}{3,}) (?:id|uuid|key)$/u.exec(phrase) ?? [];
  const isRole = ROLE_NAME.test(phrase);
  if (!noun && !isRole) return undefined;
  const named = noun ? targets.filter((target) => target.noun.startsWith(noun)) : [];
  const people = isRole ? targets.filter((target) => PERSON_TABLE_NOUN.test(target.noun)) : [];
  const [first, second] = (named.length > 0 ? named : people).filter(isCandidate);
  return second || EXTERNAL_NAME.test(phrase) ? undefined : first;
}

/**
 * Returns at most one target: the single-column primary key or, without a primary key, an ID column that is unique in
 * the sample.
 */
function findForeignKeyTargets(table: DraftTable): ReferenceTarget[] {
  const idPhrases = ["id", `${getEntityName(table.name)} id`];
  const column =
    table.primaryKey.length > 0
      ? table.columns.find(({ name }) => table.primaryKey.length === 1 && name === table.primaryKey[0])
      : maxBy(
          table.columns.filter(
            (candidate) =>
              idPhrases.includes(toNamePhrase(candidate.name)) &&
              getDistinctTexts(candidate).size === candidate.cells.length,
          ),
          ({ name }) => name.length,
        );
  const noun = getEntityName(table.name).split(" ").at(-1) ?? "";
  return column ? [{ table, column, values: getDistinctTexts(column), noun }] : [];
}

/** Returns the likely names, without spaces, of a column that references this target. */
function guessForeignKeyColumnNames({ table, column }: ReferenceTarget): string[] {
  const entityName = getEntityName(table.name);
  const key = toNamePhrase(column.name);
  const names = [entityName, `${entityName} id`, `id ${entityName}`, `${entityName} ${key}`];
  if (key.includes(" ") && (isKeyColumnName(column.name) || /\b(code|number|no)$/.test(key))) names.push(key);
  return unique(names.map((name) => name.replaceAll(" ", "")));
}

function isCompatibleForeignKeyTarget(column: DraftColumn, values: string[], target: ReferenceTarget): boolean {
  if (values.length === 0 || target.values.size === 0)
    return column.holds === "key" && hasSameStorageType(column, target);
  // A partial sample of the parent cannot disprove a name match, so the name suffices, but only for a key column.
  if (!target.table.complete && column.holds === "key" && hasSameStorageType(column, target)) return true;
  return values.filter((value) => target.values.has(value)).length >= MIN_MATCH_FRACTION * values.length;
}

function hasSameStorageType(column: DraftColumn, target: ReferenceTarget): boolean {
  return column.storedAs === target.column.storedAs && (column.type === "uuid") === (target.column.type === "uuid");
}

function isNonNumericText(value: string): boolean {
  return value.length > 1 && Number.isNaN(Number(value));
}
