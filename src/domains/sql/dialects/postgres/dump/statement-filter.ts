import type { AlterTableStmt, CreateFunctionStmt, Node } from "libpg-query";
import { isKeywordToken, quoteSqlIdentifier, replaceTokens } from "../../../catalog/sql-tokenizer.js";
import { SUPPORTED_EXTENSIONS } from "../execution/extensions.js";
import { getNodeBody, type ParseNodeType, toTaggedNode } from "../syntax/parser.js";

/**
 * Statements that affect table structure or rows. Roles, grants, triggers, policies and similar objects are irrelevant.
 */
const ALLOWED_STATEMENT_TYPES = new Set<ParseNodeType>([
  "AlterDomainStmt",
  "AlterEnumStmt",
  "AlterObjectSchemaStmt",
  "CompositeTypeStmt",
  "CreateDomainStmt",
  "CreateEnumStmt",
  "CreateRangeStmt",
  "CreateSeqStmt",
  "CreateStmt",
  "CreateTableAsStmt",
  "DeleteStmt",
  "DropStmt",
  "InsertStmt",
  "RefreshMatViewStmt",
  "RenameStmt",
  "TruncateStmt",
  "UpdateStmt",
  "ViewStmt",
]);
const ALLOWED_ALTERATION =
  /^AT_((Add|Drop)(Column|Constraint|Identity)|(Set|Drop)NotNull|ColumnDefault|AlterColumnType|AttachPartition|ValidateConstraint|(En|Dis)ableRowSecurity)$/;
const ALLOWED_COMMENT_TARGET = /^OBJECT_(TABLE|COLUMN|VIEW|MATVIEW)$/;

/**
 * Returns the SQL to execute for one statement of a dump, or undefined to skip it. A dump is untrusted input, so this
 * is an allow-list.
 */
export function filterDumpStatement(statement: Node, text: string): string | undefined {
  const { type, body } = toTaggedNode(statement);
  const keepIf = (isAllowed: boolean | undefined): string | undefined => (isAllowed ? text : undefined);
  switch (type) {
    case "CreateSchemaStmt":
      return `CREATE SCHEMA IF NOT EXISTS ${quoteSqlIdentifier(body.schemaname ?? body.authrole?.rolename ?? "public")}`;
    case "CreateExtensionStmt":
      return keepIf(SUPPORTED_EXTENSIONS.includes(body.extname ?? ""));
    case "CreateFunctionStmt":
      return keepIf(isPureFunction(body));
    case "VariableSetStmt":
      return keepIf(/^(search_path|timezone|datestyle)$/i.test(body.name ?? ""));
    case "IndexStmt":
      return body.unique
        ? replaceTokens(text, (token) => (isKeywordToken(token, "CONCURRENTLY") ? "" : undefined))
        : undefined;
    case "CommentStmt":
      return keepIf(ALLOWED_COMMENT_TARGET.test(body.objtype ?? ""));
    case "CopyStmt":
      return keepIf(body.is_from && body.filename === undefined);
    case "AlterTableStmt":
      return keepIf(hasAllowedAlteration(body));
    default:
      return keepIf(ALLOWED_STATEMENT_TYPES.has(type));
  }
}

/** PostgreSQL allows an immutable function to execute only SELECT. */
function isPureFunction({ options = [] }: CreateFunctionStmt): boolean {
  const settings = options.map((option) => getNodeBody(option, "DefElem"));
  const getOption = (name: string): string | undefined =>
    getNodeBody(settings.find((setting) => setting?.defname === name)?.arg, "String")?.sval;
  return (
    getOption("volatility") === "immutable" &&
    /^(plpg)?sql$/i.test(getOption("language") ?? "sql") &&
    settings.every(
      (setting) => setting?.defname !== "set" || getNodeBody(setting.arg, "VariableSetStmt")?.name === "search_path",
    )
  );
}

function hasAllowedAlteration({ cmds = [] }: AlterTableStmt): boolean {
  return cmds.some((command) => ALLOWED_ALTERATION.test(getNodeBody(command, "AlterTableCmd")?.subtype ?? ""));
}
