import type Database from "better-sqlite3";
import { getAt } from "../collections.js";
import { UserError } from "../errors.js";
import { normalizePersonName } from "../person-names.js";
import { ENGINE_TABLES } from "./migrations/001-engine.js";
import { CHAT_TABLES } from "./migrations/002-chat.js";
import { REPLY_CURSOR_TABLE } from "./migrations/003-reply-cursor.js";
import { ACCESS_TABLES } from "./migrations/004-access.js";
import { migrateToTypedState } from "./migrations/005-typed-state.js";
import { CARELESS_CLICK_COLUMNS } from "./migrations/006-careless-clicks.js";
import { migrateToShownEvidence } from "./migrations/007-shown-evidence.js";
import { KNOWLEDGE_TABLES } from "./migrations/008-knowledge.js";
import { REPLY_LOCATIONS_TABLE } from "./migrations/009-reply-locations.js";
import { POSTED_RESULTS_TABLE } from "./migrations/010-posted-results.js";
import { THREAD_TABLES } from "./migrations/011-threads.js";
import { EXPORT_HOLD_TABLES } from "./migrations/012-export-holds.js";
import { DATE_VALIDITY_COLUMNS } from "./migrations/013-date-validity.js";
import { SOURCE_CHECKS_TABLE } from "./migrations/014-source-checks.js";
import { BLIND_STRATEGIES_COLUMN } from "./migrations/015-blind-strategies.js";

/** SQL statements, or a function for a change that needs code, such as rewriting stored JSON. */
type Migration = string | ((database: Database.Database) => void);

/**
 * Format N is the result of the first N migrations. Never edit a released migration: add a new one. A migration imports
 * none of the current schemas or types, because later formats change them.
 */
export const MIGRATIONS: readonly Migration[] = [
  ENGINE_TABLES,
  CHAT_TABLES,
  REPLY_CURSOR_TABLE,
  ACCESS_TABLES,
  migrateToTypedState,
  CARELESS_CLICK_COLUMNS,
  migrateToShownEvidence,
  KNOWLEDGE_TABLES,
  REPLY_LOCATIONS_TABLE,
  POSTED_RESULTS_TABLE,
  THREAD_TABLES,
  EXPORT_HOLD_TABLES,
  DATE_VALIDITY_COLUMNS,
  SOURCE_CHECKS_TABLE,
  BLIND_STRATEGIES_COLUMN,
];

/** Returns whether the database had an older format than `targetVersion`. */
export function applyMigrations(database: Database.Database, targetVersion: number = MIGRATIONS.length): boolean {
  const readVersion = (): number => database.pragma("user_version", { simple: true }) as number;
  if (readVersion() > MIGRATIONS.length) {
    throw new UserError(
      `This home has format ${readVersion()}, and this apel reads up to ${MIGRATIONS.length}. Upgrade apel to open it.`,
    );
  }
  if (readVersion() >= targetVersion) return false;
  database.function("normalize_person_name", (name: string | null) => name && normalizePersonName(name));
  // The version is read again under the lock, because another process may be migrating too.
  const applyNextMigration = database.transaction(() => {
    const currentVersion = readVersion();
    if (currentVersion >= targetVersion) return;
    const migration = getAt(MIGRATIONS, currentVersion);
    if (typeof migration === "string") database.exec(migration);
    else migration(database);
    database.pragma(`user_version = ${currentVersion + 1}`);
  });
  while (readVersion() < targetVersion) applyNextMigration.immediate();
  return true;
}
