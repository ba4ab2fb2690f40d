import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { VsCode } from "./support/code-server.js";
import { PATIENCE_MS, eventually } from "./support/wait.js";

const STATUS = ".statusbar-item";

const TYPED = `.amdgcn_target "amdgcn-amd-amdhsa--gfx906:xnack-"
s_base0 = 4
.macro clear first, value
.endm
loop:
loop_1:
`;

// One window serves all of these, in order.
describe("Editing in VS Code", () => {
  const code = new VsCode();
  const { user } = code;

  async function rename(line: number, column: number, name: string): Promise<void> {
    await code.goTo(line, column);
    await code.page.keyboard.press("F2");
    await code.page.locator(".rename-box input:focus").fill(name);
    await code.page.keyboard.press("Enter");
  }

  async function selectTarget(target: string): Promise<void> {
    await code.shows(".quick-input-list", "gfx600");
    await code.pick(target);
    await code.shows(".quick-input-list", "This file");
    await code.pick("This file");
  }

  before(async () => {
    user.copyExample("matrix");
    user.write(user.project, "k.s", "");
    user.write(user.project, "typed.s", TYPED);
    user.write(user.project, "broken.s", "; amdgcn-ls: target=gfx906\nv_nothing v0\ns_endpgm\n");
    user.write(user.project, "waits.gcn", "; amdgcn-ls: target=gfx906\nds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm\n");
    user.write(user.project, "outer.s", '.include "sizes.plain"\ns_nop COUNT\ns_endpgm\n');
    user.write(user.project, "sizes.plain", "COUNT = 1\n");
    await code.start({ "files.associations": { "*.plain": "plaintext" } });
  });

  after(() => code.stop());

  it("leaves a file its language when Select Target is cancelled", async () => {
    await code.open("x86.s");
    await code.command("AMDGCN: Select Target");
    await code.shows(".quick-input-list", "gfx600");
    await code.page.keyboard.press("Escape");
    await code.page.locator(".editor-instance .monaco-editor.focused").waitFor();
    await code.shows(STATUS, "Plain Text");
  });

  it("selects a target in an empty file", async () => {
    await code.open("k.s");
    await code.command("AMDGCN: Select Target");
    await selectTarget("gfx1201");
    await code.shows(STATUS, "gfx1201 (comment)");
    await code.shows(STATUS, "AMDGPU Assembly");
  });

  it("opens the values of a modifier that is accepted", async () => {
    await code.page.keyboard.type("global_load_b32 v0, v[0:1], off t");
    await code.shows(".suggest-widget .focused", "th:");
    await code.page.keyboard.press("Tab");
    await code.shows(".suggest-widget", "TH_LOAD_NT");
    await code.page.keyboard.press("Escape");
  });

  it("gives a new line for Enter at the end of a valid line, and changes nothing", async () => {
    await code.open("typed.s");
    await code.shows(STATUS, "gfx906");
    await code.goTo(7, 1);
    const lines = ["v_mov_b32 v0, v1 row_shl:1 row_mask:0", "clear v1, s0", "s_branch loop"];
    for (const line of lines) {
      await code.page.keyboard.type(line, { delay: 20 });
      // On a busy machine, VS Code does not always open the list by itself.
      const selected = code.page.locator(".suggest-widget.visible .focused");
      await selected.waitFor({ timeout: PATIENCE_MS / 20 }).catch(() => code.command("Trigger Suggest"));
      await selected.waitFor();
      await code.page.keyboard.press("Enter");
    }
    await eventually(async () => {
      assert.deepEqual((await code.lines()).slice(6), [...lines, ""]);
    });
  });

  it("changes the file's own target from the status bar, and returns the focus", async () => {
    await (await code.shows(STATUS, "gfx906")).click();
    await selectTarget("gfx908");
    await code.shows(STATUS, "gfx908 (file)");
    await code.page.locator(".editor-instance .monaco-editor.focused").waitFor();
    assert.equal((await code.lines())[0], '.amdgcn_target "amdgcn-amd-amdhsa--gfx908:xnack-"');
  });

  it("gives an include the language, so that a rename sees its unsaved text", async () => {
    await code.open("tile.s");
    await code.shows(STATUS, "gfx90a (configuration)");
    await code.goTo(24, 22);
    await code.page.keyboard.press("F12");
    await code.shows(".tab.active", "layout.inc");
    await code.shows(STATUS, "AMDGPU Assembly");
    await code.goTo(1, 1);
    await code.page.keyboard.insertText("; unsaved\n");
    const saved = user.read("matrix/include/layout.inc");

    await code.open("tile.s");
    await rename(24, 22, "STRIDE");
    await eventually(() => {
      assert.equal(user.read("matrix/include/layout.inc"), `; unsaved\n${saved.replace("STEP_BYTES", "STRIDE")}`);
    });
  });

  it("keeps an include's language and target after a reload", async () => {
    await code.open("layout.inc");
    await code.reload();
    await code.shows(".tab.active", "layout.inc");
    await code.shows(STATUS, "AMDGPU Assembly");
    await code.shows(STATUS, "gfx90a (configuration)");
  });

  it("says in an include which file decides its target", async () => {
    await eventually(async () => {
      await code.page.keyboard.press("Escape");
      await code.command("AMDGCN: Select Target");
      await code.page.locator(".notification-toast", { hasText: "the target of tile.s, which includes it" }).waitFor({ timeout: PATIENCE_MS / 20 });
    });
    await (await code.shows(".notification-toast .monaco-button", "Select in tile.s")).click();
    await code.shows(".quick-input-list", "gfx600");
    await code.page.keyboard.press("Escape");
    await code.shows(".tab.active", "tile.s");
  });

  it("gives the reason for a refused port, and nothing of the protocol", async () => {
    await code.open("broken.s");
    await code.shows(STATUS, "gfx906");
    await code.command("Refactor...");
    await code.shows(".action-widget .monaco-list-row.focused", "Port to");
    await code.page.keyboard.press("Enter");
    const message = await (await code.shows(".notification-toast", "The file is not ported.")).innerText();
    assert.doesNotMatch(message, /codeAction|Request|-32803/);
    assert.equal(await code.page.locator(".notification-toast", { hasText: "codeAction" }).count(), 0);
    assert.equal(await code.page.locator(".panel .view-line").count(), 0);
  });

  it("counts unsaved edits to the configuration", async () => {
    await code.open(".amdgcn-ls.toml");
    await code.goTo(2, 14);
    await code.page.keyboard.press("Control+Delete");
    await code.page.keyboard.insertText("908");
    await code.open("tile.s");
    await code.shows(STATUS, "gfx908 (configuration)");
  });

  it("applies no fix to a file while another user of it is unsaved in another language", async () => {
    await code.open("notes.txt");
    await code.page.keyboard.insertText('.include "waits.gcn"\n');
    await code.open("waits.gcn");
    await code.page.locator(".editor-instance .squiggly-warning").first().waitFor();
    await code.goTo(3, 16);
    await code.command("Quick Fix...");
    await code.shows(".action-widget .monaco-list-row.focused", "s_waitcnt");
    await code.page.keyboard.press("Enter");
    await code.shows(".notification-toast", "notes.txt has unsaved changes");
    assert.doesNotMatch((await code.lines()).join(), /s_waitcnt/);
  });

  it("leaves an include the language that the user chose, and renames nothing in its unsaved text", async () => {
    await code.open("outer.s");
    await code.shows(STATUS, "(inferred)");
    await code.open("sizes.plain");
    await code.page.keyboard.insertText("; unsaved\n");
    await code.open("outer.s");
    await rename(2, 8, "WAITS");
    await code.shows(".notification-toast", "sizes.plain has unsaved changes");
    await code.open("sizes.plain");
    await code.shows(STATUS, "Plain Text");
    assert.deepEqual(await code.lines(), ["; unsaved", "COUNT = 1", ""]);
  });
});
