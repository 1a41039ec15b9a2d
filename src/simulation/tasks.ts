import { readdir, readFile } from "node:fs/promises";
import { basename, dirname, join, parse } from "node:path";
import { unique } from "../collections.js";
import { BUILT_IN_SOURCES, type Source } from "../domains/registry.js";
import { readSource } from "../domains/sql/catalog/source-reader.js";
import type { Submission } from "../engine/api.js";
import { UserError } from "../errors.js";
import { parseCandidates } from "../exchange/import.js";
import type { FileRecord } from "../exchange/record-fields.js";
import { createRecordError, getRequestText, getTextField } from "../exchange/record-fields.js";
import { readImportFileRecords } from "../exchange/record-reader.js";
import type { Sandbox } from "../sandbox/sandbox.js";

/** An utterance whose correct program is known. */
export interface SimulationTask extends Required<Pick<Submission, "id" | "source" | "text" | "candidates">> {
  gold: string;
}

export interface SimulationTaskSet {
  tasks: SimulationTask[];
  /** The sources that the tasks name, except the built-in ones. */
  sources: Source[];
}

export interface TaskFileOptions {
  /** Take every nth task only. */
  every: number;
  shareValues: boolean;
}

function toSimulationTask(record: FileRecord): SimulationTask {
  const requireField = (name: string, value: string | undefined): string => {
    if (value === undefined) throw createRecordError(record, `a task needs a "${name}".`);
    return value;
  };
  const candidates = parseCandidates(record);
  if (candidates.length === 0)
    throw createRecordError(record, 'a task needs "candidates", as no model is asked for them.');
  return {
    id: record.location,
    source: requireField("source", getTextField(record, "source")),
    text: requireField("question", getRequestText(record)),
    gold: requireField("gold", getTextField(record, "gold")),
    candidates,
  };
}

/** Reads the task file `file`, and its sources from the `sources` directory next to it. */
export async function readSimulationTasks(
  file: string,
  sandbox: Sandbox,
  { every, shareValues }: TaskFileOptions,
): Promise<SimulationTaskSet> {
  const records = await readImportFileRecords(await readFile(file), basename(file));
  const tasks = records.map(toSimulationTask).filter((_, index) => index % every === 0);
  if (tasks.length === 0) throw new UserError(`${file} holds no tasks.`);

  const directory = join(dirname(file), "sources");
  const entries = await readdir(directory).catch((): string[] => []);
  const sources: Source[] = [];
  for (const name of unique(tasks.map(({ source }) => source))) {
    if (BUILT_IN_SOURCES.some((builtIn) => builtIn.name === name)) continue;
    const entry = entries.find(
      (fileName) => fileName === name || (parse(fileName).name === name && !/\.(md|txt|ya?ml)$/.test(fileName)),
    );
    if (!entry)
      throw new UserError(`The tasks name the source "${name}". Put ${name}.sqlite or ${name}.sql in ${directory}.`);
    sources.push(await readSource(sandbox, name, join(directory, entry), shareValues ? { share: "all" } : {}));
  }
  return { tasks, sources };
}
