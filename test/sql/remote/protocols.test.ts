import { generateKeyPairSync, hash, verify } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { formatBigqueryCell, parseTableRow } from "../../../src/domains/sql/dialects/bigquery/connector/cells.js";
import { BigqueryClient } from "../../../src/domains/sql/dialects/bigquery/connector/client.js";
import { parseSnowflakeCell } from "../../../src/domains/sql/dialects/snowflake/connector/cells.js";
import { SnowflakeClient } from "../../../src/domains/sql/dialects/snowflake/connector/client.js";
import { BIGQUERY_TOKEN, startFakeBigquery } from "./fake-bigquery.js";
import { SNOWFLAKE_TOKEN, startFakeSnowflake } from "./fake-snowflake.js";

const LIMITS = { maxRows: 5, timeoutMs: 1_000 };
const [snowflake, bigquery] = [await startFakeSnowflake(), await startFakeBigquery()];
const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const createSnowflakeClient = (url = "snowflake://ann@xy123.eu-west-1/shop") =>
  new SnowflakeClient({ format: "snowflake", url });
const createBigqueryClient = (url = "bigquery://shop") => new BigqueryClient({ format: "bigquery", url });

beforeEach(() => {
  const environment = {
    SNOWFLAKE_API_URL: snowflake.url,
    SNOWFLAKE_TOKEN,
    BIGQUERY_API_URL: bigquery.url,
    BIGQUERY_ACCESS_TOKEN: BIGQUERY_TOKEN,
  };
  for (const [name, value] of Object.entries({
    ...environment,
    SNOWFLAKE_PRIVATE_KEY_PATH: "",
    GOOGLE_APPLICATION_CREDENTIALS: "",
  }))
    vi.stubEnv(name, value);
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
  for (const fake of [snowflake, bigquery]) [fake.intercept, fake.requests.length] = [undefined, 0];
});
afterAll(() => {
  for (const fake of [snowflake, bigquery]) fake.close();
});

function readVerifiedClaims(token: string) {
  const [header, claims, signature] = token.split(".");
  expect(verify("sha256", Buffer.from(`${header}.${claims}`), publicKey, Buffer.from(signature, "base64url"))).toBe(
    true,
  );
  return JSON.parse(Buffer.from(claims, "base64url").toString());
}

/** Answers that the query is still running, and lets a minute pass. */
function createPendingInterceptor(response) {
  vi.useFakeTimers({ toFake: ["Date"] });
  return () => {
    vi.setSystemTime(Date.now() + 60_000);
    return response;
  };
}

describe("Snowflake", () => {
  const resultSet = { resultSetMetaData: { rowType: [{ name: "N", type: "fixed" }] }, data: [["7"]] };

  test("signs in with an encrypted key pair", async () => {
    const path = join(snowflake.directory, "key.p8");
    writeFileSync(
      path,
      privateKey.export({ type: "pkcs8", format: "pem", cipher: "aes-256-cbc", passphrase: "dummy" }),
    );
    vi.stubEnv("SNOWFLAKE_TOKEN", "")
      .stubEnv("SNOWFLAKE_PRIVATE_KEY_PATH", path)
      .stubEnv("SNOWFLAKE_PRIVATE_KEY_PASSPHRASE", "dummy");
    snowflake.intercept = () => [200, resultSet];
    await createSnowflakeClient().runQuery("SELECT 7", LIMITS);
    const { headers } = snowflake.requests[0];
    const fingerprint = hash("sha256", publicKey.export({ type: "spki", format: "der" }), "base64");
    expect(headers["x-snowflake-authorization-token-type"]).toBe("KEYPAIR_JWT");
    expect(readVerifiedClaims(headers.authorization.slice("Bearer ".length))).toMatchObject({
      iss: `XY123.ANN.SHA256:${fingerprint}`,
      sub: "XY123.ANN",
    });
  });

  test("repeats a throttled request under one id, and polls a running statement", async () => {
    const responses = [
      [429, {}],
      [202, { statementHandle: "h1" }],
      ...Array(4).fill([429, { statementHandle: "h1" }]),
      [200, resultSet],
    ];
    snowflake.intercept = () => responses.shift();
    expect(await createSnowflakeClient().runQuery("SELECT 7", LIMITS)).toMatchObject({ rows: [[7]] });
    const [first, repeated, poll] = snowflake.requests.map(({ url }) => url);
    expect([repeated.href, poll.pathname]).toEqual([first.href, "/api/v2/statements/h1"]);
  });

  test("does not repeat the part of a token that a refusal quotes", async () => {
    snowflake.intercept = () => [401, { code: "390303", message: "Invalid OAuth access token. ...ke-token" }];
    await expect(createSnowflakeClient().runQuery("SELECT 7", LIMITS)).rejects.toThrow(
      /^Snowflake refused the credential \(HTTP 401, error 390303\)\. It may have expired\.$/,
    );
  });

  test("cancels a statement that outlasts its timeout", async () => {
    snowflake.intercept = createPendingInterceptor([202, { statementHandle: "h1" }]);
    await expect(createSnowflakeClient().runQuery("SELECT 7", LIMITS)).rejects.toThrow("deadline");
    expect(snowflake.requests.at(-1)?.url.pathname).toBe("/api/v2/statements/h1/cancel");
  });

  test.each([
    ["9007199254740993", "fixed", "9007199254740993"],
    ["18262", "date", "2020-01-01"],
    ["82919.000000000", "time", "23:01:59"],
    ["1611871777.123000000", "timestamp_ntz", "2021-01-28 22:09:37.123"],
    ["-1.500000000", "timestamp_ltz", "1969-12-31 23:59:58.5"],
    ["1616173619.000000000 1500", "timestamp_tz", "2021-03-19 17:06:59"],
    ['{\n  "a b": [\n    1\n  ]\n}', "object", '{"a b":[1]}'],
  ])("decodes %s as %s", (text, type, cell) => expect(parseSnowflakeCell(text, type)).toBe(cell));
});

describe("BigQuery", () => {
  const useCredentialsFile = (content: string) => {
    const path = join(bigquery.directory, "credentials.json");
    writeFileSync(path, content);
    vi.stubEnv("BIGQUERY_ACCESS_TOKEN", "").stubEnv("GOOGLE_APPLICATION_CREDENTIALS", path);
  };

  test("exchanges a service account's key for one token", async () => {
    const token_uri = `${bigquery.url}/token`;
    const private_key = privateKey.export({ type: "pkcs8", format: "pem" });
    useCredentialsFile(
      JSON.stringify({ type: "service_account", client_email: "apel@example.com", private_key, token_uri }),
    );
    bigquery.intercept = ({ url }) => (url.pathname === "/token" ? [200, { access_token: BIGQUERY_TOKEN }] : undefined);
    expect(await createBigqueryClient().readDdl(() => true)).toHaveLength(3);
    const exchanges = bigquery.requests.filter(({ body }) => body.assertion);
    expect(exchanges.map(({ body }) => readVerifiedClaims(body.assertion))).toMatchObject([
      { iss: "apel@example.com", aud: token_uri },
    ]);
  });

  test.each(['{"type": "external_account"}', '{"private_key": dummy-secret}'])(
    "sends nothing for the credentials file %s",
    async (content) => {
      useCredentialsFile(content);
      await expect(createBigqueryClient().runQuery("SELECT 7", LIMITS)).rejects.toThrow(
        /neither a service account's key nor .* gcloud\.$/,
      );
      expect(bigquery.requests).toEqual([]);
    },
  );

  test("does not run an example whose dry run reads a table", async () => {
    await expect(createBigqueryClient().runExampleQuery("SELECT * FROM sales.orders", LIMITS)).rejects.toThrow(
      "reads a real table",
    );
    expect(bigquery.requests).toMatchObject([{ body: { configuration: { dryRun: true } } }]);
  });

  test("obeys max-bytes", async () => {
    const result = createBigqueryClient("bigquery://shop?max-bytes=1e6").runQuery("SELECT * FROM sales.orders", LIMITS);
    await expect(result).rejects.toMatchObject({ description: expect.stringContaining("max-bytes") });
  });

  test("cancels a job that outlasts its timeout", async () => {
    bigquery.intercept = createPendingInterceptor([
      200,
      { jobComplete: false, jobReference: { jobId: "j1", location: "EU" } },
    ]);
    await expect(createBigqueryClient().runQuery("SELECT 7", LIMITS)).rejects.toThrow("deadline");
    expect(bigquery.requests.at(-1)?.url.href).toMatch(/projects\/shop\/jobs\/j1\/cancel\?location=EU$/);
  });

  test("decodes and writes nested values", () => {
    const fields = [
      { name: "at", type: "TIMESTAMP" },
      {
        name: "items",
        type: "RECORD",
        mode: "REPEATED",
        fields: [
          { name: "n", type: "INTEGER" },
          { name: "tag", type: "STRING" },
        ],
      },
    ];
    const row = { f: [{ v: "1611871777500000" }, { v: [{ v: { f: [{ v: "2" }, { v: null }] } }] }] };
    expect(parseTableRow(row, fields)).toEqual(["2021-01-28 22:09:37.5", '[{"n":2}]']);
    const type = "STRUCT<n INT64, tag STRING>";
    expect(formatBigqueryCell('[{"n":2}]', { declaredType: "ARRAY<STRUCT<n INT64, tag STRING(9)>>" })).toBe(
      `ARRAY<${type}>[${type}(CAST('2' AS INT64), CAST(NULL AS STRING))]`,
    );
  });
});

test("a missing credential is named, and nothing is sent", async () => {
  vi.stubEnv("SNOWFLAKE_TOKEN", "").stubEnv("BIGQUERY_ACCESS_TOKEN", "");
  await expect(createSnowflakeClient().runQuery("SELECT 7", LIMITS)).rejects.toThrow("Set SNOWFLAKE_TOKEN");
  await expect(createBigqueryClient().runQuery("SELECT 7", LIMITS)).rejects.toThrow(
    "Set GOOGLE_APPLICATION_CREDENTIALS",
  );
  expect([...snowflake.requests, ...bigquery.requests]).toEqual([]);
});

test("a URL with a parameter that could be a secret is refused without quoting it", () => {
  expect(() => createSnowflakeClient("snowflake://acme/shop?token=dummy")).toThrow(
    /parameter token is not supported\. [^=]*$/,
  );
  expect(() => createBigqueryClient("bigquery://shop?credentials_base64=dummy")).toThrow(
    "credentials_base64 is not supported",
  );
});
