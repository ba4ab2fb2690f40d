// The pieces that the panel's HTML and SVG are built from. They escape all text, since it may come from the user's file.

/** The margins of a drawing, which hold the labels of its axes. */
export const LEFT = 46;
export const TOP = 16;

/** HTML that is safe as it stands. Any plain string is text. */
export interface Markup {
  html: string;
}

export type Child = Markup | string | false;

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function tag(name: string, attributes: Record<string, string | number>, ...children: (Child | Child[])[]): Markup {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(String(value))}"`);
  const inner = children.flat().map((child) => (child === false ? "" : typeof child === "string" ? escaped(child) : child.html));
  return { html: `<${name}${pairs.join("")}>${inner.join("")}</${name}>` };
}

export function label(x: number, y: number, anchor: "start" | "middle" | "end", text: string): Markup {
  return tag("text", { x, y, "text-anchor": anchor }, text);
}

export function tooltip(text: string): Markup {
  return tag("title", {}, text);
}

export function multiples(step: number, end: number): number[] {
  return Array.from({ length: Math.ceil(end / step) }, (_, index) => index * step);
}

/** A heading, a caption and a drawing. The drawing grows and shrinks with the panel, as far as its text stays readable. */
export function section(heading: string, caption: string, width: number, height: number, ...shapes: (Child | Child[])[]): Markup {
  const size = { viewBox: `0 0 ${width} ${height}`, style: `min-width: ${width * 0.75}px; max-width: ${width * 1.4}px` };
  const figure = tag("figure", {}, tag("svg", { ...size, role: "img", "aria-label": caption }, ...shapes));
  return tag("section", {}, tag("h2", {}, heading), tag("p", {}, caption), figure);
}
