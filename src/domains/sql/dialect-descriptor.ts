import type { DedicatedProcess } from "../../sandbox/sandbox.js";
import type { SqlToken } from "./catalog/sql-tokenizer.js";
import type { SqlDialect } from "./dialect.js";

/** What is known of a dialect without loading it. Every command imports it, so it must import no parser or driver. */
export interface DialectDescriptor {
  /** The name in messages and prompts, such as "PostgreSQL". */
  displayName: string;
  /** The kinds of source that it reads. The key is stored as `SourceOrigin.format`. */
  formats: Record<string, SourceFormat>;
  /** Set if its engine needs more memory than an ordinary sandbox process has, or environment variables. */
  dedicatedProcess?: Omit<DedicatedProcess, "name">;
  /** Throws a `UserError` with instructions if `file` belongs to this dialect but must be converted first. */
  assertReadable?(file: SourceFile): void;
  load(): Promise<SqlDialect>;
}

/** `description` completes "shop: 3 tables, from ...". */
export type SourceFormat = { description: string } & (
  | { kind: "file"; matches(file: SourceFile): boolean }
  | { kind: "script"; getConfidence(script: ScriptHead): number }
  /** The first of `urlSchemes` is the one that is stored. */
  | { kind: "server"; urlSchemes: [string, ...string[]]; passwordVariable: string }
);

export interface SourceFile {
  path: string;
  isDirectory: boolean;
  /** The start of the file, decoded as UTF-8. For a directory, the start of its migrations, or "" if it is not a script source. */
  head: string;
}

/** The start of a SQL script. */
export interface ScriptHead {
  /** The comments before the first statement, where a dump program names itself. */
  header: string[];
  /** Without comments. */
  tokens: SqlToken[];
}

/** The values of `getConfidence`. A script is read in the dialect with the highest. */
export const SCRIPT_CONFIDENCE = { none: 0, fallback: 1, likely: 2, certain: 3 } as const;
