import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { VsCode } from "./support/code-server.js";
import { eventually } from "./support/wait.js";

const GEMM = "gemm_tile.s";
const NAME = "<img src=x>&amp;";

// One window serves all of these, in order.
describe("Pictures in VS Code", () => {
  const code = new VsCode();
  const { user } = code;

  const says = (text: string): Promise<void> => code.panel.getByText(text).first().waitFor();

  before(async () => {
    user.copyExample(GEMM);
    user.write(user.project, "named.s", `.type "${NAME}",@function\n"${NAME}":\nv_mov_b32 v0, 0\ns_endpgm\n`);
    user.write(user.project, "wide.s", "; amdgcn-ls: target=gfx942\nv_mfma_f32_32x32x8_f16 v[0:15], v[16:17], v[18:19], v[0:15]\n");
    await code.start({ "workbench.colorTheme": "Dark Modern", "workbench.editor.enablePreview": false }, { width: 1500, height: 900 });
  });

  after(() => code.stop());

  it("open from a kernel's lens, with its live registers", async () => {
    await code.open(GEMM);
    await (await code.shows(".codelens-decoration a", "Pictures")).click();
    await says("Live registers in gemm_tile");
  });

  it("follow the cursor to the lanes that collide in a bank", async () => {
    await code.goTo(user.lineOf(GEMM, "ds_read_b64"), 5);
    await says("16-way");
    // Each of the 64 lanes reads two banks.
    assert.equal(await code.panel.locator(".collides").count(), 128);
  });

  it("follow an edit that cures the conflict", async () => {
    await code.goTo(user.lineOf(GEMM, "PAD = 0"), 7);
    await code.page.keyboard.press("Delete");
    await code.page.keyboard.insertText("8");
    await code.goTo(user.lineOf(GEMM, "ds_read_b64"), 5);
    await says("No bank conflict");
    assert.deepEqual([await code.panel.locator(".collides").count(), await code.panel.locator(".served").count()], [0, 128]);
  });

  it("draw the layout of the matrix operand at the cursor", async () => {
    await code.goTo(user.lineOf(GEMM, "v_mfma"), 39);
    await says("Matrix A in v[10:11]");
    const elements = await code.panel.locator(".element title").allTextContents();
    assert.equal(elements.length, 16 * 16);
    assert(elements.includes("A[1][7] is in lane 17 of v11, from bit 16"));
  });

  it("go to the line of a bar that is clicked", async () => {
    const line = user.lineOf(GEMM, "s_barrier");
    await code.panel.locator(`g[data-line="${line - 1}"]`).click();
    await code.shows(".active-line-number", `${line}`);
    await says(`At line ${line}:`);
  });

  it("follow the theme", async () => {
    const colour = (): Promise<string> => code.panel.locator(".vgprs").first().evaluate((bar) => getComputedStyle(bar).fill);
    const dark = await colour();
    await code.page.getByRole("tab", { name: GEMM }).click();
    await code.command("Preferences: Toggle between Light/Dark Themes");
    await eventually(async () => {
      assert.notEqual(await colour(), dark);
    });
  });

  it("keep a name from the file as text", async () => {
    await code.open("named.s");
    await says(`Live registers in ${NAME}`);
    assert.equal(await code.panel.locator("img").count(), 0);
  });

  it("show a 32x32 matrix whole and readable in a small window", async () => {
    await code.page.setViewportSize({ width: 1280, height: 720 });
    await code.open("wide.s");
    await code.goTo(2, 25);
    await says("Matrix D in v[0:15]");
    const figure = code.panel.locator("figure").first();
    const { right, bottom, scale } = await figure.locator("svg").evaluate((svg: SVGSVGElement) => {
      const { right, bottom } = svg.getBoundingClientRect();
      return { right: innerWidth - right, bottom: innerHeight - bottom, scale: svg.getScreenCTM()?.a ?? 0 };
    });
    // Its numbers are 10 pixels high before scaling.
    assert(right >= 0 && bottom >= 0 && scale >= 0.95, JSON.stringify({ right, bottom, scale }));
  });

  it("come back after a reload", async () => {
    await code.reload();
    await says("Matrix D in v[0:15]");
  });

  it("do not show a file that was closed", async () => {
    await code.open("x86.s");
    await code.page.getByRole("tab", { name: "wide.s" }).click({ button: "middle" });
    await says("Put the cursor");
    assert.equal(await code.panel.locator("svg").count(), 0);
  });
});
