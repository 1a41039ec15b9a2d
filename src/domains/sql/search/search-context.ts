import type { SourceConnector } from "../dialect.js";
import type { ProgramCache } from "../execution/program-cache.js";
import type { QueryRunner } from "../execution/query-runner.js";
import type { SchemaLayout } from "../execution/schema-layout.js";

/** The objects that all searches on one source share. */
export interface SearchContext {
  layout: SchemaLayout;
  programs: ProgramCache;
  runner: QueryRunner;
  connector: SourceConnector;
}
