import assert from "node:assert/strict";
import { readFileSync, symlinkSync, mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { findServer } from "../vscode/src/binary.js";
import { isAmdgpu } from "../vscode/src/detect.js";
import { retarget } from "../vscode/src/target-edits.js";
import { COLOUR_SAMPLE, type Colour, wrongColours } from "./support/colours.js";
import { DETECTION, NewUser, built, readRepositoryFile } from "./support/user.js";

const SCOPES: [string, Colour][] = [
  ["comment", "comment"],
  ["constant.numeric", "number"],
  ["entity.name.function.label", "label"],
  ["support.type.modifier", "modifier"],
  ["keyword.control.directive", "directive"],
  ["meta.embedded.block.yaml", "yamlKey"],
  ["string", "string"],
  ["support.function.mnemonic", "mnemonic"],
  ["variable.language.register", "register"],
  ["variable.other", "plain"],
  ["variable.parameter", "argument"],
];

/** Stands in for VS Code's YAML grammar, with a rule that never ends. */
const YAML = '{ "scopeName": "source.yaml", "patterns": [{ "begin": "-", "end": "never" }] }';

async function loadGrammar(): Promise<textmate.IGrammar> {
  await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")));
  const ours = readRepositoryFile("editors/vscode/syntaxes/amdgcn.tmLanguage.json");
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: (scope) => Promise.resolve(textmate.parseRawGrammar(scope === "source.yaml" ? YAML : ours, "grammar.json")),
  });
  const grammar = await registry.loadGrammar("source.amdgcn");
  assert(grammar);
  return grammar;
}

describe("the VS Code extension's parts", () => {
  const user = new NewUser();

  after(() => {
    user.remove();
  });

  it("colour the sample", async () => {
    const grammar = await loadGrammar();
    let state = textmate.INITIAL;
    const lines = COLOUR_SAMPLE.split("\n").map((line) => {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
      state = ruleStack;
      return tokens;
    });
    const mistakes = wrongColours((line, column) => {
      const scope = lines[line]?.find((token) => column < token.endIndex)?.scopes.at(-1) ?? "";
      return SCOPES.find(([prefix]) => scope.startsWith(prefix))?.[1] ?? scope;
    });
    assert.deepEqual(mistakes, []);
  });

  it("tell AMDGPU code from other code", () => {
    assert.deepEqual(DETECTION.amdgpu.filter((text) => !isAmdgpu(text)), []);
    assert.deepEqual(DETECTION.other.filter(isAmdgpu), []);
  });

  it("change each place that names a target, and keep the features that the new one has", () => {
    const lines = (id: string): string[] => [
      `; amdgcn-ls: target=${id} allow(hazard)`,
      `\t.amdgcn_target "amdgcn-amd-amdhsa--${id}"`,
      `amdhsa.target:   'amdgcn-amd-amdhsa--${id}'`,
      '; .amdgcn_target "amdgcn-amd-amdhsa--gfx803"',
    ];
    let text = lines("gfx90a:sramecc+:xnack-").join("\r\n");
    const edits = retarget(text, { name: "gfx10-1-generic", aliases: [], family: "", features: ["xnack"] });
    for (const edit of edits.sort((a, b) => b.start - a.start)) {
      text = text.slice(0, edit.start) + edit.text + text.slice(edit.end);
    }
    assert.equal(text, lines("gfx10-1-generic:xnack-").join("\r\n"));
  });

  it("prefer the configured server, then the bundled one, then the one on PATH", async () => {
    const install = (folder: string): string => {
      mkdirSync(folder);
      symlinkSync(built("AMDGCN_LS"), join(folder, "amdgcn-ls"));
      return join(folder, "amdgcn-ls");
    };
    process.env.PATH = join(user.home, "bin");
    await assert.rejects(findServer("", user.home), /not on PATH.*pip install/);

    const onPath = install(process.env.PATH);
    assert.equal(await findServer("", user.home), onPath);
    const bundled = install(join(user.home, "server"));
    assert.equal(await findServer("", user.home), bundled);
    assert.equal(await findServer(onPath, user.home), onPath);
    await assert.rejects(findServer("amdgcn-ls", user.home), /absolute path/);
  });
});
