import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../../errors.js";
import type { Assumption, AssumptionReport, AssumptionResult } from "../../assumptions.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { SqlDefinition, TableDefinition } from "../catalog/definition.js";
import type { SourceConnector, SqlDialect } from "../dialect.js";
import { fillValuePools } from "../synthetic-data/value-pool.js";
import { blanksChecker } from "./blank-checks.js";
import { categoriesChecker, choicesChecker } from "./category-checks.js";
import type { ClaimChecker, TableContext, Violation } from "./claim-checker.js";
import type { Claim, ClaimOf } from "./claims.js";
import { getColumnUsage } from "./column-usage.js";
import { DataReader } from "./data-reader.js";
import {
  collationChecker,
  conversionChecker,
  dateFormatChecker,
  magnitudeChecker,
  numberFormatChecker,
  unitChecker,
} from "./format-checks.js";
import { literalsChecker, textProbesChecker, uniformSpellingChecker } from "./literal-checks.js";
import { foreignKeyChecker, primaryKeyChecker, ruleChecker } from "./rule-checks.js";

const CHECKERS: { [Kind in Claim["kind"]]: ClaimChecker<ClaimOf<Kind>> } = {
  literals: literalsChecker,
  "text-probes": textProbesChecker,
  "primary-key": primaryKeyChecker,
  "foreign-key": foreignKeyChecker,
  rule: ruleChecker,
  "uniform-spelling": uniformSpellingChecker,
  collation: collationChecker,
  blanks: blanksChecker,
  choices: choicesChecker,
  categories: categoriesChecker,
  "date-format": dateFormatChecker,
  "number-format": numberFormatChecker,
  conversion: conversionChecker,
  magnitude: magnitudeChecker,
  unit: unitChecker,
};

interface QueryCheck {
  /** Undefined for a query that no longer runs on the source. */
  analysis?: QueryAnalysis;
  assumptions: Assumption[];
}

function getAssumptionChecker({ kind }: Claim): ClaimChecker<Claim> {
  return CHECKERS[kind];
}

/** Lists what a query's examples assume of one source's data, and checks it on that data. */
export class AssumptionChecker {
  readonly #data: DataReader;
  readonly #claimsByTable = new Map<TableDefinition, Claim[]>();

  constructor(
    private readonly definition: SqlDefinition,
    private readonly dialect: SqlDialect,
    connector: SourceConnector,
  ) {
    this.#data = new DataReader(definition, connector);
  }

  list(analysis: QueryAnalysis): Assumption[] {
    return this.definition.tables
      .filter(({ name }) => analysis.facts.tables.includes(name))
      .flatMap((table) => {
        const usage = getColumnUsage(analysis, table.name);
        return this.#listClaims(table).filter((claim) => getAssumptionChecker(claim).isUsed(claim, usage));
      })
      .map((claim) => ({ description: getAssumptionChecker(claim).describe(claim), claim }));
  }

  async check(checks: QueryCheck[], timeoutMs: number): Promise<AssumptionReport> {
    const shouldFillCache = this.#data.beginRound(timeoutMs);
    const relaxations: [table: string, Violation][] = [];
    const [results] = await Promise.all([
      Promise.all(checks.map((check) => this.#checkProgram(check, relaxations))),
      shouldFillCache && this.#fillCache(),
    ]);
    return { results, definition: this.#relaxDefinition(relaxations) };
  }

  /** Returns a sentence for each column that does not spell the query's text literals as the query does. */
  async listLiteralFindings(analysis: QueryAnalysis, timeoutMs: number): Promise<string[]> {
    this.#data.beginRound(timeoutMs);
    const assumptions = this.list(analysis).filter(({ claim }) =>
      ["literals", "text-probes"].includes((claim as Claim).kind),
    );
    return (await this.#checkProgram({ analysis, assumptions }, [])).failures.map(({ finding }) => finding);
  }

  async #checkProgram(
    { analysis, assumptions }: QueryCheck,
    relaxations: [string, Violation][],
  ): Promise<AssumptionResult> {
    if (!analysis) return { failures: [] };
    // Nothing else in a sandbox process needs zod, and most processes check no assumption.
    const { CLAIM_SCHEMA } = await import("./claims.js");
    const claims = assumptions.map(({ claim }) => CLAIM_SCHEMA.parse(claim));
    const outcomes = await Promise.allSettled(claims.map((claim) => this.#checkClaim(claim, analysis)));
    const result: AssumptionResult = { failures: [] };
    for (const [index, outcome] of outcomes.entries()) {
      const [assumption, claim] = [assumptions[index] as Assumption, claims[index] as Claim];
      if (outcome.status === "rejected") {
        if (!(outcome.reason instanceof UserError)) throw outcome.reason;
        result.unavailable ??= outcome.reason.message;
      } else if (outcome.value) {
        result.failures.push({ assumption, finding: outcome.value.finding, remedy: outcome.value.remedy });
        relaxations.push([claim.table, outcome.value]);
      }
    }
    return result;
  }

  async #checkClaim(claim: Claim, analysis?: QueryAnalysis): Promise<Violation | undefined> {
    const table = this.definition.tables.find(({ name }) => name === claim.table) as TableDefinition;
    return getAssumptionChecker(claim).check(claim, { ...this.#createContext(table), data: this.#data, analysis });
  }

  /** Runs the queries of every claim about the source, for their cached results only. */
  async #fillCache(): Promise<void> {
    const claims = this.definition.tables.flatMap((table) => this.#listClaims(table));
    await Promise.allSettled(claims.map((claim) => this.#checkClaim(claim)));
  }

  #relaxDefinition(relaxations: [string, Violation][]): SqlDefinition | undefined {
    if (!relaxations.some(([, { relax }]) => relax)) return undefined;
    const relaxed = structuredClone(this.definition);
    for (const [name, { relax }] of relaxations)
      relax?.(relaxed.tables.find((table) => table.name === name) as TableDefinition);
    if (isDeepStrictEqual(relaxed, this.definition)) return undefined;
    fillValuePools(this.dialect, relaxed.tables);
    return relaxed;
  }

  #listClaims(table: TableDefinition): Claim[] {
    return this.#claimsByTable.getOrInsertComputed(table, () =>
      Object.values(CHECKERS).flatMap((checker): Claim[] => checker.list(this.#createContext(table))),
    );
  }

  #createContext(table: TableDefinition): TableContext {
    return { dialect: this.dialect, definition: this.definition, table };
  }
}
