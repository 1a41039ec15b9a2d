export const EXPORT_FORMATS = {
  jsonl: { extension: "jsonl", description: "everything: soft labels, examples and answers" },
  csv: { extension: "csv", description: "one row for each request, for a spreadsheet" },
  spider: { extension: "json", description: "the Spider data set's layout" },
  bird: { extension: "json", description: "the BIRD data set's layout" },
  chat: { extension: "jsonl", description: "messages for fine-tuning, with the best program" },
  "chat-soft": { extension: "jsonl", description: "the same for each likely program, with its probability as weight" },
  wren: { extension: "yaml", description: "pairs for WrenAI" },
  vanna: { extension: "json", description: "pairs for Vanna" },
  snowflake: { extension: "yaml", description: "a Cortex Analyst semantic model with verified queries" },
  genie: { extension: "geniespace.json", description: "a Databricks Genie space with example queries and benchmarks" },
  dbt: { extension: "json", description: "dbt models, with their answered examples as unit tests" },
  ossie: { extension: "yaml", description: "an Apache Ossie model with the team's metrics" },
  knowledge: { extension: "json", description: "conventions and rules, with their evidence" },
  suite: { extension: "json", description: "the answered examples, for apel check --suite" },
} as const;

export type ExportFormat = keyof typeof EXPORT_FORMATS;

export function isExportFormat(name: string): name is ExportFormat {
  return Object.hasOwn(EXPORT_FORMATS, name);
}
