// The answer time of a simulated person. The simulation evaluates apel's effort model, so this one is independent of
// it: it ignores the question's effort features, uses only what the card shows, and is not linear. The constants are
// assumptions, not measurements.
import { sumBy } from "../collections.js";
import type { Cell, Scene, SceneTable } from "../domains/scene.js";
import type { QuestionView } from "../engine/views.js";
import type { Random } from "../random.js";

const CLICK_SECONDS = 1.5;
const SECONDS_PER_WORD = 0.3;
/** One eye fixation reads a short value. A longer value takes one fixation per `CHARACTERS_PER_FIXATION`. */
const SECONDS_PER_FIXATION = 0.3;
const CHARACTERS_PER_FIXATION = 8;
/** A string that must be checked against a description is read one character at a time. */
const SECONDS_PER_CHECKED_CHARACTER = 0.35;
/** With more rows than this, a person has to reread parts of the table. */
const WORKING_MEMORY_ROWS = 4;
const REREAD_FACTOR = 0.5;
/** The standard deviation of the log of the time. */
const LOG_STANDARD_DEVIATION = 0.35;

const countWords = (text: string): number => text.split(/\s+/).length;
const countFixations = (cells: Cell[]): number =>
  sumBy(cells, (cell) => Math.max(1, Math.ceil(String(cell ?? "").length / CHARACTERS_PER_FIXATION)));

function estimateTableReadingSeconds({ columns, rows, links }: SceneTable, scene: Scene): number {
  const selectVisibleCells = (row: Cell[]): Cell[] => row.filter((_, index) => columns[index]?.matters);
  const fixationCount =
    countFixations(selectVisibleCells(columns.map(({ name }) => name))) +
    sumBy(rows, (row) => countFixations(selectVisibleCells(row)));
  // Finding each row's parent row takes a scan of half the parent table.
  const parentRowCount = sumBy(
    links,
    ({ parent }) => scene.tables.find(({ name }) => name === parent)?.rows.length ?? 0,
  );
  return (
    SECONDS_PER_FIXATION *
    (fixationCount * Math.max(1, Math.sqrt(rows.length / WORKING_MEMORY_ROWS)) + (rows.length * parentRowCount) / 2)
  );
}

/** `previousQuestion` is the last question that this person answered. */
export function simulateAnswerSeconds(
  question: QuestionView,
  previousQuestion: QuestionView | undefined,
  random: Random,
): number {
  const { scene, options, text, utterance, example } = question;
  const requestSeconds =
    SECONDS_PER_WORD * countWords(text) * (previousQuestion?.utterance === utterance ? REREAD_FACTOR : 1);
  const isSameExample = JSON.stringify(previousQuestion?.example) === JSON.stringify(example);
  const readingSeconds =
    sumBy(scene.tables, (table) => estimateTableReadingSeconds(table, scene)) +
    SECONDS_PER_CHECKED_CHARACTER * (scene.text?.length ?? 0) +
    SECONDS_PER_WORD * sumBy(scene.notes, countWords);
  const choosingSeconds =
    SECONDS_PER_FIXATION * sumBy(options, ({ output }) => 1 + countFixations(output?.rows.flat() ?? []));
  const standardNormal = Math.sqrt(-2 * Math.log(1 - random.nextFloat())) * Math.cos(2 * Math.PI * random.nextFloat());
  return (
    (CLICK_SECONDS + requestSeconds + readingSeconds * (isSameExample ? REREAD_FACTOR : 1) + choosingSeconds) *
    Math.exp(LOG_STANDARD_DEVIATION * standardNormal)
  );
}

/** Returns the number of rows shown, or the length of the string. */
export function getExampleSize({ example, scene }: QuestionView): number {
  return typeof example.string === "string" ? example.string.length : sumBy(scene.tables, ({ rows }) => rows.length);
}
