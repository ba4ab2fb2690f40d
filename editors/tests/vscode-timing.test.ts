import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { VsCode } from "./support/code-server.js";
import { eventually } from "./support/wait.js";

const GEMM = "gemm_tile.s";
const TRACE = "ui_output_agent_1_dispatch_2";
const LENS = ".codelens-decoration a";

/** A made-up trace: each instruction with its address and its cycles, which add up to 1000. */
const TRACED: [string, number, number][] = [
  ["global_load_dword v1, v0, s[0:1]", 0, 50],
  ["s_waitcnt vmcnt(0)", 8, 940],
  ["v_add_f32_e32 v1, v1, v1", 12, 8],
  ["s_endpgm", 16, 2],
];

// One window serves all of these, in order.
describe("Timing in VS Code", () => {
  const code = new VsCode();
  const { user } = code;

  /** The opacity of each tinted line's background, from the top down. */
  function tints(): Promise<number[]> {
    return code.page.locator(".editor-group-container.active .view-overlays .cdr[class*=TextEditorDecorationType]").evaluateAll((all) =>
      all
        .sort((upper, lower) => upper.getBoundingClientRect().top - lower.getBoundingClientRect().top)
        .map((line) => Number(/([\d.]+)\)$/.exec(getComputedStyle(line).backgroundColor)?.[1])),
    );
  }

  function showsHeat(): Promise<void> {
    return eventually(async () => {
      const [load = 0, wait = 0, add = 0, ...others] = await tints();
      assert(wait > load && load > add && add > 0 && others.length === 0, JSON.stringify(await tints()));
    });
  }

  async function useTrace(command: string): Promise<void> {
    await code.page.getByRole("treeitem", { name: TRACE }).click({ button: "right" });
    await code.chooseFromMenu(command);
  }

  before(async () => {
    user.copyExample(GEMM);
    const rows = TRACED.map(([text, address, cycles], index) => [text, 0, index + 1, "", 1, address, 1, cycles, 0, 0]);
    user.write(user.project, `${TRACE}/code.json`, JSON.stringify({ version: "3.0.0", code: [["; k", 0, 0, "k", 1, 0, 0, 0, 0, 0], ...rows] }));
    user.write(user.project, "traced.gcn", ["; amdgcn-ls: target=gfx942", "k:", ...TRACED.map(([text]) => text), ""].join("\n"));
    await code.start({}, { width: 1500, height: 900 });
  });

  after(() => code.stop());

  it("tints lines by a trace, and goes to the hottest", async () => {
    await code.open("traced.gcn");
    await code.shows(".statusbar-item", "gfx942");
    await useTrace("Show Trace on the Source");
    await showsHeat();
    await (await code.shows(LENS, "Hottest")).click();
    await code.shows(".statusbar-item", `Ln ${user.lineOf("traced.gcn", "s_waitcnt")},`);
  });

  it("hides the trace, and opens it as a listing", async () => {
    await code.command("AMDGCN: Hide Trace");
    await eventually(async () => {
      assert.deepEqual(await tints(), []);
    });
    await useTrace("Open Trace as a Listing");
    await code.page.locator('.editor-instance .monaco-editor[data-uri^="untitled:"]').waitFor();
    await showsHeat();
  });

  it("charts a loop's waves from its lens, and goes to the line of a wait", async () => {
    await code.open(GEMM);
    await code.goTo(user.lineOf(GEMM, ".Ltile:"), 1);
    await (await code.shows(LENS, "cycles a round")).click();
    const wait = code.panel.locator(".memory_waits[data-line]").first();
    const line = Number(await wait.getAttribute("data-line")) + 1;
    assert.match(user.read(GEMM).split("\n")[line - 1] ?? "", /vmcnt|global_load/);
    await wait.dispatchEvent("click");
    await code.shows(".active-line-number", `${line}`);
  });
});
