import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { VsCode } from "./support/code-server.js";
import { documented } from "./support/user.js";
import { eventually } from "./support/wait.js";

const STATUS = ".statusbar-item";
const ERROR_MARK = ".editor-instance .squiggly-error";

// One window serves all of these, in order, because starting one takes most of the time.
describe("VS Code", () => {
  const code = new VsCode();
  const { user } = code;
  const workspaceServer = join(user.project, "server.sh");

  before(async () => {
    const { "amdgcn.litTests": litTests } = JSON.parse(documented("VS Code", "json")) as Record<string, unknown>;
    const settings = { "amdgcn.litTests": litTests, "amdgcn.server.path": workspaceServer };
    user.write(user.project, ".vscode/settings.json", JSON.stringify(settings));
    user.write(user.project, "server.sh", '#!/bin/sh\ntouch "$0.ran"\n');
    chmodSync(workspaceServer, 0o755);
    await code.start();
  });

  after(() => code.stop());

  it("takes a .s file by its content, and colours it", async () => {
    await code.open("sample.s");
    await code.shows(STATUS, "AMDGPU Assembly");
    await eventually(async () => {
      const styles = ["image_sample_b", "dmask", "0x7"].map((text) =>
        code.page.locator(".view-line span span", { hasText: text }).evaluate((span) => getComputedStyle(span).color),
      );
      assert.equal(new Set(await Promise.all(styles)).size, 3);
    });
  });

  it("runs the bundled server, not the one that an untrusted workspace names", async () => {
    await code.shows(STATUS, "Restricted Mode");
    await code.shows(STATUS, "(inferred)");
    assert(!existsSync(`${workspaceServer}.ran`));
  });

  it("sets the target from the status bar, and shows the dmask error", async () => {
    await (await code.shows(STATUS, "(inferred)")).click();
    await code.shows(".quick-input-list", "gfx600");
    await code.pick("gfx900");
    await code.shows(".quick-input-list", "This file");
    await code.pick("Files that name no target");
    await code.shows(STATUS, "gfx900 (editor)");
    assert.match(readFileSync(join(user.project, ".vscode/settings.json"), "utf8"), /"amdgcn.target": "gfx900"/);

    await code.page.locator(ERROR_MARK).first().waitFor();
    await code.goTo(2, 19);
    await code.hover(/dmask.*expected 3 registers/);
  });

  it("has the error again after a restart, and drops it after an edit", async () => {
    await code.command("AMDGCN: Restart Server");
    await code.command("AMDGCN: Show Log");
    await eventually(async () => {
      assert.equal(await code.page.locator(".panel .view-line", { hasText: /\[info\]\sStarting\s/ }).count(), 2);
    });
    await code.open("sample.s");
    await code.page.locator(ERROR_MARK).first().waitFor();

    await code.goTo(2, 22);
    await code.page.keyboard.press("Delete");
    await code.page.keyboard.type("5");
    await code.shows(".view-line", "v[3:5]");
    await code.page.locator(ERROR_MARK).first().waitFor({ state: "detached" });
  });

  it("hovers an encoding", async () => {
    await code.goTo(2, 5);
    await code.hover(/MIMG/);
  });

  it("writes a target for one file as a comment, and replaces it", async () => {
    for (const target of ["gfx803", "gfx906"]) {
      await code.command("AMDGCN: Select Target");
      await code.shows(".quick-input-list", "gfx600");
      await code.pick(target);
      await code.shows(".quick-input-list", "This file");
      await code.pick("This file");
      await code.shows(STATUS, `${target} (comment)`);
    }
    assert.equal(await code.page.locator(".editor-instance .view-line", { hasText: "amdgcn-ls:" }).count(), 1);
  });

  it("completes after th:", async () => {
    await code.open("load.rdna");
    await code.shows(STATUS, "gfx1201");
    await code.goTo(2, 34);
    await code.page.keyboard.type(" th:");
    const suggestions = await code.shows(".suggest-widget", "TH_LOAD_NT");
    assert.doesNotMatch(await suggestions.innerText(), /TH_STORE/);
    await code.page.keyboard.press("Escape");
  });

  it("leaves an x86 file as it was", async () => {
    await code.open("x86.s");
    await code.shows(STATUS, "Plain Text");
  });

  it("attaches to a lit test on request, and leaves its language", async () => {
    await code.open("move.ll");
    await code.goTo(2, 12);
    await code.hover(/gfx802/);
    await code.shows(STATUS, "Plain Text");
  });

  it("checks and colours asm statements, and is no formatter of C++", async () => {
    await code.open("square.hip");
    await code.shows(STATUS, "C++");
    await code.page.locator(ERROR_MARK).first().waitFor();
    await eventually(async () => {
      const styles = [/^v_mul_f32$/, /^%0$/, /^=v$/].map((text) =>
        code.page.locator(".view-line span span", { hasText: text }).evaluate((span) => getComputedStyle(span).color),
      );
      assert.equal(new Set(await Promise.all(styles)).size, 3);
    });
    await code.goTo(4, 20);
    await code.hover(/s_waitcnd.*did you mean.*s_waitcnt/s);
    await code.command("Format Document");
    await code.shows(".notification-toast, .monaco-dialog-box", /no formatter/);
    await code.page.keyboard.press("Escape");
  });

  it("says how to install a missing server", async () => {
    code.writeSettings("Machine", { "amdgcn.server.path": join(user.home, "missing") });
    await code.shows(".notification-toast", /amdgcn\.server\.path.*pip install/);
  });

  it("runs the workspace's server once the workspace is trusted", async () => {
    assert(!existsSync(`${workspaceServer}.ran`));
    await (await code.shows(STATUS, "Restricted Mode")).click();
    await (await code.shows(".workspace-trust-editor .monaco-button", /^Trust/)).click();
    await eventually(() => {
      assert(existsSync(`${workspaceServer}.ran`));
    });
  });
});
