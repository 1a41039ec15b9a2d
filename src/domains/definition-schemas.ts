import { z } from "zod";
import { createJsonCodec, type JsonCodec } from "../json-codec.js";
import type { SourceKind } from "./registry.js";
import { SQL_DEFINITION_JSON } from "./sql/catalog/definition-schema.js";

const REGEX_DEFINITION_JSON = createJsonCodec<{ notation: "javascript" | "structured" }>()(
  z.object({ notation: z.enum(["javascript", "structured"]) }),
);

/** Returns the codec for `Source.definition` in a source of this kind. */
export function getDefinitionCodec(kind: SourceKind): JsonCodec<unknown> {
  return kind === "regex" ? REGEX_DEFINITION_JSON : SQL_DEFINITION_JSON;
}
