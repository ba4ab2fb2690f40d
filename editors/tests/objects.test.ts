import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { VsCode } from "./support/code-server.js";
import { Neovim } from "./support/neovim.js";
import { type NewUser, ROOT } from "./support/user.js";
import { eventually } from "./support/wait.js";

function addBinaries(user: NewUser): void {
  user.copyObject("faulty.co");
  user.copyObject("kernels.o");
  user.write(user.project, "dialogue.co", "define flow greeting\n");
}

function assertBinaryIsUnchanged(user: NewUser): void {
  assert.deepEqual(readFileSync(join(user.project, "faulty.co")), readFileSync(join(ROOT, "tests/objects/faulty.co")));
}

describe("A code object in Neovim", () => {
  const { setUp, start, stop, lua, becomes, open } = new Neovim();
  const user = setUp();

  const succeeds = (command: string): unknown => lua(`(pcall(vim.cmd, '${command}'))`);
  const WARNED = "vim.tbl_map(function(d) return vim.fn.getline(d.lnum + 1) end, vim.diagnostic.get(0, { severity = 'WARN' }))";

  before(async () => {
    addBinaries(user);
    user.follow("Neovim");
    await start("Neovim");
    open("faulty.co");
  });

  after(stop);

  it("shows its source with the server's findings, also after a reload", async () => {
    await becomes(WARNED, ["\ts_sub_u32 s2, s2, 1"]);
    assert.equal(succeeds("edit"), true);
    await becomes("#vim.lsp.get_clients({ bufnr = 0 })", 1);
    await becomes(WARNED, ["\ts_sub_u32 s2, s2, 1"]);
  });

  it("is never written to, and is saved as source", async () => {
    assert.deepEqual(["normal dd", "write!", "write! faulty.co"].map(succeeds), [false, false, false]);
    succeeds("AmdgcnSave! faulty.co");
    assertBinaryIsUnchanged(user);
    assert.equal(succeeds("AmdgcnSave"), true);
    assert.deepEqual(lua("{ vim.fn.expand('%:t'), vim.bo.filetype, vim.bo.modifiable }"), ["faulty.s", "amdgcn", true]);
    await becomes(WARNED, ["\ts_sub_u32 s2, s2, 1"]);
  });

  it("is chosen among those of a host's file, and another language's .co is left alone", async () => {
    succeeds("edit kernels.o");
    succeeds("lua vim.ui.select = function(items, _, take) take(items[2]) end");
    assert.equal(succeeds("AmdgcnDisassemble"), true);
    await becomes("vim.b.amdgcn_target", "gfx942");
    succeeds("edit dialogue.co");
    assert.deepEqual(lua("{ vim.fn.getline(1), vim.bo.modifiable }"), ["define flow greeting", true]);
  });
});

describe("A code object in VS Code", () => {
  const code = new VsCode();
  const click = (name: string): Promise<void> => code.page.getByRole("treeitem", { name }).click();

  before(async () => {
    addBinaries(code.user);
    await code.start();
    // A file that is opened before the window has loaded its extensions goes to the built-in editor.
    await click("load.rdna");
    await code.page.locator(".statusbar-item .codicon-chip").waitFor();
  });

  after(() => code.stop());

  it("shows its source with the server's findings and hovers", async () => {
    await click("faulty.co");
    await code.shows(".statusbar-item", "gfx942 (file)");
    await code.page.locator(".editor-instance .squiggly-warning").first().waitFor();
    await (await code.shows(".view-line span span", "v_lshlrev_b32")).click();
    await code.hover(/VOP2/);
  });

  it("refuses typing, and offers to save it as source", async () => {
    await code.page.keyboard.press("Escape");
    await (await code.shows(".view-line span span", "s_load_dword")).click();
    await code.page.keyboard.type("x");
    await (await code.shows(".monaco-editor-overlaymessage a", "Save it as source")).click();
    await code.shows(".quick-input-title", "Save as Source");
    await eventually(async (): Promise<void> => {
      assert.match(await code.page.locator(".quick-input-box input").inputValue(), /faulty\.s$/);
    });
    await code.page.keyboard.press("Enter");
    await code.page.locator('.editor-instance .monaco-editor[data-uri$="/faulty.s"]').waitFor();
    assert.match(readFileSync(join(code.user.project, "faulty.s"), "utf8"), /\.amdhsa_kernel count_down/);
    assertBinaryIsUnchanged(code.user);
  });

  it("leaves another language's .co to the text editor", async () => {
    // Not by a click: the explorer is still redrawing its rows for the new file.
    await code.open("dialogue.co");
    await code.shows(".view-line", /define\sflow/);
  });
});
