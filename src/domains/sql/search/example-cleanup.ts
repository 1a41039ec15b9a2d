// Removes what a reader would find odd in a finished example, wherever that does not lower its score.

import { getAt, unique } from "../../../collections.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import type { TableLayout } from "../execution/schema-layout.js";
import { listReferenceConflicts } from "../generation/row-constraints.js";
import type { RowGenerator } from "../generation/row-generator.js";
import { findUnusedValue } from "../generation/row-templates.js";
import { type HillClimber, TOLERANCE } from "./hill-climber.js";

export async function repairReferencesAndDuplicateNames(
  climber: HillClimber,
  generator: RowGenerator,
  programs: readonly CompiledProgram[],
): Promise<void> {
  for (const table of unique(programs.flatMap(({ tables }) => tables))) {
    await resolveReferenceConflicts(climber, generator, table);
    await renameDuplicateNames(climber, generator, table);
  }
}

/** Gives a row a copy of its parent that has the row's reference, or the parent's reference, whichever scores better. */
async function resolveReferenceConflicts(
  climber: HillClimber,
  generator: RowGenerator,
  table: TableLayout,
): Promise<void> {
  for (const rowIndex of getAt(climber.best.database.tables, table.index).keys()) {
    const { database } = climber.best;
    const row = getAt(database.tables, table.index)[rowIndex];
    const [conflict] = row ? listReferenceConflicts(database, table, row) : [];
    if (!row || !conflict) continue;
    const { column, link, parentRow, parentColumn } = conflict;
    const parentKey = getAt(link.parentColumns, 0);
    const newKey = findUnusedValue(parentKey, getAt(database.tables, link.parent.index));
    if (newKey !== undefined) {
      const draft = generator.createDraft(database);
      const copy = parentRow.with(parentKey.index, newKey).with(parentColumn.index, getAt(row, column.index));
      const isValid =
        draft.insertRow(link.parent, copy, [parentKey, parentColumn]) &&
        draft.updateRow(table, rowIndex, new Map([[getAt(link.columns, 0), newKey]]));
      if (isValid) await climber.tryDraft(draft, TOLERANCE.equal);
    }
    const draft = generator.createDraft(database);
    if (draft.updateRow(table, rowIndex, new Map([[column, getAt(parentRow, parentColumn.index)]])))
      await climber.tryDraft(draft, TOLERANCE.equal);
  }
}

/** Copying a row copies its name. */
async function renameDuplicateNames(climber: HillClimber, generator: RowGenerator, table: TableLayout): Promise<void> {
  const nameColumn = table.columns.find(({ column }) => column.label);
  if (!nameColumn) return;
  for (const rowIndex of getAt(climber.best.database.tables, table.index).keys()) {
    const { database } = climber.best;
    const names = getAt(database.tables, table.index).map((row) => row[nameColumn.index]);
    const name = names[rowIndex] ?? null;
    if (name === null || names.indexOf(name) === names.lastIndexOf(name)) continue;
    const unusedName = findUnusedValue(nameColumn, getAt(database.tables, table.index));
    const draft = generator.createDraft(database);
    if (unusedName !== undefined && draft.updateRow(table, rowIndex, new Map([[nameColumn, unusedName]])))
      await climber.tryDraft(draft, TOLERANCE.equal);
  }
}
