import type { RawFile } from "discord.js";
import { drawInThread } from "../../../src/conversation/drawing/drawing-thread.js";
import type { Card } from "../../../src/conversation/platform/card.js";
import { listCharts, sanitizeFileName } from "../render.js";

const DRAW_CHART = { module: "adapters/discord/attachments/chart-image.js", name: "drawChartImage" };

/** Returns the files that the message of `card` refers to, in the order of its `attachments`. */
export async function createAttachmentFiles(card: Card): Promise<RawFile[]> {
  const files: RawFile[] = [];
  for (const { name, chart } of listCharts(card))
    files.push({ name, data: await drawInThread({ ...DRAW_CHART, input: chart }) });
  return card.file ? [...files, { name: sanitizeFileName(card.file), data: Buffer.from(card.file.bytes) }] : files;
}
