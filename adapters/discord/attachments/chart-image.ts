import { createCanvas } from "@napi-rs/canvas";
import {
  BarController,
  BarElement,
  CategoryScale,
  Chart as ChartJs,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Title,
} from "chart.js";
import type { Chart } from "../../../src/conversation/platform/card.js";
import { FONT_FAMILIES } from "../../../src/conversation/scene/image-fonts.js";

const IMAGE_SIZE = { width: 800, lineChartHeight: 450, barChartMargin: 110, barHeight: 32 };
const FONT_SIZE = 16;
/** Okabe and Ito's palette, which people with any color blindness can tell apart. */
const SERIES_COLORS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];
const TICK_FORMAT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 });

ChartJs.register(
  BarController,
  BarElement,
  CategoryScale,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Title,
);
Object.assign(ChartJs.defaults.font, { family: FONT_FAMILIES.plain, size: FONT_SIZE });
ChartJs.defaults.color = "#222222";

/** Draws `chart` as a PNG. Discord has no chart component. */
export function drawChartImage({ kind, title, unit, labels, series }: Chart): Promise<Buffer> {
  const { width, lineChartHeight, barChartMargin, barHeight } = IMAGE_SIZE;
  const isBar = kind === "bar";
  const canvas = createCanvas(width, isBar ? barChartMargin + barHeight * labels.length : lineChartHeight);
  const context = canvas.getContext("2d");
  const formatTick = (value: string | number): string =>
    TICK_FORMAT.format(Number(value)).replace(/^-?/, (sign) => sign + unit.prefix) + unit.suffix;
  const chart = new ChartJs(context as never, {
    type: kind,
    data: {
      labels,
      datasets: series.map(({ name, values }, index) => ({
        label: name,
        data: values,
        backgroundColor: SERIES_COLORS[index],
        borderColor: SERIES_COLORS[index],
      })),
    },
    options: {
      animation: false,
      responsive: false,
      // Horizontal bars leave room for their labels.
      indexAxis: isBar ? "y" : "x",
      layout: { padding: FONT_SIZE },
      scales: { [isBar ? "x" : "y"]: { beginAtZero: true, ticks: { callback: formatTick } } },
      plugins: { title: { display: true, text: title }, legend: { display: series.length > 1 } },
    },
  });
  // A transparent image is unreadable in the dark theme.
  context.globalCompositeOperation = "destination-over";
  context.fillStyle = "#ffffff";
  context.fillRect(0, 0, canvas.width, canvas.height);
  return canvas.encode("png").finally(() => chart.destroy());
}
