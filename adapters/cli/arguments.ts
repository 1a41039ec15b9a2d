import { InvalidArgumentError } from "commander";

/** Parses the value of an option such as `--max-questions 3`. */
export function parsePositiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number above zero.");
  return Number(text);
}
