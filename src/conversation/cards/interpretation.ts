import type { Option } from "../../domains/scene.js";
import type { Interpretation } from "../../proposer/proposer.js";
import { formatList, formatPhrase } from "../messages/phrases.js";
import { getChoiceLabel } from "./question.js";

/**
 * Formats the model's interpretation of an explanation, such as "for B; against A". Returns undefined if it neither
 * supports nor opposes any option.
 */
export function formatInterpretation(options: Option[], { supports, opposes }: Interpretation): string | undefined {
  const formatChoices = (choices: string[]): string =>
    formatList(choices.map((choice) => getChoiceLabel(options, choice)));
  const clauses = [
    ...(supports.length > 0 ? [formatPhrase("explain.supports", { choices: formatChoices(supports) })] : []),
    ...(opposes.length > 0 ? [formatPhrase("explain.opposes", { choices: formatChoices(opposes) })] : []),
  ];
  return clauses.length > 0 ? clauses.join("; ") : undefined;
}
