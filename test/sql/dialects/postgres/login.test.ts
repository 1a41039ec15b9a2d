import { chmodSync, cpSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { withReadOnlyTransaction } from "../../../../src/domains/sql/dialects/postgres/connector/connection.js";
import { openEngine, readSource } from "../../../../src/index.js";
import { CliRunner } from "../../../helpers/cli.js";
import { CLUSTER_PASSWORD, HAS_SERVER_PROGRAMS, startTestCluster } from "./test-cluster.js";

describe.skipIf(!HAS_SERVER_PROGRAMS)("logging in to a server", () => {
  const clusters: Record<string, Awaited<ReturnType<typeof startTestCluster>>> = {};
  let cli: CliRunner;

  beforeAll(async () => {
    clusters.tls = await startTestCluster({ tls: true });
    clusters.plain = await startTestCluster({ tls: false });
  });
  afterAll(() => Promise.all(Object.values(clusters).map((cluster) => cluster.close())));
  beforeEach(() => {
    cli = new CliRunner();
    for (const name of Object.keys(process.env)) if (name.startsWith("PG")) vi.stubEnv(name, undefined);
    vi.stubEnv("HOME", cli.directory);
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    cli.removeDirectory();
  });

  /** Returns "tls" or "plain", as the server sees the connection, or else the error message. */
  function getOutcome(url: string, password = CLUSTER_PASSWORD): Promise<string> {
    const sql = "SELECT CASE WHEN ssl THEN 'tls' ELSE 'plain' END FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
    return withReadOnlyTransaction({ format: "postgres", url }, { password }, (runSql) => runSql(sql)).then(
      ({ rows }) => `${rows}`,
      (error) => error.message,
    );
  }

  // An uppercase name is an environment variable. $ stands for the directory of the certificates.
  test.each([
    ["tls", "tls_only", "", /^tls$/],
    ["tls", "scram", "", /^tls$/],
    ["tls", "plain_only", "", /^plain$/],
    ["plain", "scram", "", /^plain$/],
    ["plain", "scram", "sslmode=prefer", /^plain$/],
    ["plain", "scram", "sslmode=allow", /^plain$/],
    ["tls", "scram", "sslmode=allow", /^plain$/],
    ["tls", "tls_only", "sslmode=allow", /^tls$/],
    ["tls", "tls_only", "sslmode=disable", /no encryption/],
    ["tls", "scram", "PGSSLMODE=require", /^tls$/],
    ["tls", "scram", "PGSSLMODE=require&sslmode=disable", /^plain$/],
    ["plain", "scram", "PGSSLMODE=require", /does not support SSL/],
    ["plain", "scram", "ssl=true", /does not support SSL/],
    ["tls", "scram", "sslmode=requre", /sslmode is "requre"/],
    ["tls", "scram", "sslmode=require&sslrootcert=$/certified.crt", /self-signed/],
    ["tls", "scram", "sslmode=verify-ca", /needs the certificate authority/],
    ["tls", "scram", "sslmode=verify-full", /self-signed/],
    ["tls", "scram", "sslmode=verify-full&PGSSLROOTCERT=$/server.crt", /^tls$/],
    ["tls", "scram", "host=localhost&sslmode=verify-ca&sslrootcert=$/server.crt", /^tls$/],
    ["tls", "scram", "host=localhost&sslmode=verify-full&sslrootcert=$/server.crt", /does not match/],
    ["tls", "scram", "sslrootcert=system", /self-signed/],
    ["tls", "scram", "sslrootcert=system&sslmode=require", /needs sslmode=verify-full/],
    ["tls", "certified", "sslcert=$/certified.crt&sslkey=$/certified.key", /^tls$/],
    ["tls", "scram", "channel_binding=require", /^tls$/],
    ["plain", "scram", "channel_binding=require", /does not offer it/],
    ["tls", "cleartext", "PGCHANNELBINDING=require", /does not offer it/],
    ["tls", "trusted", "channel_binding=require", /does not offer it/],
  ] as const)("the %s server, as %s, with %j, gives %s", async (server, role, settings, expectedOutcome) => {
    const query = settings.replaceAll("$", clusters.tls.directory).split("&");
    for (const setting of query.filter((text) => text.startsWith("PG"))) vi.stubEnv(...setting.split("="));
    const url = clusters[server].getUrl(role, query.filter((text) => !text.startsWith("PG")).join("&"));
    expect(await getOutcome(url)).toMatch(expectedOutcome);
  });

  test("the default root certificate is used", async () => {
    cpSync(join(clusters.tls.directory, "server.crt"), join(cli.directory, ".postgresql", "root.crt"));
    expect(await getOutcome(clusters.tls.getUrl("scram", "sslmode=verify-full"))).toBe("tls");
  });

  test("sslrootcert=system trusts the operating system's authorities", async () => {
    const env = { PGPASSWORD: CLUSTER_PASSWORD, SSL_CERT_FILE: join(clusters.tls.directory, "server.crt") };
    const url = clusters.tls.getUrl("tls_only", "sslrootcert=system");
    expect(await cli.run(["source", "add", "pets", url], { env })).toMatchObject({ code: 0 });
  });

  test("a password that fails over TLS is not sent again without it", async () => {
    expect(await getOutcome(clusters.tls.getUrl("tls_only"), "wrong")).toMatch(/failed for user "tls_only"\. Check/);
  });

  test("the password file is read although PGPASSWORD is blank, unless others can read it", async () => {
    vi.stubEnv("PGPASSWORD", "");
    const escapedPassword = CLUSTER_PASSWORD.replace(/[:\\]/g, "\\$&");
    const path = cli.writeFile(".pgpass", `# a comment\n*:1:*:*:wrong\r\n127.0.0.1:*:*:scram:${escapedPassword}\r\n`);
    chmodSync(path, 0o644);
    expect(await getOutcome(clusters.tls.getUrl("scram"), "")).toMatch(/chmod 600/);
    chmodSync(path, 0o600);
    expect(await getOutcome(clusters.tls.getUrl("scram"), "")).toBe("tls");
  });

  // Both servers accept the same password, so a refusal shows that it was not sent.
  test("PGPASSWORD goes to a home's only server, or to the one that PGHOST and PGPORT name", async () => {
    vi.stubEnv("PGPASSWORD", CLUSTER_PASSWORD);
    const engine = openEngine({ home: cli.home });
    onTestFinished(() => engine.close());
    const addSource = async (name: string, url: string) =>
      engine.sources.put(await readSource(engine.sandbox, name, url));
    const runQuery = (name: string) => engine.sources.domain(name).runOnSource(["SELECT id FROM pets"], 1);
    const [firstUrl, secondUrl] = [clusters.tls.getUrl("cleartext"), clusters.plain.getUrl("cleartext")];
    const refusal = /PGPASSWORD was not sent to 127\.0\.0\.1:\d+/;

    await addSource("first", secondUrl);
    await addSource("first", firstUrl);
    await addSource("same-server", clusters.tls.getUrl("scram"));
    expect(await runQuery("first")).toMatchObject([{ rows: [[7]] }]);
    await expect(addSource("second", secondUrl)).rejects.toThrow(refusal);

    await addSource("second", `${secondUrl}password=${encodeURIComponent(CLUSTER_PASSWORD)}`);
    for (const name of ["first", "second"]) await expect(runQuery(name)).rejects.toThrow(refusal);
    vi.stubEnv("PGHOST", "127.0.0.1");
    vi.stubEnv("PGPORT", `${clusters.tls.port}`);
    await addSource("first", firstUrl);
    await expect(addSource("second", secondUrl)).rejects.toThrow(refusal);
  });
});
