import { expect, test } from "vitest";
import { drawInThread } from "../../src/conversation/drawing/drawing-thread.js";

const DRAW_CHART = { module: "adapters/discord/attachments/chart-image.js", name: "drawChartImage" };
const CHART = {
  kind: "bar",
  title: "Orders",
  unit: { prefix: "", suffix: "" },
  labels: ["Tea", "Coffee"],
  series: [{ name: "orders", values: [3, 5] }],
};

test("an image that cannot be drawn fails alone, and the next one in the queue is drawn", async () => {
  const failed = drawInThread({ ...DRAW_CHART, input: { ...CHART, series: undefined } });
  const drawn = drawInThread({ ...DRAW_CHART, input: CHART });
  await expect(failed).rejects.toThrow(/undefined/);
  expect((await drawn).toString("latin1", 1, 4)).toBe("PNG");
});
