// An option's label names the decisions in which its reading differs from the other options' readings. It mentions only
// decisions that change the output on this example: a reader must never reject the right output for its label.

import { getAt, memoizeByObject, unique } from "../../../collections.js";
import { applyTextEdits } from "../ast/text-edits.js";
import { areOutcomesDistinguishable } from "../equivalence/query-outcome.js";
import type { ExampleDatabase } from "../execution/executor.js";
import { CompiledProgram } from "../execution/program-cache.js";
import type { SearchContext } from "../search/search-context.js";
import {
  collectQueryAspects,
  formatAspectStatements,
  ORDER_TOPIC,
  OUTPUT_TOPIC,
  type QueryAspect,
  type QueryAspects,
  type Statement,
  summarizeAbsences,
} from "./query-aspects.js";

/** The programs that give an option's output. `program` is the one that the label describes. */
export interface OptionReading {
  program: CompiledProgram;
  fittingPrograms: CompiledProgram[];
  /** Whether the option differs from another by row order alone. */
  differsByOrder: boolean;
}

/** A longer label takes more time to read than it saves. */
const MAX_LABEL_LENGTH = 90;

const aspectKeyCache = new WeakMap<QueryAspect[], string>();

/**
 * Returns one label for each of `readings`, or undefined unless all have distinct labels: an option that stood out by
 * having one would attract clicks. No label depends on a program's probability.
 */
export async function buildOptionLabels(
  context: SearchContext,
  database: ExampleDatabase,
  readings: OptionReading[],
): Promise<string[] | undefined> {
  const programs = readings.map(({ program }) => program);
  const listPositions = (topic: string): string[] => programs.map((program) => getTopicAspectKey(program, topic));
  const orderMatters = readings.some(({ differsByOrder, program }) => differsByOrder || program.analysis.query.limit);
  const disputedTopics = listDisputedTopics(programs).filter(
    (topic) =>
      (topic !== ORDER_TOPIC || orderMatters) &&
      !programs.every((program) => getQueryAspects(program).outputTopics.has(topic)) &&
      !isEquivalentGrouping(context, database, programs, topic) &&
      areProgramsComparableOnTopic(programs, topic),
  );
  const topics = await dropIneffectiveTopics(context, database, programs, disputedTopics);
  // If changing nothing but one topic leaves the output as it is, that output says nothing about the topic.
  const isDetermined = ({ program, fittingPrograms }: OptionReading, topic: string): boolean =>
    !fittingPrograms.some(
      (other) =>
        getJoinsKey(other) === getJoinsKey(program) &&
        getTopicAspectKey(other, topic) !== getTopicAspectKey(program, topic) &&
        listPositions(topic).includes(getTopicAspectKey(other, topic)) &&
        listDisputedTopics([program, other]).length === 1,
    );
  const determinedTopics = readings.map((reading) => topics.filter((topic) => isDetermined(reading, topic)));
  const sharedTopics = topics.filter((topic) => determinedTopics.every((determined) => determined.includes(topic)));
  const topicSelections = [readings.map(() => sharedTopics), determinedTopics];
  return topicSelections
    .map((selection) => programs.map((program, index) => formatOptionLabel(program, getAt(selection, index), programs)))
    .find(
      (labels) =>
        unique(labels).length === labels.length &&
        labels.every(({ length }) => length > 0 && length <= MAX_LABEL_LENGTH),
    );
}

const getQueryAspects = memoizeByObject(({ analysis }: CompiledProgram): QueryAspects => collectQueryAspects(analysis));

function getQueryAspectsByTopic(program: CompiledProgram): QueryAspects["byTopic"] {
  return getQueryAspects(program).byTopic;
}

/** Equal for programs that do the same on `topic`. Empty for one that does nothing. */
function getTopicAspectKey(program: CompiledProgram, topic: string): string {
  const aspects = getQueryAspectsByTopic(program).get(topic);
  if (!aspects) return "";
  return aspectKeyCache.getOrInsertComputed(aspects, () =>
    formatAspectStatements(aspects.map(({ statement }) => statement)),
  );
}

/**
 * False if a program lacks a condition but tests its column in another form, as "in March" does for "from 1 March".
 * Naming the condition would suggest that this program has none.
 */
function areProgramsComparableOnTopic(programs: CompiledProgram[], topic: string): boolean {
  const listAspects = (program: CompiledProgram): QueryAspect[] => [...getQueryAspectsByTopic(program).values()].flat();
  const column = programs.flatMap(listAspects).find((aspect) => aspect.topic === topic)?.testedColumn;
  if (column === undefined) return true;
  const listTopics = (program: CompiledProgram): string[] =>
    listAspects(program).flatMap((aspect) => (aspect.testedColumn === column ? aspect.topic : []));
  const topicSets = programs.map((program) => new Set(listTopics(program)));
  const holders = topicSets.filter((topics) => topics.has(topic));
  return topicSets.every((topics) => topics.has(topic) || holders.some((holder) => topics.isSubsetOf(holder)));
}

/**
 * Whether `topic` is a grouping by a column of a table whose rows all `programs` keep apart on `database`. Grouping by
 * name and by key are then the same.
 */
function isEquivalentGrouping(
  { layout }: SearchContext,
  database: ExampleDatabase,
  programs: CompiledProgram[],
  topic: string,
): boolean {
  const name = programs.map((program) => getQueryAspectsByTopic(program).get(topic)?.[0]?.groupedTable).find(Boolean);
  const table = name && layout.findTable(name);
  if (!table) return false;
  const rows = getAt(database.tables, table.index);
  return programs.every(({ facts }) => {
    const columns = facts.groupedColumns
      .filter((column) => column.table === name)
      .map((column) => layout.getColumn(column));
    const keys = new Set(rows.map((row) => JSON.stringify(columns.map(({ index }) => row[index]))));
    return columns.length > 0 && keys.size === rows.length;
  });
}

/** Join conditions have no aspects, but they can change an output. */
const getJoinsKey = memoizeByObject(({ facts }: CompiledProgram): string =>
  unique(facts.joins.map((pair) => String(pair.map(({ table, column }) => `${table}.${column}`).sort())))
    .sort()
    .join(" "),
);

/** Sorted, so that the order of a label's statements does not follow the most probable program's. */
function listDisputedTopics(programs: CompiledProgram[]): string[] {
  return unique(programs.flatMap((program) => [...getQueryAspectsByTopic(program).keys()]))
    .filter((topic) => unique(programs.map((program) => getTopicAspectKey(program, topic))).length > 1)
    .sort();
}

/**
 * States what `program` does on `topics`. Only if that is nothing, states what it lacks of `allPrograms`. A column that
 * one program alone lacks is named in that one's label only.
 */
function formatOptionLabel(program: CompiledProgram, topics: string[], allPrograms: CompiledProgram[]): string {
  const getAbsence = (topic: string): Statement | [] =>
    (getQueryAspects(program).isComplete &&
      allPrograms.map((other) => getQueryAspectsByTopic(other).get(topic)?.[0]).find(Boolean)?.absence) ||
    [];
  const isDroppedColumn = (topic: string): boolean => {
    const [only, ...others] = allPrograms.filter((other) => !getQueryAspectsByTopic(other).has(topic));
    const isNarrowest = allPrograms.every(
      (other) => other === only || other.query.columns.length > (only?.query.columns.length ?? 0),
    );
    return topic.startsWith(OUTPUT_TOPIC) && others.length === 0 && allPrograms.length > 2 && isNarrowest;
  };
  const [columnTopics, otherTopics] = [
    topics.filter(isDroppedColumn),
    topics.filter((topic) => !isDroppedColumn(topic)),
  ];
  const missingColumns = columnTopics
    .filter((topic) => !getQueryAspectsByTopic(program).has(topic))
    .flatMap(getAbsence);
  const statements = [
    ...missingColumns,
    ...otherTopics
      .flatMap((topic) => getQueryAspectsByTopic(program).get(topic) ?? [])
      .map(({ statement }) => statement),
  ];
  if (statements.length > 0) return formatAspectStatements(statements);
  const absences = summarizeAbsences(getQueryAspects(program), otherTopics.flatMap(getAbsence));
  return formatAspectStatements(
    absences.length > 0
      ? absences
      : columnTopics.flatMap((topic) => getQueryAspectsByTopic(program).get(topic)?.[0]?.statement ?? []),
  );
}

/** Drops each topic whose aspects can be removed from all `programs` without changing an output on `database`. */
async function dropIneffectiveTopics(
  context: SearchContext,
  database: ExampleDatabase,
  programs: CompiledProgram[],
  topics: string[],
): Promise<string[]> {
  const removals = topics.flatMap((topic) =>
    programs.flatMap((program) => {
      const edits = unique((getQueryAspectsByTopic(program).get(topic) ?? []).flatMap(({ removal = [] }) => removal));
      return edits.length > 0 ? { topic, program, text: applyTextEdits(program.text, edits) } : [];
    }),
  );
  if (removals.length === 0) return topics;
  const results = await context.programs.get(removals.map(({ text }) => text));
  const compiled = results.filter((result) => result instanceof CompiledProgram);
  const runPrograms = unique([...programs, ...compiled]);
  const outcomes = (await context.runner.runWithExtremeOrders(database, runPrograms)) ?? [];
  const effectiveTopics = removals.flatMap(({ topic, program }, index) => {
    const [before, after] = [program, results[index]].map(
      (run) => outcomes[runPrograms.indexOf(run as CompiledProgram)],
    );
    return before && after && !areOutcomesDistinguishable(before, after) ? [] : topic;
  });
  return topics.filter(
    (topic) => effectiveTopics.includes(topic) || !removals.some((removal) => removal.topic === topic),
  );
}
