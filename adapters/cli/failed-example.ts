import { formatGrid } from "../../src/conversation/scene/grid-layout.js";
import { formatScene } from "../../src/conversation/scene/scene-parts.js";
import type { QuestionContent } from "../../src/domains/domain.js";
import type { Option } from "../../src/domains/scene.js";
import { indentText, TERMINAL_WIDTH } from "./display.js";

/**
 * Formats an example that a program fails, with the expected options (keys in `agreed`) and the program's own (keys in
 * `given`).
 */
export function formatFailedExample({ scene, options }: QuestionContent, agreed: string[], given: string[]): string {
  const style = { width: TERMINAL_WIDTH - 8 };
  const formatOutputs = (keys: string[], fallback: string): string => {
    const texts = options
      .filter(({ key }) => keys.includes(key))
      .map((option) => formatAnswerOption(option, style.width));
    return indentText(texts.join("\nor\n") || fallback, 2);
  };
  return indentText(
    [
      `On this example:\n\n${formatScene(scene, style)}`,
      `People chose\n${formatOutputs(agreed, "None of the outputs that were offered")}`,
      `This program gives\n${formatOutputs(given, "Another output, which was not offered")}`,
    ].join("\n\n"),
  );
}

function formatAnswerOption({ key, label, output, order }: Option, width: number): string {
  if (output === undefined) return label ?? key;
  return formatGrid(output, { width }) + (order ? `\n(in ${order} order)` : "");
}
