import type { KnownTarget } from "./protocol.js";

export interface Replacement {
  start: number;
  end: number;
  text: string;
}

/** Each matches what leads up to a target id, and then the id: a processor and its features. */
const DECLARATIONS = [
  /(amdgcn-ls:.*?\btarget=(?:amdgcn-\w*-\w*-\w*-)?)([\w:+-]*)/g,
  /^([ \t]*\.(?:amdgcn_target|amd_amdgpu_isa)[ \t]+"amdgcn-\w*-\w*-\w*-)([\w:+-]*)/gim,
  /^([ \t]*amdhsa\.target:[ \t]*["']?amdgcn-\w*-\w*-\w*-)([\w:+-]*)/gm,
];

/** Makes each place in `text` that names a target name this one. A feature such as `:xnack-` stays if the target has it. */
export function retarget(text: string, target: KnownTarget): Replacement[] {
  const matches = DECLARATIONS.flatMap((pattern) => [...text.matchAll(pattern)]);
  return matches.map(({ index, 1: lead = "", 2: id = "" }) => {
    const features = id.split(":").filter((feature) => target.features?.includes(feature.slice(0, -1)));
    const start = index + lead.length;
    return { start, end: start + id.length, text: [target.name, ...features].join(":") };
  });
}
