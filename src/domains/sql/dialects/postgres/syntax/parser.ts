import { loadModule, type Node, parseSync, SqlError } from "libpg-query";
import { UserError } from "../../../../../errors.js";

await loadModule();

type KeyOfUnion<Union> = Union extends unknown ? keyof Union : never;
export type ParseNodeType = KeyOfUnion<Node>;
export type ParseNodeBody<Type extends ParseNodeType> = Extract<Node, Record<Type, unknown>>[Type];
/** A parse tree node as a discriminated union, which `switch` can narrow. */
export type TaggedParseNode = { [Type in ParseNodeType]: { type: Type; body: ParseNodeBody<Type> } }[ParseNodeType];

/** Parses `sql` into statements with PostgreSQL's own parser. */
export function parseStatements(sql: string): Node[] {
  // The parser stops reading at a NUL, so it would validate only part of `sql`.
  if (sql.includes("\0")) throw new UserError("The query holds a NUL character.");
  if (sql.trim() === "") return [];
  try {
    return (parseSync(sql).stmts ?? []).flatMap(({ stmt }) => stmt ?? []);
  } catch (error) {
    if (error instanceof SqlError) throw new UserError(`Not valid PostgreSQL: ${error.message}`);
    throw error;
  }
}

export function toTaggedNode(node: Node): TaggedParseNode {
  const [type] = Object.keys(node);
  return { type, body: node[type as keyof Node] } as TaggedParseNode;
}

/** Returns the body of `node` if it has the given `type`. */
export function getNodeBody<Type extends ParseNodeType>(
  node: Node | undefined,
  type: Type,
): ParseNodeBody<Type> | undefined {
  return (node as Partial<Record<Type, ParseNodeBody<Type>>> | undefined)?.[type];
}

/** Returns the values of the String nodes in `nodes`, such as the parts of a dotted name. */
export function getStringNodeValues(nodes: Node[] = []): string[] {
  return nodes.flatMap((node) => getNodeBody(node, "String")?.sval ?? []);
}

const nodeIndexCache = new WeakMap<object, Map<string, unknown[]>>();

/** Returns the body of every node of `type` under `root`, at any depth. `root` must not change afterwards. */
export function findParseNodesByType<Type extends ParseNodeType>(root: object, type: Type): ParseNodeBody<Type>[] {
  return (nodeIndexCache.getOrInsertComputed(root, indexNodesByType).get(type) ?? []) as ParseNodeBody<Type>[];
}

function indexNodesByType(root: object): Map<string, unknown[]> {
  const bodiesByType = new Map<string, unknown[]>();
  const stack = [root];
  for (let current = stack.pop(); current; current = stack.pop()) {
    for (const [key, child] of Object.entries(current)) {
      if (typeof child !== "object" || child === null) continue;
      bodiesByType.getOrInsert(key, []).push(child);
      stack.push(child);
    }
  }
  return bodiesByType;
}
