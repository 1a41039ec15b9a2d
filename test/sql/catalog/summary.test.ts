import { expect, it } from "vitest";
import { suggestColumnsToShare } from "../../../src/domains/sql/catalog/summary.js";
import { loadDefinition } from "./fixtures.js";

it("does not suggest sharing a column or table whose name indicates a secret", async () => {
  const names = ["status", "pw", "user_pwd", "Passwd", "userpassword", "apiKey", "pass_hash", "security_answer"];
  const row = `(${names.map(() => "'hush'").join()})`;
  const script = `CREATE TABLE t(${names.map((name) => `${name} TEXT`).join()}); INSERT INTO t VALUES ${row}, ${row};
    CREATE TABLE api_keys(value TEXT); INSERT INTO api_keys VALUES ('hush'), ('hush');`;
  expect(suggestColumnsToShare(await loadDefinition(script))).toEqual(["t.status"]);
});
