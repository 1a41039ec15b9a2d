import { sumBy, unique } from "../../../collections.js";
import type { ViewSchema } from "../catalog/catalog.js";
import {
  type ColumnDefinition,
  getForeignKeys,
  type SqlDefinition,
  type TableDefinition,
} from "../catalog/definition.js";
import { splitIntoSingularWords } from "../profiling/name-heuristics.js";

type RelationDefinition = TableDefinition | ViewSchema;

/** The weight of a request word, by the part of the schema that contains it. */
const WEIGHTS = { name: 4, column: 1, value: 1, description: 0.7 };
const TOP_MATCH_COUNT = 6;
const MAX_JOIN_PATH_LENGTH = 3;
/** A schema with at most this many relations is included in full. */
const MAX_SMALL_SCHEMA_SIZE = 30;
const MAX_COLUMNS = 60;

interface RelevanceIndex {
  /** An inverted index: for each word, the relations that contain it and its weight in each. */
  postings: Map<string, Map<RelationDefinition, number>>;
  neighbors: Map<RelationDefinition, RelationDefinition[]>;
}

const indexCache = new WeakMap<SqlDefinition, RelevanceIndex>();

/**
 * Ranks tables and views by relevance to `request`: top matches, the tables that join them, their neighbors, then
 * weaker matches.
 */
export function rankRelationsByRelevance(definition: SqlDefinition, request: string): RelationDefinition[] {
  const index = indexCache.getOrInsertComputed(definition, () => buildRelevanceIndex(definition));
  const { postings, neighbors } = index;
  const scores = new Map<RelationDefinition, number>();
  for (const word of unique(splitIntoSingularWords(request))) {
    const weights = postings.get(word) ?? new Map<RelationDefinition, number>();
    const inverseFrequency = Math.log(1 + neighbors.size / weights.size);
    for (const [relation, weight] of weights)
      scores.set(relation, (scores.get(relation) ?? 0) + weight * inverseFrequency);
  }
  const matches = [...scores].sort(([, a], [, b]) => b - a).map(([relation]) => relation);
  const topMatches = matches.slice(0, TOP_MATCH_COUNT);
  const joinRelations = topMatches.flatMap((start, startIndex) =>
    topMatches.slice(startIndex + 1).flatMap((end) => findJoinPath(start, end, index)),
  );
  const adjacent = topMatches.flatMap((relation) => neighbors.get(relation)?.slice(0, TOP_MATCH_COUNT) ?? []);
  // When no word matches, the tables with the most foreign key connections are the most likely.
  const fallback = neighbors.size <= MAX_SMALL_SCHEMA_SIZE || matches.length === 0 ? [...neighbors] : [];
  const byDegree = fallback.sort(([, a], [, b]) => b.length - a.length).map(([relation]) => relation);
  return unique([...topMatches, ...joinRelations, ...adjacent, ...matches, ...byDegree]);
}

/** Returns all columns or, for a table with more than `MAX_COLUMNS`, the keys and the best matches for `request`. */
export function selectRelevantColumns(table: TableDefinition, request: string): ColumnDefinition[] {
  if (table.columns.length <= MAX_COLUMNS) return table.columns;
  const requestWords = new Set(splitIntoSingularWords(request));
  const keyColumns = new Set([
    ...table.primaryKey,
    ...getForeignKeys(table).flatMap((foreignKey) => foreignKey.columns),
  ]);
  const scored = table.columns.map((column) => {
    const columnWords = splitIntoSingularWords(`${column.name} ${column.description ?? ""}`);
    return {
      column,
      score:
        keyColumns.has(column.name) || column.label
          ? Infinity
          : sumBy(columnWords, (word) => Number(requestWords.has(word))),
    };
  });
  const selected = new Set(
    scored
      .sort((a, b) => b.score - a.score || 0)
      .slice(0, MAX_COLUMNS)
      .map(({ column }) => column),
  );
  return table.columns.filter((column) => selected.has(column));
}

function buildRelevanceIndex({ tables, views }: SqlDefinition): RelevanceIndex {
  const relations: RelationDefinition[] = [...tables, ...views];
  const index: RelevanceIndex = {
    postings: new Map(),
    neighbors: new Map(relations.map((relation) => [relation, []])),
  };
  const addPostings = (relation: RelationDefinition, text: string | undefined, weight: number): void => {
    for (const word of splitIntoSingularWords(text ?? "")) {
      const weights = index.postings.get(word) ?? new Map<RelationDefinition, number>();
      index.postings.set(word, weights.set(relation, Math.max(weight, weights.get(relation) ?? 0)));
    }
  };
  for (const relation of relations) {
    // "orders" is a better match for the word "order" than "order_audit_log" is.
    addPostings(relation, relation.name, WEIGHTS.name / Math.sqrt(splitIntoSingularWords(relation.name).length));
    addPostings(relation, relation.description, WEIGHTS.description);
  }
  for (const view of views) addPostings(view, view.columns.join(" "), WEIGHTS.column);
  const byName = new Map(tables.map((table) => [table.name, table]));
  for (const table of tables) {
    for (const column of table.columns) {
      addPostings(table, column.name, WEIGHTS.column);
      addPostings(table, column.description, WEIGHTS.description);
      if (column.holds === "category") addPostings(table, (column.choices ?? column.stored)?.join(" "), WEIGHTS.value);
    }
    for (const parent of getForeignKeys(table).flatMap((foreignKey) => byName.get(foreignKey.parent) ?? [])) {
      index.neighbors.get(table)?.unshift(parent);
      index.neighbors.get(parent)?.push(table);
    }
  }
  return index;
}

/** Returns the tables on a shortest join path from `start` to `end`, or [] if it exceeds `MAX_JOIN_PATH_LENGTH`. */
function findJoinPath(
  start: RelationDefinition,
  end: RelationDefinition,
  { neighbors }: RelevanceIndex,
): RelationDefinition[] {
  const paths = new Map<RelationDefinition, RelationDefinition[]>([[start, []]]);
  for (const [relation, path] of paths) {
    if (relation === end) return path;
    if (path.length === MAX_JOIN_PATH_LENGTH) continue;
    for (const next of neighbors.get(relation) ?? []) if (!paths.has(next)) paths.set(next, [...path, next]);
  }
  return [];
}
