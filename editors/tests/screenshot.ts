// Retakes the pictures of the README and the manual: `cargo xtask editors --screenshot`.

import { join } from "node:path";
import { VsCode } from "./support/code-server.js";
import { ROOT } from "./support/user.js";

const EXAMPLE = "gemm_tile.s";
const SUMS = "column_sums.s";

const code = new VsCode();
try {
  code.user.copyExample(EXAMPLE);
  code.user.copyExample(SUMS);
  await code.start(
    {
      "breadcrumbs.enabled": false,
      "editor.fontSize": 13,
      "editor.stickyScroll.enabled": false,
      "window.commandCenter": false,
      "window.title": "${activeEditorShort}",
      "workbench.activityBar.location": "hidden",
      "workbench.colorTheme": "Dark Modern",
    },
    { width: 1360, height: 720 },
  );
  await code.open(EXAMPLE);
  await code.command("View: Toggle Primary Side Bar Visibility");
  await code.command("AMDGCN: Show Pictures");
  await code.goTo(code.user.lineOf(EXAMPLE, "ds_read_b64"), 5);
  await code.panel.getByText("16-way").waitFor();
  await code.shows(".view-line", "16-way");
  await code.page.screenshot({ path: join(ROOT, "docs/images/vscode.png") });

  await code.command("View: Close All Editors");
  await code.page.setViewportSize({ width: 1000, height: 680 });
  await code.open(SUMS);
  await code.goTo(code.user.lineOf(SUMS, "buffer_load_dword"), 28);
  await code.shows(".view-line", "rows, columns");
  await code.hover(/each round adds/);
  await code.page.screenshot({ path: join(ROOT, "docs/images/registers.png"), animations: "disabled" });
} finally {
  await code.stop();
}
