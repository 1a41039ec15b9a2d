import type { ReadAsSettings } from "../csv/csv-settings.js";

/** The owner's configuration of a source. Table and column names are case-insensitive. */
export interface SourceSettings {
  description: string;
  /** Notes for the model and for cards, such as "revenue excludes refunds". */
  notes: string[];
  /** The only chat channels that may see the source. Empty means all. */
  channels: string[];
  /** As in `Source`. */
  answersInChat: boolean | "shared";
  /** The only tables and views to read. Empty means all. */
  tables: string[];
  /** Each entry is "table.column" or "table.*". */
  share: "all" | string[];
  /** Keyed by "table" or "table.column". */
  descriptions: Record<string, string>;
  /** Primary keys by table, for tables that declare none. */
  keys: Record<string, string[]>;
  /** Rules in the syntax of `formatDataRule`. */
  addRules: string[];
  dropRules: string[];
  /** Queries on one table, whose conditions every query must have. */
  filters: string[];
  /** Queries on one table, keyed by the term that they define. */
  metrics: Record<string, string>;
  requireSignOff: boolean;
  readAs: ReadAsSettings;
}

/** The value of `answersInChat` for each level of real results. */
export const RESULT_LEVELS = { off: false, shared: "shared", all: true } as const;

export type ResultLevel = keyof typeof RESULT_LEVELS;

export const DEFAULT_SOURCE_SETTINGS: Readonly<SourceSettings> = {
  description: "",
  notes: [],
  channels: [],
  answersInChat: false,
  tables: [],
  share: [],
  descriptions: {},
  keys: {},
  addRules: [],
  dropRules: [],
  filters: [],
  metrics: {},
  requireSignOff: false,
  readAs: {},
};
