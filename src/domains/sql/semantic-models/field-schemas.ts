// These files write an absent value as null or "", or omit it.

import { z } from "zod";

export const textSchema: z.ZodType<string | undefined> = z.coerce
  .string()
  .nullish()
  .transform((value) => value?.trim() || undefined);

export function createListSchema<Item>(itemSchema: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .array(itemSchema)
    .nullish()
    .transform((list) => list ?? []);
}

export const namesSchema: z.ZodType<string[]> = createListSchema(z.coerce.string());
