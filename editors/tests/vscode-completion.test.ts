import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { VsCode } from "./support/code-server.js";
import { PATIENCE_MS, eventually } from "./support/wait.js";

const LIST = ".suggest-widget.visible";
const FILE = "typed.gcn";

// One window and one file serve all of these.
describe("Completion in VS Code", () => {
  const code = new VsCode();

  /** Makes `line` the last line of the file, with the cursor in place of its `|`. */
  async function start(target: string, line: string): Promise<void> {
    await code.page.keyboard.press("Escape");
    await code.page.keyboard.press("Control+A");
    await code.page.keyboard.insertText(`; amdgcn-ls: target=${target}\n.Ldone_early:\n${line.replace("|", "")}`);
    await code.shows(".statusbar-item", `${target} (comment)`);
    await code.goTo(3, line.indexOf("|") + 1);
  }

  /**
   * The selected suggestion and its letters that match the typed word, or nothing if the list is closed. The list for an
   * earlier keystroke stays open until the server answers, and only those letters tell it from the new one.
   */
  function selected(): Promise<{ label: string; matched: string }[]> {
    return code.page.locator(`${LIST} .focused .label-name`).evaluateAll((all) =>
      all.map((label) => ({ label: label.textContent, matched: Array.from(label.querySelectorAll(".highlight"), (part) => part.textContent).join("") })),
    );
  }

  /** Types until the list is open on a suggestion with this text. */
  async function typeUntilSelected(text: string, suggestion: string | RegExp): Promise<void> {
    await code.page.keyboard.type(text, { delay: 50 });
    // On a busy machine, VS Code does not always open the list by itself.
    await code.page.locator(LIST).waitFor({ timeout: PATIENCE_MS / 20 }).catch(() => code.page.keyboard.press("Control+Space"));
    await code.shows(`${LIST} .focused .label-name`, suggestion);
    const word = /[\w.]*$/.exec(text)?.[0] ?? "";
    await eventually(async () => {
      assert.equal((await selected())[0]?.matched.toLowerCase(), word.toLowerCase());
    });
  }

  function lineBecomes(expected: RegExp): Promise<void> {
    return eventually(async () => {
      assert.match((await code.lines())[2] ?? "", expected);
    });
  }

  before(async () => {
    code.user.write(code.user.project, FILE, "");
    await code.start({ "editor.inlayHints.enabled": "off", "editor.codeLens": false });
    await code.open(FILE);
  });

  after(() => code.stop());

  it("completes the start of a word with Tab", async () => {
    await start("gfx942", "|");
    await typeUntilSelected("s_barr", "s_barrier");
    await code.page.keyboard.press("Tab");
    await lineBecomes(/^s_barrier$/);
  });

  for (const [kind, before, word] of [
    ["mnemonic", "", "s_load_dword"],
    ["register", "v_mov_b32 v0, ", "v1"],
    ["number", "s_nop ", "0"],
    ["modifier", "buffer_load_dword v0, off, s[0:3], 0 ", "nt"],
    ["directive", "", ".text"],
    ["new symbol", "", "acc"],
    ["label that is not defined yet", "s_branch ", "done"],
  ] as const) {
    it(`aligns with Tab after a ${kind}`, async () => {
      await start("gfx942", `${before}|`);
      await code.page.keyboard.type(word, { delay: 200 });
      // Once the server has answered the last key, the list is closed or has the word itself selected.
      await eventually(async () => {
        assert.deepEqual((await selected()).filter(({ label, matched }) => label !== word || matched !== word), []);
      });
      await code.page.keyboard.press("Tab");
      await code.page.keyboard.type(";");
      await lineBecomes(new RegExp(`^${(before + word).replace(/[[\]]/g, "\\$&")} +;$`));
    });
  }

  it("takes a loose match that is picked with an arrow key", async () => {
    await start("gfx942", "|");
    await typeUntilSelected("barrier", /^barrier$/);
    await code.page.keyboard.press("ArrowDown");
    await code.page.keyboard.press("Tab");
    await lineBecomes(/^s_barrier$/);
  });

  it("leaves the kernel snippet with Tab, whatever the kernel is called", async () => {
    await start("gfx942", "|");
    await typeUntilSelected("kernel", /^kernel/);
    await code.page.keyboard.press("Tab");
    await code.shows(".statusbar-item", "selections");
    await code.page.keyboard.type("v_add", { delay: 300 });
    await code.page.keyboard.press("Tab");
    await code.page.keyboard.press("Control+S");
    await eventually(() => {
      assert.match(code.user.read(FILE), /^\.globl v_add$.*^v_add:$.*^\.amdhsa_kernel v_add$/ms);
    });
  });

  it("keeps the modifier after the cursor", async () => {
    await start("gfx942", "v_mov_b32 v0, v1 row_shl:1 |bank_mask:0x3");
    await typeUntilSelected("row_m", "row_mask");
    await code.page.keyboard.press("Tab");
    await lineBecomes(/row_shl:1 row_mask: bank_mask:0x3$/);
  });

  it("replaces a modifier's value when another is chosen before it", async () => {
    await start("gfx1201", "global_load_b32 v0, v[0:1], off scope:|SCOPE_SYS");
    await code.page.keyboard.press("Control+Space");
    await (await code.shows(`${LIST} .monaco-list-row`, "SCOPE_SE")).click();
    await lineBecomes(/off scope:SCOPE_SE$/);
  });

  it("closes a counter's bracket once", async () => {
    await start("gfx942", "s_waitcnt |");
    await typeUntilSelected("vm", "vmcnt");
    await code.page.keyboard.press("Tab");
    await lineBecomes(/vmcnt\(/);
    await code.page.keyboard.type("0) ;", { delay: 100 });
    await lineBecomes(/^s_waitcnt vmcnt\(0\) ;$/);
  });
});
