import { UserError } from "../../errors.js";
import type { DedicatedProcess } from "../../sandbox/sandbox.js";
import type { SqlDialect } from "./dialect.js";
import type { DialectDescriptor, SourceFormat } from "./dialect-descriptor.js";
import * as descriptors from "./dialects/index.js";

export type DialectName = keyof typeof descriptors;

const DESCRIPTORS = new Map<string, DialectDescriptor>(Object.entries(descriptors));
export const DIALECT_NAMES = Object.keys(descriptors) as DialectName[];

export type RegisteredFormat = SourceFormat & { dialect: DialectName; name: string };

export const SOURCE_FORMATS: readonly RegisteredFormat[] = DIALECT_NAMES.flatMap((dialect) =>
  Object.entries(getDialectDescriptor(dialect).formats).map(([name, format]) => ({ ...format, dialect, name })),
);

/** Throws a `UserError` unless `name` is registered. */
export function getDialectDescriptor(name: string): DialectDescriptor {
  const descriptor = DESCRIPTORS.get(name);
  if (descriptor) return descriptor;
  throw new UserError(`The dialect "${name}" is not supported. The dialects are ${DIALECT_NAMES.join(", ")}.`);
}

export function loadDialect(name: string): Promise<SqlDialect> {
  return getDialectDescriptor(name).load();
}

/** Dialects never share a dedicated process, so one's credentials cannot reach another's engine. */
export function getDedicatedProcess(name: string): DedicatedProcess | undefined {
  const { dedicatedProcess } = getDialectDescriptor(name);
  return dedicatedProcess && { ...dedicatedProcess, name };
}
