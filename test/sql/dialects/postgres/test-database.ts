import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import pg from "pg";

const serverUrl = process.env.APEL_TEST_POSTGRES_URL;

/** Tests that need a real server pass this to `skipIf`. */
export const isServerUnavailable = !serverUrl;
if (isServerUnavailable) {
  console.warn(
    "Skipping the tests that need a PostgreSQL server. Set APEL_TEST_POSTGRES_URL, or run `. .ci/postgres`.",
  );
}

async function withClient<Result>(url: string, callback: (client: pg.Client) => Promise<Result>) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return await callback(client);
  } finally {
    await client.end();
  }
}

/** Creates a database on the test server and runs `script` in it. */
export async function createTestDatabase(script: string) {
  const name = `apel_${randomUUID().replaceAll("-", "")}`;
  const runAdminSql = (sql: string) => withClient(`${serverUrl}`, (client) => client.query(sql));
  const url = new URL(`${serverUrl}`);
  url.pathname = name;
  await runAdminSql(`CREATE DATABASE ${name}`);
  await withClient(url.href, (client) => client.query(script));
  return {
    name,
    url: url.href,
    password: decodeURIComponent(url.password),
    withClient: <Result>(callback: (client: pg.Client) => Promise<Result>) => withClient(url.href, callback),
    dump: (...flags: string[]) => execFileSync("pg_dump", [...flags, url.href], { maxBuffer: 2 ** 28 }),
    drop: () => runAdminSql(`DROP DATABASE ${name} WITH (FORCE)`),
  };
}

export type TestDatabase = Awaited<ReturnType<typeof createTestDatabase>>;
