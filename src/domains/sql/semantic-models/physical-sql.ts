// Translates a model's SQL from its logical names to those of a source.

import { unique } from "../../../collections.js";
import type { ColumnNode, ExpressionNode, TableNode } from "../ast/nodes.js";
import { applyTextEdits, createReplacementEdit } from "../ast/text-edits.js";
import { collectExpressions, collectSqlNodes, getConstantValue } from "../ast/traversal.js";
import type { TableSchema } from "../catalog/catalog.js";
import {
  findByName,
  isSameName,
  type LogicalTable,
  type ModelMetric,
  type ModelTable,
  type SemanticModel,
} from "./semantic-model.js";
import { buildTableReplacementEdits } from "./table-references.js";

/** Returns the summed amount of `node`, and the condition of `SUM(CASE WHEN condition THEN amount END)`. */
function splitSum(node: ExpressionNode): { amount: ExpressionNode; condition?: ExpressionNode } | undefined {
  const isPlainSum = node.kind === "call" && node.name === "sum" && !node.distinct && !node.window;
  const [amount] = isPlainSum ? node.operands : [];
  if (!isPlainSum || !amount) return undefined;
  if (amount.kind !== "case") return { amount, condition: node.filter };
  const {
    operand,
    defaultResult,
    arms: [arm, ...otherArms],
  } = amount;
  const isFilter =
    !operand && !node.filter && otherArms.length === 0 && !(defaultResult && getConstantValue(defaultResult) !== 0);
  return arm && isFilter ? { amount: arm.result, condition: arm.condition } : undefined;
}

export class PhysicalSqlWriter {
  constructor(
    private readonly model: SemanticModel,
    private readonly sourceTables: Map<ModelTable, TableSchema>,
  ) {}

  /** Returns `metric` as a query on one table, in the form of an owner's rule, or undefined if it is no such thing. */
  formatRuleQuery({ names, expression, isFilter, logicalTable }: ModelMetric): string | undefined {
    const node = this.model.parseExpression(expression, `The metric ${names[0]}`);
    const parts = node && (isFilter ? { amount: undefined, condition: node } : splitSum(node));
    const [owner, ...otherOwners] = unique(
      listColumnNodes(node).map(({ qualifier, name }) =>
        qualifier === undefined
          ? (logicalTable ?? this.#findOnlyTableWithField(name))
          : findByName(this.model.logicalTables, qualifier),
      ),
    );
    const table = owner && this.sourceTables.get(owner.table);
    if (!parts || !owner || !table || otherOwners.length > 0) return undefined;
    const { amount, condition } = parts;
    const output = amount ? `sum(${this.#inlineFields(owner, expression, amount)})` : "*";
    const whereClause = condition ? ` WHERE ${this.#inlineFields(owner, expression, condition)}` : "";
    return `SELECT ${output} FROM ${table.sqlName}${whereClause}`;
  }

  /** Throws a `UserError` if `logicalSql` does not parse. */
  formatQuery(logicalSql: string): string {
    const { syntax } = this.model;
    const sql = syntax.normalizeSql(logicalSql);
    const columnNodes = collectSqlNodes(syntax.parseQuery(sql)).filter((node) => node.kind === "column");
    return applyTextEdits(
      sql,
      buildTableReplacementEdits(syntax, sql, (table) => this.#formatRelation(table, columnNodes)),
    );
  }

  #findOnlyTableWithField(name: string): LogicalTable | undefined {
    const matches = this.model.logicalTables.filter(({ fields }) => findByName(fields, name));
    return matches.length === 1 ? matches[0] : undefined;
  }

  /** A logical table becomes a subquery if the query reads a field of it that is not a column of the same name. */
  #formatRelation({ schema, name }: TableNode, columnNodes: ColumnNode[]): string | undefined {
    const { logicalTables, tables, syntax } = this.model;
    // Snowflake's documentation writes a logical table as "__name", and its samples do not.
    const logicalTable = schema === undefined ? findByName(logicalTables, name.replace(/^__/, "")) : undefined;
    const modelTable =
      logicalTable?.table ??
      tables.find((table) => isSameName(table.name, name) && isSameName(table.schema, schema?.split(".").at(-1)));
    const table = modelTable && this.sourceTables.get(modelTable);
    if (!logicalTable || !table) return table?.sqlName;
    const computedFields = logicalTable.fields.filter(
      (field) => !isSameName(field.column?.name, field.name) && findByName(columnNodes, field.name),
    );
    if (computedFields.length === 0) return table.sqlName;
    const items = [
      ...table.columns
        .filter((column) => findByName(columnNodes, column.name) && !findByName(computedFields, column.name))
        .map((column) => syntax.quoteIdentifier(column.name)),
      ...computedFields.map((field) => {
        const alias = syntax.quoteIdentifier(findByName(columnNodes, field.name)?.name ?? field.name);
        return `${this.#inlineFields(logicalTable, field.expression, undefined, [field.name])} AS ${alias}`;
      }),
    ];
    return `(SELECT ${items.join(", ")} FROM ${table.sqlName})`;
  }

  /**
   * Returns the text of `node` in `expression` with unqualified columns in place of fields. Within the definition of a
   * field, which `enclosingFields` lists, a column takes precedence over a field of its name.
   */
  #inlineFields(
    owner: LogicalTable,
    expression: string,
    node?: ExpressionNode,
    enclosingFields: string[] = [],
  ): string {
    const { syntax } = this.model;
    const root = node ?? syntax.parseExpression(expression);
    const columns = this.sourceTables.get(owner.table)?.columns ?? [];
    const edits = listColumnNodes(root).map((reference) => {
      const [column, field] = [findByName(columns, reference.name), findByName(owner.fields, reference.name)];
      if (!field || enclosingFields.includes(field.name) || (column && enclosingFields.length > 0))
        return createReplacementEdit(reference, syntax.quoteIdentifier(column?.name ?? reference.name));
      const text = this.#inlineFields(owner, field.expression, undefined, [...enclosingFields, field.name]);
      return createReplacementEdit(reference, field.column || reference === root ? text : `(${text})`);
    });
    return applyTextEdits(expression, edits, root);
  }
}

function listColumnNodes(root: ExpressionNode | undefined): ColumnNode[] {
  return collectExpressions([root]).filter((node) => node.kind === "column");
}
