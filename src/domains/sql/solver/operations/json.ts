import { type Operation, toNumber, toText, type Value } from "../values.js";

const MAX_ARRAY_INDEX = 9;

/** Accepts a key, an index, PostgreSQL's `{a,b}`, or SQLite's `$.a[0]`. */
export function parseJsonPath(path: string | number): (string | number)[] {
  if (typeof path === "number" || !/^[{$[]/.test(path)) return [path];
  return (path.match(/[^{}$.,[\]"']+/g) ?? []).map((segment) => (/^\d+$/.test(segment) ? Number(segment) : segment));
}

export function parseJsonOrText(text: unknown): unknown {
  try {
    return JSON.parse(String(text));
  } catch {
    return text;
  }
}

function getJsonMember(parent: unknown, segment: Value): unknown {
  const isOwn = typeof parent === "object" && parent !== null && Object.hasOwn(parent, toText(segment));
  return isOwn ? (parent as Record<string, unknown>)[toText(segment)] : undefined;
}

/** Returns a copy of `parent` that has `leaf` at `path`, and keeps its other members. */
export function setJsonMember(parent: unknown, [segment, ...path]: Value[], leaf: unknown): unknown {
  if (segment === undefined) return leaf;
  const member = setJsonMember(getJsonMember(parent, segment), path, leaf);
  if (typeof segment !== "number")
    return { ...(typeof parent === "object" && !Array.isArray(parent) && parent), [toText(segment)]: member };
  const elements = Array.isArray(parent) ? [...parent] : [];
  elements[Math.max(0, Math.min(segment, MAX_ARRAY_INDEX))] = member;
  return elements;
}

/** The operands after the document are the segments of the path. */
function createJsonAccessOperation(returnsDocument: boolean): Operation {
  const setLeaf = (document: Value | undefined, path: Value[], leaf: unknown): string =>
    JSON.stringify(setJsonMember(parseJsonOrText(document), path, leaf));
  return {
    evaluate([document, ...path]) {
      const root = parseJsonOrText(document);
      // Malformed JSON is an error, which no CHECK accepts.
      const member = root === document ? "" : (path.reduce(getJsonMember, root) ?? null);
      if (member === null) return null;
      if (returnsDocument || typeof member === "object" || typeof member === "boolean") return JSON.stringify(member);
      return member as string | number;
    },
    invert(result, _, [document, ...path]) {
      const leaf = result instanceof Date ? toText(result) : result;
      const isJsonText = returnsDocument || leaf === "true" || leaf === "false";
      return [setLeaf(document, path, isJsonText ? parseJsonOrText(leaf) : leaf)];
    },
    listEdgeCases: (document, [, ...path]) => [1, 2, 3].map((leaf) => setLeaf(document, path, leaf)),
  };
}

function getJsonType(document: Value | undefined): string {
  const root = parseJsonOrText(document);
  if (root === document && typeof root === "string") return "malformed";
  return root === null ? "null" : Array.isArray(root) ? "array" : typeof root;
}

function createArrayOfLength(length: Value): number[] {
  return Array.from({ length: Math.min(toNumber(length), MAX_ARRAY_INDEX + 1) }, (_, index) => index + 1);
}

export const JSON_OPERATIONS = {
  "json-scalar": createJsonAccessOperation(false),
  "json-document": createJsonAccessOperation(true),
  "parse-json": {
    evaluate: ([text]) => (getJsonType(text) === "malformed" ? null : toText(text)),
    invert: (result) => [result],
  },
  /** Returns a JSON array. */
  split: {
    evaluate: ([text, separator = ","]) => JSON.stringify(toText(text).split(toText(separator))),
    invert(result, index, [, separator = ","]) {
      const parts = parseJsonOrText(result);
      return index === 0 && Array.isArray(parts) ? [parts.join(toText(separator))] : [];
    },
  },
  "json-type": {
    evaluate: ([document]) => getJsonType(document),
    invert: () => ['["a"]', '["b","c"]', '{"n":1}', '{"n":2}'],
  },
  "json-array-length": {
    evaluate([document]) {
      const root = parseJsonOrText(document);
      return Array.isArray(root) ? root.length : -1;
    },
    invert: (length) => [JSON.stringify(createArrayOfLength(length))],
  },
  /** Of an array literal such as `{a,b}`. */
  "array-length": {
    evaluate: ([array]) => (array === "{}" ? 0 : toText(array).split(",").length),
    invert: (length) => [`{${createArrayOfLength(length)}}`],
  },
} satisfies Record<string, Operation>;
