// The dialect registry. Each export's name is its `--dialect` value, and is stored with its sources.
export { descriptor as bigquery } from "./bigquery/descriptor.js";
export { descriptor as duckdb } from "./duckdb/descriptor.js";
export { descriptor as mysql } from "./mysql/descriptor.js";
export { descriptor as postgres } from "./postgres/descriptor.js";
export { descriptor as snowflake } from "./snowflake/descriptor.js";
export { descriptor as sqlite } from "./sqlite/descriptor.js";
