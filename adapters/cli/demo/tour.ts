import type { Scope } from "../../../src/application/access/scope.js";
import { formatPhrase } from "../../../src/conversation/messages/phrases.js";
import type { TerminalGuide } from "../../terminal/session.js";
import type { DemoScript } from "./script.js";

/** Suggests the steps of `script` in turn, each once no question is waiting for an answer. */
export function createDemoTour({ steps, end }: DemoScript, scope: Scope): TerminalGuide {
  let stepIndex = 0;
  return {
    recordLine: (line) => {
      if (line.toLowerCase() === steps[stepIndex]?.say.toLowerCase()) stepIndex++;
    },
    takeSuggestion: () => {
      const { open, preparing } = scope.countUtterances();
      if (open + preparing > 0) return undefined;
      const step = steps[stepIndex];
      if (!step) return stepIndex++ === steps.length ? { text: end } : undefined;
      const text = formatPhrase("terminal.tourStep", { ...step, number: stepIndex + 1, total: steps.length });
      return { text, line: step.say };
    },
  };
}
