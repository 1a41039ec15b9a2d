import type { SqlTypes } from "../dialect.js";

const ZONED_TYPE_NAME = /^(timestamp|datetime)(_?l?tz|.* with (local )?time zone)/i;

/** Whether values of `typeName` are instants, whose calendar day depends on a time zone. */
export function isInstantType({ plainTimestampIsInstant = false }: SqlTypes, typeName: string): boolean {
  return ZONED_TYPE_NAME.test(typeName) || (plainTimestampIsInstant && /^timestamp\b/i.test(typeName));
}
