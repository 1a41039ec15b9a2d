import { getAt, unique } from "../../../../collections.js";
import type { Cell } from "../../../scene.js";
import type { ColumnPredicate, Transform } from "../../analysis/facts.js";
import type { ColumnDefinition } from "../../catalog/definition.js";
import { parseJsonOrText, parseJsonPath, setJsonMember } from "../../solver/operations/json.js";

const ARRAY_ELEMENT = /"(?:[^"\\]|\\.)*"|[^,{}\s][^,{}]*/g;
const JSON_ACCESSORS: Transform["name"][] = ["json-scalar", "json-document", "subscript"];
const KEY_TESTS: Transform["name"][] = ["has key", "has any key", "has every key"];
/** These return a JSON document, or compare with one. */
const DOCUMENT_TRANSFORMS: Transform["name"][] = ["json-document", "contains", "contained by"];

/**
 * Returns arrays or JSON documents that have `result` where the predicate reads. Undefined for a predicate on the whole
 * value.
 */
export function buildArrayOrJsonValues(
  result: Cell,
  { transforms }: Pick<ColumnPredicate, "transforms">,
  column: ColumnDefinition,
): string[] | undefined {
  if (transforms.length === 0) return undefined;
  if (column.array) return buildArraysContaining(result, transforms, column);
  const path = transforms.flatMap(({ name, constants }) =>
    JSON_ACCESSORS.includes(name) ? constants.flatMap(parseJsonPath) : [],
  );
  if (column.type !== "json" && path.length === 0) return undefined;
  const operator = getAt(transforms, transforms.length - 1).name;
  const leaves = KEY_TESTS.includes(operator)
    ? parseArrayElements(result).map((key) => ({ [key.replaceAll('"', "")]: 1 }))
    : [DOCUMENT_TRANSFORMS.includes(operator) ? parseJsonOrText(result) : result];
  return leaves.map((leaf) => JSON.stringify(setJsonMember(undefined, path, leaf)));
}

/**
 * Returns the required elements alone, after another element, and one by one, to distinguish "any", "all" and "first".
 */
function buildArraysContaining(
  result: Cell,
  through: ColumnPredicate["transforms"],
  column: ColumnDefinition,
): string[] {
  const elementPool = unique(column.values.flatMap(parseArrayElements));
  const testsLength = through.some(({ name }) => name === "array-length");
  if (testsLength) return [`{${elementPool.slice(0, Number(result))}}`];
  const requiredElements = parseArrayElements(result);
  const extraElements = elementPool.filter((element) => !requiredElements.includes(element)).slice(0, 1);
  return [
    requiredElements,
    [...extraElements, ...requiredElements],
    ...requiredElements.map((element) => [element]),
  ].map((elements) => `{${elements}}`);
}

/** Splits an array literal into its elements, which stay quoted. Any other value is a single element. */
function parseArrayElements(value: Cell): string[] {
  const text = String(value);
  if (text.startsWith("{")) return text.match(ARRAY_ELEMENT) ?? [];
  return [/^[\w.-]+$/.test(text) ? text : JSON.stringify(text)];
}
