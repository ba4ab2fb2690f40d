// Retakes the pictures of the README and the manual: `cargo xtask editors --screenshot`.

import { join } from "node:path";
import { VsCode } from "./support/code-server.js";
import { SUMS } from "./support/kernels.js";
import { ROOT } from "./support/user.js";

const GEMM = "gemm_tile.s";
const COLUMNS = "column_sums.s";

const SETTINGS = {
  "breadcrumbs.enabled": false,
  "debug.toolBarLocation": "docked",
  "debug.internalConsoleOptions": "neverOpen",
  "editor.fontSize": 13,
  "editor.stickyScroll.enabled": false,
  "security.workspace.trust.enabled": false,
  "window.commandCenter": false,
  "window.title": "${activeEditorShort}",
  "workbench.activityBar.location": "hidden",
  "workbench.colorTheme": "Dark Modern",
};

const code = new VsCode();
const { user } = code;

async function save(name: string): Promise<void> {
  await code.page.screenshot({ path: join(ROOT, "docs/images", name), animations: "disabled" });
}

async function takeBankConflict(): Promise<void> {
  await code.open(GEMM);
  await code.command("AMDGCN: Show Pictures");
  await code.goTo(user.lineOf(GEMM, "ds_read_b64"), 5);
  await code.panel.getByText("16-way").first().waitFor();
  await code.shows(".view-line", "16-way");
  await save("vscode.png");
}

async function takeRegisterHover(): Promise<void> {
  await code.page.setViewportSize({ width: 1000, height: 680 });
  await code.open(COLUMNS);
  await code.goTo(user.lineOf(COLUMNS, "buffer_load_dword"), 28);
  await code.shows(".view-line", "rows, columns");
  await code.hover(/each round adds/);
  await save("registers.png");
}

async function takeDebugger(): Promise<void> {
  await code.page.setViewportSize({ width: 1360, height: 720 });
  await code.open(SUMS);
  await code.shows(".codelens-decoration a", "Debug");
  await code.page.keyboard.press("F5");
  await code.stopsAt(user.lineOf(SUMS, "s_load_dwordx4"));
  await code.page.keyboard.press("F5");
  await code.stopsAt(user.lineOf(SUMS, "global_store_dword"));
  await code.goToLastWrite("s3");
  await code.stopsAt(user.lineOf(SUMS, "v_readlane_b32"));
  await code.command("AMDGCN: Show Pictures");
  await code.panel.getByRole("cell", { name: "2016" }).scrollIntoViewIfNeeded();
  await save("debugger.png");
}

try {
  for (const example of [GEMM, COLUMNS, SUMS]) {
    user.copyExample(example);
  }
  await code.start(SETTINGS, { width: 1360, height: 720 });
  await code.command("View: Toggle Primary Side Bar Visibility");
  for (const take of [takeBankConflict, takeRegisterHover, takeDebugger]) {
    await take();
    await code.command("View: Close All Editors");
  }
} finally {
  await code.stop();
}
