export type Colour =
  | "argument"
  | "comment"
  | "directive"
  | "label"
  | "mnemonic"
  | "modifier"
  | "number"
  | "plain"
  | "register"
  | "string"
  | "yamlKey";

/** What every highlighter must agree on: a line, and the colour at the first occurrence of some of its text. */
const SAMPLE: [string, Record<string, Colour>][] = [
  ["# first column", { "#": "comment" }],
  ['#include "regs.h"', { include: "directive" }],
  ['.amdgcn_target "amdgcn-amd-amdhsa--gfx900" // s0', { ".": "directive", gfx900: "string", s0: "comment" }],
  ["entry: s_mov_b64 exec, -1 ; v0", { entry: "label", s_mov: "mnemonic", exec: "register", "1": "number", v0: "comment" }],
  [".Lloop:", { Lloop: "label" }],
  ["count = 4", { count: "plain", "4": "number" }],
  ["  image_load v[lo:hi], v2 dmask:0x7 tfe", { "v[": "register", "lo:": "plain", dmask: "modifier", x7: "number", tfe: "modifier" }],
  ["  v_dual_mov_b32 v0, 0 :: v_dual_add_f32 v1, 0.5, v2", { v_dual_add: "mnemonic", v1: "register", ".5": "number" }],
  ["  S_CMP_EQ_U32 v1_count, /* s1", { S_CMP: "mnemonic", "1_count": "plain", s1: "comment" }],
  ["  s2 */ s3", { s2: "comment", s3: "register" }],
  ["  v_mov_b16 v1.h, \\value", { ".h": "register", value: "argument" }],
  [".amdgpu_metadata", { ".": "directive" }],
  ["amdhsa.kernels:", { kernels: "yamlKey" }],
  ["  - .name: entry", { name: "yamlKey" }],
  [".end_amdgpu_metadata", { ".": "directive" }],
  [".amd_amdgpu_hsa_metadata", { ".": "directive" }],
  ["Kernels:", { Kernels: "yamlKey" }],
  [".end_amd_amdgpu_hsa_metadata", { ".": "directive" }],
  ["s_endpgm", { s_endpgm: "mnemonic" }],
];

export const COLOUR_SAMPLE = SAMPLE.map(([line]) => `${line}\n`).join("");

/** Compares a highlighter with the sample. Lines and columns count from 0. */
export function wrongColours(colourAt: (line: number, column: number) => string, skip?: Colour): string[] {
  return SAMPLE.flatMap(([text, colours], line) =>
    Object.entries(colours).flatMap(([piece, expected]) => {
      const found = colourAt(line, text.indexOf(piece));
      return found === expected || expected === skip ? [] : [`"${piece}" in "${text}" is ${found}, not ${expected}`];
    }),
  );
}
