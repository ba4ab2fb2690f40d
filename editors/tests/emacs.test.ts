import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { NewUser, documented } from "./support/user.js";

// Without a terminal, Emacs runs no command loop, so this runs the hook on which Eglot connects and starts Flymake itself.
const PRINT_DIAGNOSTICS = `(progn
  (find-file "wrong.gcn")
  (run-hooks 'post-command-hook)
  (while (not (flymake-diagnostics)) (accept-process-output nil 0.2) (flymake-start))
  (dolist (found (flymake-diagnostics)) (princ (flymake-diagnostic-text found))))`;

describe("Emacs", () => {
  const user = new NewUser();

  after(() => {
    user.remove();
  });

  it("shows an error through Eglot", () => {
    user.installServer();
    user.write(user.home, "init.el", documented("Emacs", "elisp"));
    user.write(user.project, "wrong.gcn", "; amdgcn-ls: target=gfx942\ns_waitcnd vmcnt(0)\n");
    const flags = ["--batch", "--funcall=package-initialize", "--load=~/init.el", `--eval=${PRINT_DIAGNOSTICS}`];
    assert.match(user.run("emacs", flags), /s_waitcnd.*did you mean.*s_waitcnt/);
  });
});
