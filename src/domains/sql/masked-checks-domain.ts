import { LRUCache } from "lru-cache";
import { getAt } from "../../collections.js";
import { hashText } from "../../hash.js";
import type {
  FoundQuestion,
  ProgramBehavior,
  ProgramDifference,
  QuestionContent,
  QuestionFit,
  RefusedProgram,
  SearchRequest,
} from "../domain.js";
import type { SqlDefinition } from "./catalog/definition.js";
import type { SqlDialect } from "./dialect.js";
import type { QueryExecutor } from "./execution/executor.js";
import { SchemaLayout } from "./execution/schema-layout.js";
import { deserializeExample } from "./questions/example-serialization.js";
import { SqlDomain } from "./sql-domain.js";
import {
  listLiteralValues,
  listPrivateCheckValues,
  maskRevealingChecks,
  removeRevealingChecks,
} from "./synthetic-data/constraint-literals.js";

const MAX_OPEN_MASKINGS = 3;

/** A domain on one masking of the CHECKs. */
interface Masking {
  domain: SqlDomain;
  executor: QueryExecutor;
}

/**
 * The domain of a source whose CHECKs have private values. Its examples obey a copy of them in which each value is
 * invented unless one of the programs has it, so no example is impossible in a way that those programs could notice.
 */
export class MaskedChecksDomain extends SqlDomain {
  readonly #stored: SqlDefinition;
  readonly #dialect: SqlDialect;
  readonly #layout: SchemaLayout;
  readonly #privateValues: Set<string>;
  readonly #maskings = new LRUCache<number, Masking>({
    max: MAX_OPEN_MASKINGS,
    dispose: ({ domain }) => domain.close(),
  });

  /** `executor` must be for the definition without those CHECKs, which admits the examples of every masking. */
  constructor(stored: SqlDefinition, dialect: SqlDialect, executor: QueryExecutor) {
    const definition = removeRevealingChecks(stored);
    super(definition, dialect, executor);
    this.#stored = stored;
    this.#dialect = dialect;
    this.#layout = new SchemaLayout(definition);
    this.#privateValues = listPrivateCheckValues(stored);
  }

  override async merge(...args: Parameters<SqlDomain["merge"]>): Promise<(ProgramBehavior | RefusedProgram)[]> {
    return (await this.#openMasking(args[0])).domain.merge(...args);
  }

  override async search(request: SearchRequest): Promise<FoundQuestion[]> {
    return (await this.#openMasking(request.contenders.map(({ program }) => program))).domain.search(request);
  }

  override async diff(a: string, b: string): Promise<ProgramDifference> {
    return (await this.#openMasking([a, b])).domain.diff(a, b);
  }

  /** An example that had an invented value in place of one that a program has does not judge that program. */
  override async judge(questions: QuestionContent[], texts: string[]): Promise<QuestionFit[][]> {
    const fits = await super.judge(questions, texts);
    const hasPrivateValue = texts.map((text) => !listLiteralValues([text]).isDisjointFrom(this.#privateValues));
    if (!hasPrivateValue.includes(true)) return fits;
    for (const [questionIndex, { example, options }] of questions.entries()) {
      const database = deserializeExample(this.#layout, example);
      const shownValues = database.tables.flat(2).map((cell) => String(cell).toLowerCase());
      if (await (await this.#openMasking(texts, shownValues)).executor.materializeDatabase(database)) continue;
      const possibleOptions = options.map(({ key }) => key);
      fits[questionIndex] = getAt(fits, questionIndex).map((fit, index) =>
        hasPrivateValue[index] && !fit.runaway ? { options: fit.options, strength: 0, possibleOptions } : fit,
      );
    }
    return fits;
  }

  override close(): void {
    this.#maskings.clear();
    super.close();
  }

  async #openMasking(programs: string[], shownValues: string[] = []): Promise<Masking> {
    const typedValues = listLiteralValues(programs);
    const definition = maskRevealingChecks(this.#stored, typedValues, typedValues.union(new Set(shownValues)));
    const key = hashText(JSON.stringify(definition.tables.map(({ checks }) => checks)));
    let masking = this.#maskings.get(key);
    if (!masking) {
      const executor = await this.#dialect.createExecutor(definition);
      masking = { executor, domain: new SqlDomain(definition, this.#dialect, executor) };
      this.#maskings.set(key, masking);
    }
    return masking;
  }
}
