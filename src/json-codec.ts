import type { z } from "zod";

type DeepRequired<Value> = Value extends readonly (infer Item)[]
  ? DeepRequired<Item>[]
  : Value extends object
    ? { [Key in keyof Value]-?: DeepRequired<Value[Key]> }
    : Value;

type IsSameShape<A, B> = [A, B, DeepRequired<A>, DeepRequired<B>] extends [B, A, DeepRequired<B>, DeepRequired<A>]
  ? unknown
  : "the schema and the type have different fields";

/** Reads and writes one kind of stored JSON. Both directions throw on a value that the schema rejects. */
export interface JsonCodec<Value> {
  validate(value: unknown): Value;
  parse(text: string): Value;
  stringify(value: Value): string;
}

/**
 * `createJsonCodec<Pool>()(schema)` compiles only if `schema` has exactly the fields of `Pool`, optional ones included.
 * Renaming a field of the type is therefore a compile error, not a silent change of the stored format.
 */
export function createJsonCodec<Value>() {
  return <Schema extends z.ZodType>(schema: Schema & IsSameShape<z.output<Schema>, Value>): JsonCodec<Value> => {
    const validate = (value: unknown): Value => schema.parse(value) as Value;
    return {
      validate,
      parse: (text) => validate(JSON.parse(text)),
      stringify: (value) => JSON.stringify(validate(value)),
    };
  };
}
