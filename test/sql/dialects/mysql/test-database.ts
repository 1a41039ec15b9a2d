import { randomUUID } from "node:crypto";
import { createConnection } from "mysql2/promise";

const serverUrl = process.env.APEL_TEST_MYSQL_URL;

/** Tests that need a real server pass this to `skipIf`. */
export const isServerUnavailable = !serverUrl;
if (isServerUnavailable)
  console.warn("Skipping the tests that need a MySQL server. Set APEL_TEST_MYSQL_URL, or run `. .ci/mysql`.");

/** Creates a database on the test server and runs `script` in it. Its `url` is that of a user who can only read it. */
export async function createTestDatabase(script: string) {
  const name = `apel_${randomUUID().slice(0, 8)}`;
  const password = randomUUID();
  const admin = await createConnection({
    uri: serverUrl,
    multipleStatements: true,
    ssl: { rejectUnauthorized: false },
  });
  await admin.query(`SET NAMES utf8mb4; CREATE DATABASE ${name} COLLATE utf8mb4_0900_ai_ci; USE ${name}; ${script}`);
  await admin.query(`CREATE USER ${name} IDENTIFIED BY '${password}'; GRANT SELECT, SHOW VIEW ON ${name}.* TO ${name}`);
  const { host } = new URL(`${serverUrl}`);
  return {
    name,
    password,
    url: `mysql://${name}:${password}@${host}/${name}`,
    runAsAdmin: (sql: string) => admin.query(sql),
    drop: () => admin.query(`DROP DATABASE ${name}; DROP USER ${name}`).finally(() => admin.end()),
  };
}

export type TestDatabase = Awaited<ReturnType<typeof createTestDatabase>>;
