// Small files in each product's format, about the tables of `SCHEMA` in ../knowledge/team-fixture.ts.

export const SNOWFLAKE_MODEL = `
name: billing
custom_instructions: Money is in euros.
tables:
  - name: invoice
    description: One row for each bill
    base_table: {database: corp, schema: main, table: bills}
    primary_key: {columns: [invoice_id]}
    dimensions:
      - {name: invoice_id, expr: id, data_type: number, unique: true}
      - {name: account_id, expr: account_id, data_type: number}
      - {name: state, expr: status, data_type: varchar, description: Whether it was collected}
    facts:
      - {name: billed, expr: amount, data_type: number}
      - {name: kept, expr: billed - refunded, data_type: number}
    metrics:
      - {name: net_revenue, synonyms: [takings], expr: "SUM(CASE WHEN invoice.state = 'settled' THEN kept ELSE 0 END)"}
      - {name: typical_bill, description: The mean bill, expr: AVG(billed)}
    filters:
      - {name: written_off, expr: "state = 'void'"}
  - name: accounts
    base_table: {database: corp, schema: main, table: accounts}
    dimensions:
      - {name: id, expr: id, data_type: number}
relationships:
  - {left_table: invoice, right_table: accounts, relationship_columns: [{left_column: account_id, right_column: id}]}
verified_queries:
  - name: kept
    question: What did we keep in each state?
    sql: "
SELECT __invoice.state, SUM(kept)
FROM __invoice GROUP BY state;
"
  - {name: broken, question: What is missing?, sql: SELECT nothing FROM invoice}
`;

const createTest = (name: string, model: string, kwargs: object, config = {}) => ({
  resource_type: "test",
  name,
  test_metadata: { name, namespace: null, kwargs },
  attached_node: `model.corp.${model}`,
  depends_on: { nodes: ["source.corp.crm.accounts", `model.corp.${model}`] },
  config: { severity: "ERROR", where: null, ...config },
});

export const DBT_MANIFEST = {
  metadata: { dbt_schema_version: "https://schemas.getdbt.com/dbt/manifest/v12.json", adapter_type: "sqlite" },
  nodes: {
    "model.corp.invoices": {
      resource_type: "model",
      name: "invoices",
      relation_name: '"corp"."main"."bills"',
      description: "One row for each bill",
      columns: {
        status: { name: "status", description: "Whether it was collected", data_type: null },
        dropped: { name: "dropped" },
      },
    },
    "model.corp.helper": { resource_type: "model", name: "helper", config: { materialized: "ephemeral" } },
    a: createTest("unique", "invoices", { column_name: "id" }),
    b: createTest("not_null", "invoices", { column_name: "id" }),
    c: createTest("accepted_values", "invoices", { column_name: "status", values: ["settled", "void", "o'clock"] }),
    d: createTest("relationships", "invoices", {
      column_name: "account_id",
      field: "id",
      to: "source('crm', 'accounts')",
    }),
    e: createTest("unique", "invoices", { column_name: "amount" }),
    f: createTest("not_null", "invoices", { column_name: "amount" }, { severity: "warn" }),
    g: createTest("unique", "invoices", { column_name: "account_id" }, { where: "status = 'void'" }),
  },
  sources: {
    "source.corp.crm.accounts": { resource_type: "source", name: "accounts", schema: "main", identifier: "accounts" },
  },
};

const BILL_COLUMN_TYPES = { id: "integer", account_id: "bigint", status: "text", amount: "numeric(10,2)" };

export const DBT_CATALOG = {
  nodes: {
    "model.corp.invoices": {
      metadata: { comment: null },
      columns: Object.fromEntries(
        Object.entries(BILL_COLUMN_TYPES).map(([name, type], index) => [name, { name, type, index, comment: null }]),
      ),
    },
  },
};

export const EARLY_OSSIE_MODEL = `
semantic_model:
  - name: billing
    datasets:
      - name: invoice
        source: corp.main.bills
        fields:
          - {name: billed, expression: {dialects: [{dialect: ANSI_SQL, expression: amount}]}}
      - {name: recent, source: SELECT * FROM bills}
    metrics:
      - name: bookings
        ai_context: {synonyms: [order intake]}
        expression: {dialects: [{dialect: MDX, expression: "[x]"}, {dialect: ANSI_SQL, expression: SUM(invoice.billed)}]}
`;
