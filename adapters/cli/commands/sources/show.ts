import type { Session } from "../../../../src/application/access/session.js";
import { getSettingsPath, getSqlDefinition } from "../../../../src/application/sources/lookup.js";
import type { SqlDefinition } from "../../../../src/domains/sql/catalog/definition.js";
import { SchemaNameResolver } from "../../../../src/domains/sql/catalog/name-resolver.js";
import {
  formatDataExposure,
  formatSourceHeadline,
  formatTableDetails,
  formatTableSummary,
  suggestColumnsToShare,
} from "../../../../src/domains/sql/catalog/summary.js";
import { loadDialect } from "../../../../src/domains/sql/dialect-registry.js";
import { buildPromptContext } from "../../../../src/domains/sql/prompt/prompt-context.js";
import { withExistingHome } from "../../application.js";
import { printLine, stripControlCodes } from "../../output.js";

const MAX_SUMMARY_TABLES = 30;

export function runSourceListCommand(): Promise<void> {
  return withExistingHome((session) =>
    printLines(
      session.scope
        .listSources()
        .map(({ name, kind, description }) =>
          kind === "regex"
            ? `${name}: built in. ${description}`
            : formatSourceHeadline(name, getSqlDefinition(session, name)),
        ),
    ),
  );
}

export function runSourceShowCommand(
  name: string,
  table: string | undefined,
  options: { request?: string },
): Promise<void> {
  return withExistingHome(async (session) => {
    const definition = getSqlDefinition(session, name);
    if (options.request !== undefined)
      return printLines([
        buildPromptContext(await loadDialect(definition.dialect), definition, options.request).context,
      ]);
    if (table) return printLines(formatTableDetails(new SchemaNameResolver(definition.tables).getTable(table)));
    const views = definition.views.map((view) => `${view.name} (a view): ${view.columns.join(", ")}`);
    return printSourceReport(session, name, definition, [...definition.tables.flatMap(formatTableDetails), ...views]);
  });
}

/** Prints a short summary of the source, with at most `MAX_SUMMARY_TABLES` tables. */
export function printSourceSummary(session: Session, name: string, definition: SqlDefinition): Promise<void> {
  const { tables } = definition;
  const omittedLines = tables.length > MAX_SUMMARY_TABLES ? [`  and ${tables.length - MAX_SUMMARY_TABLES} more`] : [];
  const detailHint = `For example values and inferred rules: apel source show ${name}`;
  return printSourceReport(session, name, definition, [
    ...tables.slice(0, MAX_SUMMARY_TABLES).flatMap(formatTableSummary),
    ...omittedLines,
    detailHint,
  ]);
}

function printSourceReport(session: Session, name: string, definition: SqlDefinition, body: string[]): Promise<void> {
  const suggestedColumns = suggestColumnsToShare(definition).join(",");
  const shellArgument = /^[\w.,]+$/.test(suggestedColumns)
    ? suggestedColumns
    : `'${suggestedColumns.replaceAll("'", "'\\''")}'`;
  const suggestion = [
    "",
    "These columns look like categories. If they are not secret, sharing them lets the model spell filters rightly:",
    `  apel source share ${name} ${shellArgument}`,
  ];
  const resultsOffer = [
    "",
    "Chat gives the verified query, but not its answer. To show numbers and shared columns (recommended):",
    `  apel source results ${name} shared`,
  ];
  return printLines([
    formatSourceHeadline(name, definition),
    ...body,
    ...definition.remarks.map((warning) => `Note: ${warning}`),
    "",
    ...formatDataExposure(definition),
    ...(suggestedColumns ? suggestion : []),
    ...(definition.hasData && definition.settings.answersInChat === false ? resultsOffer : []),
    "",
    `Descriptions, notes, keys and rules can be edited in ${getSettingsPath(session, name)}`,
  ]);
}

export function printLines(lines: string[]): Promise<void> {
  return printLine(stripControlCodes(lines.join("\n")));
}
