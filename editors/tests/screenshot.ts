// Retakes the picture that the README shows: `cargo xtask editors --screenshot`.

import { join } from "node:path";
import { VsCode } from "./support/code-server.js";
import { ROOT } from "./support/user.js";

const KERNEL = `.amdgcn_target "amdgcn-amd-amdhsa--gfx900"

blur:
  s_load_dwordx8 s[8:15], s[4:5], 0x0       ; image
  s_load_dwordx4 s[16:19], s[4:5], 0x20     ; sampler
  s_waitcnt lgkmcnt(0)
  image_sample_b v[3:6], v[0:2], s[8:15], s[16:19] dmask:0x7 tfe d16
  s_waitcnt vmcnt(0)
  v_pk_mul_f16 v3, v3, v7
  s_endpgm
`;

const code = new VsCode();
try {
  code.user.write(code.user.project, "blur.s", KERNEL);
  await code.start(
    {
      "editor.hover.above": false,
      "window.commandCenter": false,
      "window.title": "blur.s",
      "workbench.activityBar.location": "hidden",
      "workbench.colorTheme": "Dark Modern",
    },
    { width: 1300, height: 830 },
  );
  await code.open("blur.s");
  await code.command("View: Toggle Primary Side Bar Visibility");
  await code.command("View: Focus Problems");
  await code.shows(".markers-panel", "dmask");
  await code.open("blur.s");
  await code.goTo(9, 5);
  await code.hover(/VOP3P/);
  await code.page.screenshot({ path: join(ROOT, "docs/images/vscode.png") });
} finally {
  await code.stop();
}
