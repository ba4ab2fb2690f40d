import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { VsCode } from "./support/code-server.js";
import { SUMS, writeKernelsToRun } from "./support/kernels.js";
import { eventually } from "./support/wait.js";

const LENS = ".codelens-decoration a";
const OUTPUT = ".output-view .view-line";
const VARIABLE = ".debug-variables .monaco-list-row";

// One window serves all of these, in order.
describe("Running and debugging in VS Code", () => {
  const code = new VsCode();
  const { user } = code;

  const stopsAt = (text: string): Promise<void> => code.stopsAt(user.lineOf(SUMS, text));

  function laneBecomes(lane: number, values: string[]): Promise<void> {
    return eventually(async () => {
      assert.deepEqual(await code.panel.getByRole("table", { name: "Lanes" }).locator("tbody tr").nth(lane).locator("td").allInnerTexts(), values);
    });
  }

  async function endSession(): Promise<void> {
    await code.command("Debug: Stop");
    await code.page.locator(".statusbar.debugging").waitFor({ state: "detached" });
  }

  before(async () => {
    writeKernelsToRun(user);
    user.copyObject("faulty.co");
    // VS Code debugs only in a workspace that it trusts, and its floating toolbar would cover the tabs.
    await code.start({ "security.workspace.trust.enabled": false, "debug.toolBarLocation": "docked" }, { width: 1500, height: 900 });
  });

  after(() => code.stop());

  it("writes launch comments on the first run, and shows the buffers", async () => {
    await code.open("unlaunched.s");
    await (await code.shows(LENS, /^Run$/)).click();
    await code.shows(OUTPUT, /saxpy\sran/);
    assert((await code.lines()).some((line) => line.includes("; amdgcn-ls: arg x=f32[")));
  });

  it("cancels a run that does not end", async () => {
    await code.open("endless.s");
    await (await code.shows(LENS, /^Run$/)).click();
    const progress = await code.shows(".notification-toast", "Running saxpy");
    await progress.getByRole("button", { name: "Cancel" }).click();
    await progress.waitFor({ state: "hidden" });
  });

  it("marks a wrong result and shows values in hovers, until the code changes", async () => {
    await code.open(SUMS);
    await (await code.shows(LENS, /^Run$/)).click();
    const store = user.lineOf(SUMS, "global_store_dword");
    await code.shows(".statusbar-item", `Ln ${store},`);
    await code.hover(/wrong-result/);
    await code.goTo(store - 1, 20);
    await code.hover(/In the run/);
    await code.goTo(store, 1);
    await code.page.keyboard.type(" ");
    await code.page.locator(".squiggly-warning, .squiggly-error").first().waitFor({ state: "detached" });
    await code.page.keyboard.press("Backspace");
  });

  it("debugs with F5 and no launch.json, and stops at the store of a wrong result", async () => {
    await code.page.keyboard.press("F5");
    await stopsAt("s_load_dwordx4");
    await code.page.keyboard.press("F5");
    await stopsAt("global_store_dword");
    await code.shows(".exception-widget", /wrong-result.*sums\[0\]/s);
  });

  it("steps back to the faulty line, with its operands inline", async () => {
    for (const line of ["v_mov_b32 v2", "s_mov_b64 exec", "v_lshlrev_b32 v0, 2, s2", "v_readlane_b32"]) {
      await code.page.keyboard.press("Control+Shift+F11");
      await stopsAt(line);
    }
    assert.equal(await code.page.locator(".exception-widget").count(), 0);
    await code.shows(".view-line", /v_readlane_b32.*v1\s=\s\[0/);
  });

  it("reads a lane in the variables and in the panel", async () => {
    await (await code.shows(VARIABLE, /^v1 =/)).locator(".monaco-tl-twistie").click();
    await code.shows(VARIABLE, /^\[3\] =\s*6\.0/);
    await code.command("AMDGCN: Show Pictures");
    await laneBecomes(31, ["496.0"]);
    await laneBecomes(63, ["2016.0"]);
  });

  it("goes to the last write of a lane, and marks the lanes that differ", async () => {
    await code.goToLastWrite("v1[63]");
    await stopsAt("v_add_f32");
    await code.shows(".debug-call-stack .monaco-list-row", "add_from (macro)");
    await laneBecomes(63, ["1520.0"]);
    assert.equal(await code.panel.locator("td.changed").count(), 32);
  });

  it("shows a register in another format, and watches another", async () => {
    await (await code.shows(VARIABLE, /^v1 =/)).click({ button: "right" });
    await code.chooseFromMenu("Show As…");
    await code.pick("hex");
    await laneBecomes(63, ["0x44be0000"]);
    await code.panel.getByText("Watch registers").click();
    await code.answer("v0");
    await laneBecomes(63, ["0x44be0000", "252"]);
  });

  it("goes from an element of the output to its store, and marks the lanes that are off", async () => {
    await code.goToLastWrite("sums[2]");
    await stopsAt("global_store_dword");
    await code.panel.getByText("workgroup 2, wave 0").waitFor();
    assert.equal(await code.panel.locator("tr.inactive").count(), 63);
    await endSession();
    await code.panel.getByRole("table").first().waitFor({ state: "detached" });
  });

  it("stops at a breakpoint from the Debug lens, and shows a product's matrices", async () => {
    await code.page.getByRole("tab", { name: SUMS }).click();
    await code.open("gemm_tile.s");
    await code.goTo(user.lineOf("gemm_tile.s", "v_mfma"), 1);
    await code.page.keyboard.press("F9");
    await code.goTo(user.lineOf("gemm_tile.s", "gemm_tile:"), 1);
    await (await code.shows(LENS, /^Debug$/)).click();
    const matrix = code.panel.getByRole("table", { name: "Matrix A" });
    await matrix.waitFor();
    assert.equal(await matrix.locator("td").count(), 16 * 16);
    await endSession();
  });

  it("steps through the source view of a code object", async () => {
    await code.pickInPalette("faulty.co");
    await (await code.shows(LENS, /^Debug$/)).click();
    await code.shows(VARIABLE, /^s\[0:1\] =\s*&args/);
    await code.page.keyboard.press("F10");
    await code.shows(VARIABLE, /^v0 =\s*lane/);
    await code.shows(".view-line", /v_lshlrev_b32.*v0\s=\slane/);
    await endSession();
  });

  it("gives the reason for a launch that does not fit", async () => {
    await code.open("misfit.s");
    await code.page.keyboard.press("F5");
    await code.shows(".monaco-dialog-box, .notification-toast", "absent.npy");
  });
});
