// Draws a loop's waves against time.

import { LEFT, type Markup, TOP, label, multiples, section, tag, tooltip } from "./markup.js";
import type { Activity, TimelinePicture } from "./protocol.js";

/** Work has cool colours and waits have warm ones, so that the lost time stands out. */
const ACTIVITIES: Record<Activity, { words: string; colour: string }> = {
  matrix_products: { words: "matrix products", colour: "var(--vscode-charts-green)" },
  issue: { words: "other instructions", colour: "var(--vscode-charts-blue)" },
  valu_waits: { words: "waits for the VALU", colour: "var(--vscode-charts-purple)" },
  // The yellow of VS Code's light theme is an olive, which cannot be told from its green.
  lds_waits: { words: "waits for LDS", colour: "#e0a800" },
  memory_waits: { words: "waits for memory", colour: "var(--vscode-charts-red)" },
  barrier_waits: { words: "waits at a barrier", colour: "var(--vscode-disabledForeground)" },
};

export const TIMELINE_STYLE = Object.entries(ACTIVITIES)
  .map(([activity, { colour }]) => `.${activity} { fill: ${colour}; }`)
  .join("\n");

const WIDTH = 512;
const ROW_HEIGHT = 20;
const KEY_COLUMNS = 3;
const KEY_HEIGHT = 15;

/** A round number of cycles that parts the axis into at most ten stretches. */
function tickDistance(cycles: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(cycles / 10, 1)));
  return [1, 2, 5].map((digit) => digit * power).find((distance) => cycles / distance <= 10) ?? 10 * power;
}

/** A row for each wave. A click on a stretch of it goes to the line that starts the stretch. */
export function drawTimeline({ heading, caption, cycles, waves }: TimelinePicture): Markup {
  const x = (cycle: number): number => LEFT + (WIDTH * cycle) / cycles;
  const y = (row: number): number => TOP + row * ROW_HEIGHT;
  const axis = multiples(tickDistance(cycles), cycles).flatMap((cycle) => [
    tag("line", { class: "rule", x1: x(cycle), x2: x(cycle), y1: TOP - 3, y2: y(waves.length) }),
    label(x(cycle), TOP - 6, "middle", cycle === 0 ? "cycle 0" : `${cycle}`),
  ]);
  const rows = waves.flatMap(({ name, spans }, row) => [
    label(LEFT - 4, y(row) + 13, "end", name),
    ...spans.map(({ start, end, activity, line }) => {
      const place = { x: x(start), y: y(row) + 2, width: x(end) - x(start), height: ROW_HEIGHT - 4 };
      const words = `${end - start} cycles${line === null ? "" : ` from line ${line + 1}`}: ${ACTIVITIES[activity].words}`;
      return tag("rect", { class: activity, ...place, ...(line !== null && { "data-line": line }) }, tooltip(words));
    }),
  ]);
  const shown = Object.entries(ACTIVITIES).filter(([activity]) => waves.some(({ spans }) => spans.some((span) => span.activity === activity)));
  const keyTop = y(waves.length) + 6;
  const key = shown.flatMap(([activity, { words }], index) => {
    const left = LEFT + ((index % KEY_COLUMNS) * WIDTH) / KEY_COLUMNS;
    const top = keyTop + Math.floor(index / KEY_COLUMNS) * KEY_HEIGHT;
    return [tag("rect", { class: activity, x: left, y: top, width: 10, height: 10 }), label(left + 14, top + 9, "start", words)];
  });
  return section(heading, caption, LEFT + WIDTH + 14, keyTop + Math.ceil(shown.length / KEY_COLUMNS) * KEY_HEIGHT, axis, rows, key);
}
