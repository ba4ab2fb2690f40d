// Retakes the picture that the README shows: `cargo xtask editors --screenshot`.

import { join } from "node:path";
import { VsCode } from "./support/code-server.js";
import { ROOT } from "./support/user.js";

const EXAMPLE = "gemm_tile.s";

const code = new VsCode();
try {
  code.user.copyExample(EXAMPLE);
  await code.start(
    {
      "breadcrumbs.enabled": false,
      "editor.fontSize": 13,
      "editor.stickyScroll.enabled": false,
      "window.commandCenter": false,
      "window.title": EXAMPLE,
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
} finally {
  await code.stop();
}
