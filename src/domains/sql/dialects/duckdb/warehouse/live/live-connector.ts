import { sumBy } from "../../../../../../collections.js";
import { UserError } from "../../../../../../errors.js";
import type { RefusedProgram } from "../../../../../domain.js";
import type { SourceOutput } from "../../../../../source-data.js";
import {
  createAllowListFilter,
  getSampleRowLimit,
  type SampledTable,
  type TableSchema,
  truncateSample,
} from "../../../../catalog/catalog.js";
import type { SourceConnector, SqlLanguage } from "../../../../dialect.js";
import { Parser } from "../../../../parser/parser.js";
import { describeSchema } from "../schema-description.js";
import { ScriptSchema } from "../script-schema.js";
import type { WarehouseDefinition } from "../warehouse-definition.js";
import { mapConcurrently, type WarehouseClient, WarehouseError } from "./warehouse-client.js";

export function createLiveConnector(
  definition: WarehouseDefinition,
  language: SqlLanguage,
  client: WarehouseClient,
): SourceConnector {
  return {
    async readCatalog(allowList) {
      const isAllowed = createAllowListFilter(allowList);
      const schema = new ScriptSchema(definition);
      const statements = await client
        .readDdl((nameParts) => isAllowed(schema.formatName(nameParts)), schema.warnings)
        .catch((error) => {
          throw error instanceof WarehouseError
            ? new UserError(`The schema could not be read: ${error.message}`)
            : error;
        });
      for (const statement of statements) {
        try {
          schema.applyStatement(new Parser(definition.grammar, statement));
        } catch (error) {
          if (!(error instanceof UserError)) throw error;
          schema.warnings.push(`A table or view is left out. ${error.message}`);
        }
      }
      const { tables, views, warnings } = describeSchema(definition, language, schema, isAllowed);
      const maxRows = getSampleRowLimit(sumBy(tables, ({ columns }) => columns.length));
      return {
        tables: await mapConcurrently(tables, (table) => sampleTable(client, table, maxRows)),
        views,
        preamble: [],
        warnings,
      };
    },
    runQueries: (queries, limits) =>
      mapConcurrently(queries, async (sql): Promise<SourceOutput | RefusedProgram> => {
        try {
          // Neither API has read-only sessions.
          language.syntax.parseQuery(sql);
        } catch (error) {
          if (error instanceof UserError) return { refusal: error.message };
          throw error;
        }
        return client
          .runQuery(sql, limits)
          .catch((error) => (error instanceof WarehouseError ? { refusal: error.description } : Promise.reject(error)));
      }),
  };
}

async function sampleTable(client: WarehouseClient, table: TableSchema, maxRows: number): Promise<SampledTable> {
  try {
    const { sample, ...properties } = await client.sampleTable(table, maxRows);
    return { ...table, ...properties, sample: truncateSample(sample, table.columns) };
  } catch (error) {
    if (!(error instanceof WarehouseError)) throw error;
    throw new UserError(`The table ${table.name} could not be read: ${error.description}. Try again, or leave it out.`);
  }
}
