import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { NewUser, ROOT, readRepositoryFile } from "./support/user.js";

describe("the tree-sitter grammar", () => {
  const user = new NewUser();
  const copy = join(user.home, "tree-sitter-amdgcn");
  cpSync(join(ROOT, "editors/tree-sitter-amdgcn"), copy, { recursive: true });
  const treeSitter = (...args: string[]): string => user.run("tree-sitter", args, copy);

  function assertParses(folder: string): void {
    const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
    const files = names.filter((name) => /\.(s|inc|amdgcn)$/.test(name)).map((name) => join(folder, name));
    assert.notEqual(files.length, 0);
    assert.match(treeSitter("parse", "--quiet", "--stat", ...files), new RegExp(`successful parses: ${files.length};`));
  }

  after(() => {
    user.remove();
  });

  it("is committed as grammar.js generates it", () => {
    treeSitter("generate");
    const generated = readFileSync(join(copy, "src/parser.c"), "utf8");
    assert(generated === readRepositoryFile("editors/tree-sitter-amdgcn/src/parser.c"), 'run "tree-sitter generate"');
  });

  it("passes its corpus", () => {
    assert.match(treeSitter("test"), /successful parses: [1-9]\d*; failed parses: 0/);
  });

  it("has the same queries in each editor", () => {
    for (const name of ["highlights.scm", "injections.scm"]) {
      const query = readRepositoryFile(`editors/tree-sitter-amdgcn/queries/${name}`);
      assert.equal(readRepositoryFile(`editors/neovim/queries/amdgcn/${name}`), query);
      assert.equal(readRepositoryFile(`editors/helix/queries/amdgcn/${name}`), query.replace("@number", "@constant.numeric"));
    }
  });

  it("parses the examples", () => {
    assertParses(join(ROOT, "examples"));
  });

  const programs = join(ROOT, "../shared/conformance/programs");
  it("parses the conformance programs", { skip: !existsSync(programs) && "../shared is absent" }, () => {
    assertParses(programs);
  });
});
