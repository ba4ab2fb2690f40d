// Draws the debug adapter's answer to `amdgcn/lanes`: a stopped wave's registers against its lanes, and its matrices.

import { type Markup, multiples, tag } from "./markup.js";

export interface Lanes {
  wave: string;
  /** For each lane, whether `exec` has it on. */
  active: boolean[];
  /** `changed` compares each lane with the stop before this one. */
  registers: { name: string; format: string; values: string[]; changed: boolean[] }[];
  matrices: { matrix: string; operand: string; values: string[][] }[];
}

export const LANES_STYLE = `
table.values { border-collapse: collapse; font-family: var(--vscode-editor-font-family); font-size: 11px; white-space: nowrap; }
.values th, .values td { padding: 0 6px; text-align: right; }
.values th { color: var(--vscode-descriptionForeground); font-weight: normal; }
.values thead th { position: sticky; top: 0; background: var(--vscode-editor-background); color: var(--vscode-foreground); }
.values tbody tr:nth-child(4n + 1) { border-top: 1px solid color-mix(in srgb, var(--vscode-foreground) 15%, transparent); }
.values small { display: block; color: var(--vscode-descriptionForeground); }
.scrolls { display: flex; flex-wrap: wrap; gap: 6px 8px; max-height: 70vh; overflow: auto; }
.inactive { color: var(--vscode-disabledForeground); text-decoration: line-through; }
.changed { font-weight: bold; background: color-mix(in srgb, var(--vscode-charts-yellow) 30%, transparent); }
a[data-watch] { cursor: pointer; }
`;

/** The lanes of one table. It is a row in the sense of DPP. */
const ROW_LANES = 16;

export function drawLanes(lanes: Lanes): Markup {
  return tag("div", {}, lanes.matrices.map(drawMatrix), drawRegisters(lanes));
}

function table(name: string, head: Markup[], rows: Markup[]): Markup {
  return tag("table", { class: "values", "aria-label": name }, tag("thead", {}, tag("tr", {}, head)), tag("tbody", {}, rows));
}

/** Sets tables side by side as far as they fit. The panel keeps the scroll position of each box by its name. */
function scrollBox(name: string, tables: Markup[]): Markup {
  return tag("div", { class: "scrolls", "data-scrolls": name }, tables);
}

/** The lanes run downwards, because the panel is narrow and a wave has more lanes than a line has operands. */
function drawRegisters({ wave, active, registers }: Lanes): Markup {
  const head = [tag("th", {}, "lane"), ...registers.map(({ name, format }) => tag("th", {}, name, tag("small", {}, format)))];
  const rows = active.map((isActive, lane) =>
    tag(
      "tr",
      isActive ? {} : { class: "inactive" },
      tag("th", {}, `${lane}`),
      registers.map(({ values, changed }) => tag("td", changed[lane] ? { class: "changed" } : {}, values[lane] ?? "")),
    ),
  );
  const tables = multiples(ROW_LANES, rows.length).map((first) => table(`Lanes from ${first}`, head, rows.slice(first, first + ROW_LANES)));
  const key = [tag("span", { class: "changed" }, "Changed"), " since the last stop; ", tag("span", { class: "inactive" }, "off"), " in exec. "];
  return tag(
    "section",
    {},
    tag("h2", {}, wave),
    tag("p", {}, registers.length > 0 ? key : "This line has no vector operand. ", tag("a", { "data-watch": "", href: "#" }, "Watch registers…")),
    registers.length > 0 && scrollBox("Lanes", tables),
  );
}

function drawMatrix({ matrix, operand, values }: Lanes["matrices"][number]): Markup {
  const head = [tag("th", {}), ...(values[0] ?? []).map((_, column) => tag("th", {}, `${column}`))];
  const rows = values.map((cells, row) => tag("tr", {}, tag("th", {}, `${row}`), cells.map((value) => tag("td", {}, value))));
  return tag("section", {}, tag("h2", {}, `Values of ${matrix} in ${operand}`), scrollBox(matrix, [table(`Matrix ${matrix}`, head, rows)]));
}
