import { renameSync } from "node:fs";
import { unique } from "../../collections.js";
import type { Source } from "../../domains/registry.js";
import type { SqlDefinition } from "../../domains/sql/catalog/definition.js";
import { computeSchemaGuaranteeHashes } from "../../domains/sql/catalog/guarantees.js";
import { createPrivateValueFinder } from "../../domains/sql/catalog/private-values.js";
import { diffSourceDefinitions } from "../../domains/sql/catalog/schema-changes.js";
import type { SourceSettings } from "../../domains/sql/catalog/settings.js";
import type { SourceChange, SourceOutcome, WrittenRule } from "../../engine/api.js";
import { UserError } from "../../errors.js";
import { getSourceRevision, getSourceVersion, incrementSourceVersion } from "../../store/sources.js";
import type { Session } from "../access/session.js";
import { getSettingsPath, toSqlDefinition } from "./lookup.js";
import { listChangedSettings, saveSourceSettings } from "./settings.js";

/** Another command changed or removed the source after this update began. */
export class SourceConflictError extends UserError {}

export interface ReplacementOutcome extends SourceOutcome {
  /** The tables and columns that changed or were removed. */
  changed: string[];
  /** The number of stale requests that the new definition restored. */
  restoredCount: number;
}

interface ReplacementOptions {
  /** The keys to write to the settings file. By default, those that differ from the stored settings. */
  editedSettings?: (keyof SourceSettings)[];
  /** Added to what the comparison of the two definitions finds. */
  declaredChange?: SourceChange;
}

export type SourceReplacer = (source: Source, options?: ReplacementOptions) => Promise<ReplacementOutcome>;

/**
 * Returns the function that adds or replaces the source `name`. It throws a `SourceConflictError` if another update has
 * committed since this call, so call this before reading anything that the new source depends on.
 */
export function beginSourceUpdate(session: Session, name: string): SourceReplacer {
  const engine = session.authorize("administer");
  const { store, sources } = engine;
  const version = getSourceVersion(store, name);
  const before = getSourceRevision(store, name) ? toSqlDefinition(sources.get(name)) : undefined;
  return async (source, { editedSettings, declaredChange } = {}) => {
    const after = toSqlDefinition(source);
    const change = computeSourceChange(before, after, declaredChange);
    const previousStaleCount = engine.counts([name]).stale;
    const outcome = await sources.put(source, {
      ...change,
      beforeWrite: () => {
        if (getSourceVersion(store, name) !== version) {
          throw new SourceConflictError(
            `Another command changed the source ${name} while this one ran, so this one changed nothing. ` +
              "Run it again if it is still needed.",
          );
        }
        declaredChange?.beforeWrite?.();
        incrementSourceVersion(store, name);
        if (!after) return;
        // The write lock also orders the file's writers. An outdated file would undo this update at the next refresh.
        const edits = before ? (editedSettings ?? listChangedSettings(before.settings, after.settings)) : "all";
        saveSourceSettings(session, name, after.settings, edits);
      },
    });
    const restoredCount = previousStaleCount + outcome.stale.length - engine.counts([name]).stale;
    return { ...outcome, changed: change.changed, restoredCount };
  };
}

/** Unshares every value and removes the source, before it returns. Its settings file gets the suffix ".removed". */
export function removeSource(session: Session, name: string, declaredChange?: SourceChange): Promise<SourceOutcome> {
  const { store, sources } = session.authorize("administer");
  return store.transaction(() => {
    const before = toSqlDefinition(sources.get(name));
    const beforeWrite = (): void => {
      declaredChange?.beforeWrite?.();
      incrementSourceVersion(store, name);
      if (!before) return;
      saveSourceSettings(session, name, before.settings, []);
      renameSync(getSettingsPath(session, name), `${getSettingsPath(session, name)}.removed`);
    };
    // A transaction's callback may not return a promise.
    return {
      outcome: sources.remove(name, { ...computeSourceChange(before, undefined, declaredChange), beforeWrite }),
    };
  }).outcome;
}

function listWrittenRules({ filters, metrics }: SourceSettings): WrittenRule[] {
  return [
    ...filters.map((program) => ({ program })),
    ...Object.entries(metrics).map(([term, program]) => ({ term, program })),
  ];
}

/** Returns what changed, what became private and what each definition guarantees. Undefined stands for no tables. */
function computeSourceChange(
  before: SqlDefinition | undefined,
  after: SqlDefinition | undefined,
  declared: SourceChange = {},
): SourceChange & { changed: string[] } {
  const remaining = before && (after ?? { ...before, tables: [], views: [] });
  const difference = remaining && diffSourceDefinitions(before, remaining);
  const findPrivateValues = remaining && createPrivateValueFinder(before, remaining);
  return {
    keepsData: declared.keepsData,
    rules: after && !declared.keepsData ? listWrittenRules(after.settings) : undefined,
    changed: unique([...(difference?.changed ?? []), ...(declared.changed ?? [])]),
    unshared: unique([...(difference?.unshared ?? []), ...(declared.unshared ?? [])]),
    privateValuesIn: (program) =>
      [findPrivateValues, declared.privateValuesIn].flatMap((find) => find?.(program) ?? []),
    guarantees: {
      before: before && computeSchemaGuaranteeHashes(before),
      after: after && computeSchemaGuaranteeHashes(after),
      ...declared.guarantees,
    },
  };
}
