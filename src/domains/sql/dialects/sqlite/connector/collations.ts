import type { Database } from "better-sqlite3";
import { quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import { parseTableDdl } from "./ddl.js";

const BUILT_IN_COLLATIONS = [undefined, "nocase", "rtrim"];

/**
 * A column with an application's own collation cannot be compared here. A temporary view of the same name hides each
 * such table, and compares those columns as examples do, with BINARY.
 */
export function shadowTablesWithUnknownCollations(database: Database): void {
  const tables = database
    .prepare("SELECT name, sql FROM main.sqlite_schema WHERE type = 'table' AND sql LIKE 'CREATE TABLE%COLLATE%'")
    .all() as { name: string; sql: string }[];
  for (const { name, sql } of tables) {
    const isUnknown = parseTableDdl(sql).columns.map(({ collation }) => !BUILT_IN_COLLATIONS.includes(collation));
    if (!isUnknown.includes(true)) continue;
    const names = database.prepare("SELECT name FROM pragma_table_xinfo(?, 'main')").pluck().all(name) as string[];
    const columns = names.map((column, index) =>
      isUnknown[index]
        ? `${quoteSqlIdentifier(column)} COLLATE BINARY AS ${quoteSqlIdentifier(column)}`
        : quoteSqlIdentifier(column),
    );
    database.exec(
      `CREATE TEMP VIEW ${quoteSqlIdentifier(name)} AS SELECT ${columns.join(", ")} FROM main.${quoteSqlIdentifier(name)}`,
    );
  }
}
