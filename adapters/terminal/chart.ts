import type { Chart } from "../../src/conversation/platform/card.js";
import { getTextWidth } from "../../src/conversation/scene/text-width.js";

const BAR_WIDTH = 30;

/** Draws `chart` with one horizontal bar for each value. A negative value has a lighter bar. */
export function drawTextChart({ labels, series }: Chart): string {
  const bars = labels.flatMap((label, index) =>
    series.map(({ name, values }) => ({
      label: series.length > 1 ? `${label} ${name}` : label,
      value: values[index] ?? 0,
    })),
  );
  const labelWidth = Math.max(...bars.map(({ label }) => getTextWidth(label)));
  const scale = BAR_WIDTH / (Math.max(...bars.map(({ value }) => Math.abs(value))) || 1);
  return bars
    .map(({ label, value }) => {
      const bar = (value < 0 ? "░" : "█").repeat(Math.round(Math.abs(value) * scale));
      return `${label}${" ".repeat(labelWidth - getTextWidth(label))} │${bar}`;
    })
    .join("\n");
}
