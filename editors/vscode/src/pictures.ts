// Draws the answer to `amdgcn/pictures` as HTML and SVG. All colours are the theme's, by way of `STYLE`.

import { LEFT, type Markup, TOP, label, multiples, section, tag, tooltip } from "./markup.js";
import type { BankPicture, LayoutPicture, LivePicture, Pictures } from "./protocol.js";
import { TIMELINE_STYLE, drawTimeline } from "./timeline-chart.js";

export const STYLE = `
body { padding: 0 10px 16px; }
h2 { font-size: 1em; margin: 1.3em 0 0.3em; }
p { margin: 0.3em 0 0.6em; }
code { color: inherit; background: none; padding: 0; font-family: var(--vscode-editor-font-family); overflow-wrap: anywhere; }
figure { margin: 0; overflow-x: auto; }
svg { display: block; width: 100%; }
text { fill: var(--vscode-descriptionForeground); font-size: 10px; }
.rule { stroke: var(--vscode-descriptionForeground); opacity: 0.3; }
.band { fill: var(--vscode-foreground); opacity: 0.06; }
.served { fill: var(--vscode-charts-blue); }
.collides { fill: var(--vscode-charts-red); stroke: var(--vscode-foreground); stroke-width: 0.8; }
.element text { fill: var(--vscode-editor-foreground); }
.tint0 { fill: var(--vscode-charts-blue); } .tint1 { fill: var(--vscode-charts-green); }
.tint2 { fill: var(--vscode-charts-yellow); } .tint3 { fill: var(--vscode-charts-purple); }
.element rect { opacity: 0.35; }
.vgprs { fill: var(--vscode-charts-blue); } .agprs { fill: var(--vscode-charts-purple); }
.cursor { stroke: var(--vscode-editorCursor-foreground); stroke-width: 1.5; pointer-events: none; }
[data-line] { cursor: pointer; } [data-line]:hover { opacity: 0.6; }
${TIMELINE_STYLE}
`;

const TINTS = 4;
/** Narrows two digits, so that the numbers of neighbouring cells do not run together. */
const CONDENSED = { textLength: 10, lengthAdjust: "spacingAndGlyphs" };

/** A column for each lane, with the lanes that are served together side by side, and a row for each bank. */
function drawBanks({ caption, bankCount, lanes }: BankPicture): Markup {
  const [cellWidth, cellHeight] = [512 / lanes.length, 224 / bankCount];
  const height = bankCount * cellHeight;
  const x = (column: number): number => LEFT + column * cellWidth;
  const y = (bank: number): number => TOP + bank * cellHeight;
  const groups = lanes.flatMap(({ lane, group }, column) => {
    const width = lanes.filter((other) => other.group === group).length * cellWidth;
    return lanes[column - 1]?.group === group
      ? []
      : [
          group % 2 === 0 && tag("rect", { class: "band", x: x(column), y: TOP, width, height }),
          label(x(column), TOP - 5, "start", `lane ${lane}`),
        ];
  });
  const rules = multiples(bankCount / 4, bankCount).flatMap((bank) => [
    tag("line", { class: "rule", x1: LEFT, x2: x(lanes.length), y1: y(bank), y2: y(bank) }),
    label(LEFT - 4, y(bank) + 8, "end", `bank ${bank}`),
  ]);
  const cells = lanes.flatMap(({ lane, address, banks, collidingBanks }, column) =>
    banks.map((bank) => {
      const collides = collidingBanks.includes(bank);
      const place = { x: x(column) + 0.5, y: y(bank) + 0.5, width: cellWidth - 1, height: cellHeight - 1 };
      const words = `Lane ${lane}, address ${address ?? ""}, bank ${bank}${collides ? ": conflict" : ""}`;
      return tag("rect", { class: collides ? "collides" : "served", ...place }, tooltip(words));
    }),
  );
  return section("Lanes against banks", caption, x(lanes.length) + 2, TOP + height + 2, groups, rules, cells);
}

/** The matrix, with each element's lane as its number and its register as its tint. */
function drawLayout({ matrix, operand, caption, rows, columns, registers, elements }: LayoutPicture): Markup {
  // A matrix of 32 columns has to fit half of a small window with its numbers at full size, so it gets narrow cells and margins.
  const isWide = columns > 16;
  const [cellWidth, cellHeight, left] = isWide ? [13, 13, 16] : [16, 13, LEFT];
  const x = (column: number): number => left + column * cellWidth;
  const y = (row: number): number => TOP + row * cellHeight;
  const axes = [
    ...multiples(4, rows).map((row) => label(left - 4, y(row) + 10, "end", isWide ? `${row}` : `row ${row}`)),
    ...multiples(4, columns).map((column) => label(x(column) + 2, TOP - 5, "start", column === 0 ? "column 0" : `${column}`)),
  ];
  const cells = elements.map(({ row, column, lane, register, bit }) =>
    tag(
      "g",
      { class: "element" },
      tooltip(`${matrix}[${row}][${column}] is in lane ${lane} of ${registers[register] ?? ""}, from bit ${bit}`),
      tag("rect", { class: `tint${register % TINTS}`, x: x(column), y: y(row), width: cellWidth - 1, height: cellHeight - 1 }),
      tag("text", { x: x(column + 0.5) - 0.5, y: y(row) + 9.5, "text-anchor": "middle", ...(isWide && lane > 9 && CONDENSED) }, `${lane}`),
    ),
  );
  const key = multiples(1, Math.min(TINTS, registers.length)).map((tint) => {
    const names = registers.filter((_, register) => register % TINTS === tint);
    const top = y(rows + tint) + 6;
    return tag(
      "g",
      { class: "element" },
      tag("rect", { class: `tint${tint}`, x: left, y: top, width: cellWidth - 1, height: cellHeight - 1 }),
      label(x(1) + 4, top + 9.5, "start", names.join(", ")),
    );
  });
  return section(`Matrix ${matrix} in ${operand}`, caption, x(Math.max(columns, 16)), y(rows + key.length) + 8, axes, cells, key);
}

/** A bar for each stretch of instructions. A click on one goes to its line. */
function drawLive({ name, caption, bars, cursor }: LivePicture): Markup {
  const [width, height] = [512, 72];
  const peak = Math.max(1, ...bars.map(({ vgprs, agprs }) => vgprs + agprs));
  const barWidth = width / bars.length;
  const x = (index: number): number => LEFT + index * barWidth;
  const y = (registers: number): number => 6 + height * (1 - registers / peak);
  const shapes = bars.map(({ line, vgprs, agprs }, index) => {
    const part = (kind: string, low: number, high: number): Markup =>
      tag("rect", { class: kind, x: x(index), y: y(high), width: barWidth, height: y(low) - y(high) });
    const words = `Line ${line + 1}: ${vgprs} VGPRs${agprs > 0 ? ` and ${agprs} AGPRs` : ""}`;
    return tag("g", { "data-line": line }, tooltip(words), part("vgprs", 0, vgprs), agprs > 0 && part("agprs", vgprs, vgprs + agprs));
  });
  const axes = [
    label(LEFT - 4, y(peak) + 4, "end", `${peak}`),
    label(LEFT - 4, y(0), "end", "0"),
    label(LEFT, y(0) + 12, "start", `line ${(bars[0]?.line ?? 0) + 1}`),
    label(LEFT + width, y(0) + 12, "end", `line ${(bars.at(-1)?.line ?? 0) + 1}`),
    cursor !== null && tag("line", { class: "cursor", x1: x(cursor + 0.5), x2: x(cursor + 0.5), y1: 0, y2: y(0) }),
  ];
  return section(`Live registers in ${name}`, caption, LEFT + width + 2, y(0) + 16, tag("g", { "shape-rendering": "crispEdges" }, shapes), axes);
}

export function draw(pictures: Pictures | null): string {
  const { source = "", note = null, banks = null, layouts = [], timeline = null, live = null } = pictures ?? {};
  const advice = "Put the cursor on an LDS access to see its banks, or on a matrix instruction to see its layout.";
  return tag(
    "main",
    {},
    source !== "" && tag("p", {}, tag("code", {}, source)),
    banks === null && layouts.length === 0 && (note !== null || timeline === null) && tag("p", {}, note ?? advice),
    banks !== null && drawBanks(banks),
    layouts.map(drawLayout),
    timeline !== null && drawTimeline(timeline),
    live !== null && drawLive(live),
  ).html;
}
