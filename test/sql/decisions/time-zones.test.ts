import { expect, onTestFinished, test } from "vitest";
import { QueryAnalyzer } from "../../../src/domains/sql/analysis/query-analyzer.js";
import { EditableQuery } from "../../../src/domains/sql/decisions/editable-query.js";
import { readsCalendarOfInstants } from "../../../src/domains/sql/decisions/kinds/time-zones.js";
import { applyDecision, listDecisions } from "../../../src/domains/sql/decisions/query-decisions.js";
import { loadDialect } from "../../../src/domains/sql/dialect-registry.js";
import { readScriptDefinition } from "../dialects/duckdb/fixtures.js";

const TOKYO = { kind: "time-zone", subject: "", value: "Asia/Tokyo" } as const;

test.each([
  ["mysql", "DATETIME", "DATE(paid)", "DATE(CONVERT_TZ(paid, '+00:00', 'Asia/Tokyo'))"],
  ["mysql", "TIMESTAMP", "DATE(paid)", "DATE(CONVERT_TZ(paid, @@time_zone, 'Asia/Tokyo'))"],
  ["snowflake", "TIMESTAMP_TZ", "DATE(paid)", "DATE(CONVERT_TIMEZONE('Asia/Tokyo', paid)::TIMESTAMP_NTZ)"],
  ["snowflake", "TIMESTAMP_NTZ", "paid::DATE", "CONVERT_TIMEZONE('UTC', 'Asia/Tokyo', paid)::DATE"],
  ["snowflake", "TIMESTAMP_LTZ", "DATE(paid)", "DATE(CONVERT_TIMEZONE('Asia/Tokyo', paid)::TIMESTAMP_NTZ)"],
  ["bigquery", "TIMESTAMP", "DATE(paid)", "DATE(DATETIME(paid, 'Asia/Tokyo'))"],
  ["bigquery", "DATETIME", "DATE(paid)", "DATE(DATETIME(TIMESTAMP(paid), 'Asia/Tokyo'))"],
  ["bigquery", "TIMESTAMP", "DATE(paid, 'UTC')", "DATE(paid, 'Asia/Tokyo')"],
])("%s reads a %s in another time zone: %s", async (dialectName, type, utcDate, localDate) => {
  const table = dialectName === "bigquery" ? "shop.bills" : "bills";
  const definition = await readScriptDefinition(`CREATE TABLE ${table} (paid ${type});`, dialectName);
  const dialect = await loadDialect(dialectName);
  const createQuery = (item: string) =>
    new EditableQuery(new QueryAnalyzer(dialect, definition), `SELECT ${item} FROM ${table}`);
  const [utcQuery, localQuery] = [utcDate, localDate].map(createQuery);
  expect(applyDecision(utcQuery, TOKYO)?.sql).toBe(localQuery.sql);
  expect(readsCalendarOfInstants(utcQuery)).toBe(!["DATETIME", "TIMESTAMP_NTZ"].includes(type));
  expect(listDecisions(localQuery, ["time-zone"])).toEqual([TOKYO]);
  expect(applyDecision(localQuery, { ...TOKYO, value: null })?.sql).toBe(utcQuery.sql);

  const executor = await dialect.createExecutor(definition);
  onTestFinished(() => executor.close());
  const queries = await executor.compile([utcQuery.sql, localQuery.sql]);
  const database = { tables: [[["2024-03-31 20:00:00"]]], today: "2025-06-15" };
  expect(await executor.evaluate([{ database, queries }])).toEqual([[[["2024-03-31"]], [["2024-04-01"]]]]);
});
