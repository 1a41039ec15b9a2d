import type { CharSet } from "refa";
import type { PromptContext } from "../../domain.js";
import type { PatternNode } from "../ast.js";

export interface ParsedPattern {
  /** The normalized text. Parsing it again yields the same pattern. */
  program: string;
  tree: PatternNode;
  /** A RegExp that matches the whole string. Present only for the JavaScript notation. */
  native?: RegExp;
}

/** A concrete syntax for patterns. */
export interface PatternNotation {
  promptContext: PromptContext;
  /** Throws a `SyntaxError` that describes what is wrong with `text`. */
  parse(text: string): ParsedPattern;
  /** Returns the program for `tree`, which is an edited AST of `original`. */
  format(tree: PatternNode, original: ParsedPattern): string;
  /** Returns a node that matches one character of `set`, or undefined if the notation has no short form for it. */
  buildCharacterClass(set: CharSet): PatternNode | undefined;
}
