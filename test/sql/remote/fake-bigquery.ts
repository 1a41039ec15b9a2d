// Follows https://cloud.google.com/bigquery/docs/reference/rest.
import { type FakeResponse, inferColumnKind, startFakeWarehouse } from "./fake-warehouse.js";

export const BIGQUERY_TOKEN = "dummy-bigquery-token";
const SCRIPT = `
  CREATE TABLE shop.sales.customers (id INT64, name STRING);
  CREATE TABLE shop.sales.orders (id INT64, customer_id INT64, total NUMERIC, placed DATE);
  INSERT INTO shop.sales.customers VALUES (1, 'Zqmark'), (2, 'Bo');
  INSERT INTO shop.sales.orders VALUES (1, 1, 100, '2024-01-05'), (2, 2, 250.5, '2024-02-01'), (3, 2, 20, '2024-02-03');`;
const TYPE_NAMES = { number: "FLOAT", text: "STRING", date: "DATE", boolean: "BOOLEAN" };
const PAGE_ROW_COUNT = 2;
const MIN_BILLED_BYTES = 10_485_760;

const getReference = (tableId: string) => ({ projectId: "shop", datasetId: "sales", tableId });
const createField = (name: string, type: string, properties = {}) => ({ name, type, mode: "REQUIRED", ...properties });
const TABLES = {
  customers: {
    numRows: "2",
    schema: { fields: [createField("id", "INTEGER"), createField("name", "STRING", { maxLength: "20" })] },
    tableConstraints: { primaryKey: { columns: ["id"] } },
  },
  large_orders: { view: { query: "SELECT id FROM `shop.sales.orders` WHERE total > 50" } },
  orders: {
    numRows: "3",
    schema: {
      fields: [
        createField("id", "INTEGER"),
        createField("customer_id", "INTEGER"),
        createField("total", "NUMERIC", { precision: "8", scale: "2", description: "It's in euros" }),
        createField("placed", "DATE"),
      ],
    },
    tableConstraints: {
      primaryKey: { columns: ["id"] },
      foreignKeys: [
        {
          referencedTable: getReference("customers"),
          columnReferences: [{ referencingColumn: "customer_id", referencedColumn: "id" }],
        },
      ],
    },
  },
};

export const createErrorResponse = (code: number, reason: string, message: string): FakeResponse => [
  code,
  { error: { code, message, errors: [{ reason, message }] } },
];
const encodeRows = (rows) => rows.map((row) => ({ f: row.map((cell) => ({ v: cell === null ? null : `${cell}` })) }));

export function startFakeBigquery() {
  const jobResults = [];
  const getResultPage = (jobId: number, start: number): FakeResponse => {
    const { columns, rows } = jobResults[jobId];
    const fields = columns.map((name, index) => ({ name, type: TYPE_NAMES[inferColumnKind(rows, index)] }));
    const end = start + PAGE_ROW_COUNT;
    const page = { rows: encodeRows(rows.slice(start, end)), pageToken: end < rows.length ? `${end}` : undefined };
    return [
      200,
      { jobComplete: true, jobReference: { jobId: `${jobId}`, location: "EU" }, schema: { fields }, ...page },
    ];
  };
  return startFakeWarehouse("bigquery", SCRIPT, (runSql) => async ({ url, headers, body }) => {
    if (headers.authorization !== `Bearer ${BIGQUERY_TOKEN}`)
      return createErrorResponse(401, "authError", "Invalid Credentials");
    const [collection, id, , tableId, method] = url.pathname.split("/").slice(5);
    const readsTable = (query: string) => /\bsales\./.test(query);
    if (collection === "jobs")
      return [
        200,
        { statistics: { query: readsTable(body.configuration.query.query) ? { referencedTables: [{}] } : {} } },
      ];
    if (collection === "queries" && id) return getResultPage(Number(id), Number(url.searchParams.get("pageToken")));
    if (collection === "queries") {
      if (readsTable(body.query) && Number(body.maximumBytesBilled) < MIN_BILLED_BYTES)
        return createErrorResponse(400, "bytesBilledLimitExceeded", "Query exceeded limit for bytes billed.");
      const result = await runSql(body.query);
      return "refusal" in result
        ? createErrorResponse(400, "invalidQuery", "Bad int64 value: Zqmark")
        : getResultPage(jobResults.push(result) - 1, 0);
    }
    if (!id) return [200, { datasets: [{ datasetReference: { datasetId: "sales" } }] }];
    if (!tableId) return [200, { tables: Object.keys(TABLES).map((name) => ({ tableReference: getReference(name) })) }];
    if (!method)
      return [
        200,
        { tableReference: getReference(tableId), type: TABLES[tableId].view ? "VIEW" : "TABLE", ...TABLES[tableId] },
      ];
    return [200, { rows: encodeRows((await runSql(`SELECT * FROM sales.${tableId}`)).rows) }];
  });
}
