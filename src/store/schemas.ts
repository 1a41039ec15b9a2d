// The JSON columns whose types are declared outside the store. A change to one of these schemas changes the store's
// format and needs a migration.

import { z } from "zod";
import type { QuestionContent } from "../domains/domain.js";
import type { Source } from "../domains/registry.js";
import { SOURCE_KINDS } from "../domains/registry.js";
import { CELL_FORMAT_KINDS } from "../domains/scene.js";
import type { EffortWeights } from "../inference/effort.js";
import { createJsonCodec } from "../json-codec.js";
import type { Interpretation, Proposal } from "../proposer/proposer.js";

const stringListSchema = z.array(z.string());
const rowsSchema = z.array(z.array(z.union([z.string(), z.number(), z.boolean(), z.null()])));
const cellFormatSchema = z.object({ kind: z.enum(CELL_FORMAT_KINDS), currency: z.string().optional() });
const effortFeaturesSchema = z.object({
  cells: z.number(),
  lookups: z.number(),
  digits: z.number(),
  options: z.number(),
  optionCells: z.number(),
});
const weightEntriesSchema = z.array(z.tuple([z.string(), z.number()]));

export const STRING_LIST_JSON = createJsonCodec<string[]>()(stringListSchema);

export const SOURCE_SETTINGS_JSON = createJsonCodec<Omit<Source, "definition">>()(
  z.object({
    name: z.string(),
    kind: z.enum(SOURCE_KINDS),
    description: z.string().optional(),
    notes: stringListSchema,
    channels: stringListSchema,
    answersInChat: z.literal([false, true, "shared"]),
    requireSignOff: z.boolean().optional(),
  }),
);

export const PROPOSALS_JSON = createJsonCodec<Proposal[]>()(
  z.array(z.object({ program: z.string(), weight: z.number() })),
);

export const INTERPRETATION_JSON = createJsonCodec<Interpretation>()(
  z.object({ supports: stringListSchema, opposes: stringListSchema }),
);

export const questionContentSchema = z.object({
  example: z.record(z.string(), z.unknown()),
  scene: z.object({
    prompt: z.string().optional(),
    text: z.string().optional(),
    tables: z.array(
      z.object({
        name: z.string(),
        description: z.string().optional(),
        columns: z.array(
          z.object({
            name: z.string(),
            description: z.string().optional(),
            matters: z.boolean(),
            format: cellFormatSchema.optional(),
          }),
        ),
        rows: rowsSchema,
        links: z.array(z.object({ columns: stringListSchema, parent: z.string(), parentColumns: stringListSchema })),
      }),
    ),
    notes: stringListSchema,
    madeUp: z.boolean(),
  }),
  options: z.array(
    z.object({
      key: z.string(),
      label: z.string().optional(),
      output: z.object({ columns: stringListSchema, rows: rowsSchema }).optional(),
      description: z.string().optional(),
      formats: z.array(cellFormatSchema).optional(),
      precision: z.number().optional(),
      order: z.enum(["this", "any"]).optional(),
    }),
  ),
  reading: effortFeaturesSchema,
  copied: stringListSchema,
  altersRequest: z.boolean().optional(),
  retainedFits: z
    .array(
      z.object({ programHash: z.number(), options: stringListSchema, strength: z.number(), covers: stringListSchema }),
    )
    .optional(),
});

export const QUESTION_CONTENT_JSON = createJsonCodec<QuestionContent>()(questionContentSchema);

/** The fitted model, with each map as a list of entries. */
type StoredModel = Record<"slips" | "misreads" | "missing" | "prior", [string, number][]> & { effort: EffortWeights };

export const MODEL_JSON = createJsonCodec<StoredModel>()(
  z.object({
    slips: weightEntriesSchema,
    misreads: weightEntriesSchema,
    missing: weightEntriesSchema,
    prior: weightEntriesSchema,
    effort: effortFeaturesSchema.extend({ request: z.number(), click: z.number() }),
  }),
);
