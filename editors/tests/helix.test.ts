import assert from "node:assert/strict";
import { join } from "node:path";
import { afterEach, beforeEach, describe, it } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { COLOUR_SAMPLE, type Colour, wrongColours } from "./support/colours.js";
import { SUMS } from "./support/kernels.js";
import { NewUser, documented } from "./support/user.js";
import { eventually } from "./support/wait.js";

/** The test theme gives each of these scopes the terminal colour `FIRST_COLOUR` + its position. */
const SCOPES: [string, Colour][] = [
  ["ui.text", "plain"],
  ["attribute", "modifier"],
  ["comment", "comment"],
  ["constant.numeric", "number"],
  ["function", "mnemonic"],
  ["keyword.directive", "directive"],
  ["label", "label"],
  ["string", "string"],
  ["variable.builtin", "register"],
  ["variable.other.member", "yamlKey"],
  ["variable.parameter", "argument"],
];
const FIRST_COLOUR = 100;

const THEME = SCOPES.map(([scope], index) => `"${scope}" = "${FIRST_COLOUR + index}"\n`).join("") + '"ui.selection" = {}\n';

const CONFIG = `theme = "test"
[editor]
gutters = []
statusline = { left = ["file-name"], right = ["diagnostics", "file-type"] }
`;

/** The colour of each character in a screen that tmux has captured with its escape sequences. */
function colourGrid(screen: string): string[][] {
  let colour = "plain";
  return screen.split("\n").map((line) =>
    line.split("\x1b").flatMap((run) => {
      const index = /^\[38;5;(\d+)m/.exec(run)?.[1];
      if (index !== undefined) {
        colour = SCOPES[Number(index) - FIRST_COLOUR]?.[1] ?? index;
      }
      return Array.from(run.replace(/^\[[\d;:]*m/, ""), () => colour);
    }),
  );
}

describe("Helix", () => {
  let user: NewUser;
  let health: string;

  const tmux = (...args: string[]): string => user.run("tmux", ["-u", "-S", join(user.home, "tmux.socket"), ...args]);
  const screen = (): string => tmux("capture-pane", "-p").replace(/\n+/g, "\n");
  const type = (keys: string): string => tmux("send-keys", "-l", keys);

  function shows(expected: RegExp): Promise<void> {
    return eventually(() => {
      assert.match(screen(), expected);
    });
  }

  async function open(place: string, language: string, folder = user.project): Promise<void> {
    tmux("respawn-pane", "-k", "-c", folder, "hx", place);
    await shows(new RegExp(`${place.replace(/:.*/, "")} .* ${language} *$`, "m"));
  }

  /** Helix ignores the key until the server has started, and says nothing when it has. */
  function assertHover(expected: RegExp): Promise<void> {
    return eventually(() => {
      const shown = screen();
      if (!expected.test(shown)) {
        type(" k");
      }
      assert.match(shown, expected);
    });
  }

  function optIn(): void {
    user.write(user.project, ".helix/languages.toml", documented("Helix in a project", "toml"));
  }

  beforeEach(() => {
    user = new NewUser();
    user.installServer();
    tmux("new-session", "-d", "-x", "500", "-y", "60", "sh");
    health = stripVTControlCharacters(user.follow("Helix"));
    user.write(user.home, ".config/helix/config.toml", CONFIG);
    user.write(user.home, ".config/helix/themes/test.toml", THEME);
  });

  afterEach(() => {
    tmux("kill-server");
    user.remove();
  });

  it("finds the server, the grammar and the queries, and colours", async () => {
    for (const part of [/✓ amdgcn-ls/, /parser: .*✓/, /Highlight queries: .*✓/, /Textobject queries: .*✓/]) {
      assert.match(health, part);
    }
    user.write(user.project, "colours.gcn", COLOUR_SAMPLE);
    await open("colours.gcn", "amdgcn");
    await eventually(() => {
      const grid = colourGrid(tmux("capture-pane", "-p", "-e"));
      assert.deepEqual(wrongColours((line, column) => grid[line]?.[column] ?? "off the screen"), []);
    });
  });

  it("leaves .s to gas without the opt-in", async () => {
    await open("x86.s", "gas");
  });

  it("shows the dmask error, drops it after an edit, and hovers", async () => {
    optIn();
    await open("sample.s:2:18", "amdgcn");
    await shows(/expected 3 registers/);
    type("4lr5");
    await shows(/v\[3:5\]/);
    await shows(/sample\.s\S* +amdgcn *$/m);
    type("gs");
    await assertHover(/MIMG/);
  });

  it("completes after th:", async () => {
    await open("load.rdna:2:3", "amdgcn");
    await assertHover(/gfx1201[^"]/);
    type("A th:");
    await shows(/TH_LOAD_NT/);
    assert.doesNotMatch(screen(), /TH_STORE/);
  });

  it("works in a folder with brackets in its name", async () => {
    const folder = join(user.project, "k[1]");
    user.write(folder, "a.gcn", '.include "part.inc"\ns_nop COUNT\nv_nothing\n');
    user.write(folder, "part.inc", "COUNT = 7\n");
    await open("a.gcn:2:7", "amdgcn", folder);
    await shows(/a\.gcn +● 1 /);
    await assertHover(/COUNT = 7/);
    type("gd");
    await shows(/^ *part\.inc /m);
  });

  it("renames into a closed include, but not into a changed buffer that the server does not see", async () => {
    user.write(user.project, "a.gcn", '.include "part.inc"\ns_nop COUNT\n');
    user.write(user.project, "part.inc", "COUNT = 7\n");
    await open("a.gcn:2:7", "amdgcn");
    await assertHover(/COUNT = 7/);
    type(" r");
    await shows(/rename-to:COUNT/);
    type("S\r");
    await shows(/s_nop COUNTS/);
    type(":open part.inc\r");
    await shows(/COUNTS = 7/);

    await open("part.inc", "\\S*");
    type("[ :open a.gcn:2:7\r");
    // The include's own text would pass for the hover.
    await shows(/s_nop COUNT/);
    await assertHover(/COUNT = 7/);
    type(" r");
    await shows(/rename-to:COUNT/);
    type("S\r");
    await shows(/outdated workspace edit/);
    assert.match(screen(), /s_nop COUNT *$/m);
  });

  it("formats with the language's indentation", async () => {
    user.write(user.project, "a.gcn", "k:\nv_mov_b32   v0,v1\n");
    await open("a.gcn:2:3", "amdgcn");
    await assertHover(/VOP1/);
    type(":format\r");
    await shows(/^ +v_mov_b32 v0, v1 *$/m);
  });

  it("counts unsaved edits to the configuration", async () => {
    user.write(user.project, ".amdgcn-ls.toml", 'target = "gfx906"\n');
    user.write(user.project, "a.gcn", "s_endpgm\n");
    await open(".amdgcn-ls.toml:1:16", "amdgcn-toml");
    type("r8:open a.gcn\r");
    await shows(/a\.gcn .* amdgcn *$/m);
    await assertHover(/gfx908, wave64/);
  });

  it("debugs from a wrong result back to its cause", async () => {
    optIn();
    user.copyExample(SUMS);
    const stopsAt = (text: string): Promise<void> => shows(new RegExp(`${SUMS} .* ${user.lineOf(SUMS, text)}:\\d+ +amdgcn *$`, "m"));
    user.write(user.home, ".config/helix/config.toml", CONFIG.replace('"file-type"', '"position", "file-type"'));
    await open(SUMS, "amdgcn");
    type(`:debug-start file ${SUMS}\r`);
    await stopsAt("s_load_dwordx4");
    // `Space G` opens the debugger's menu, which stays open until Escape.
    type(" Gn");
    await stopsAt("v_lshl_add_u32");
    type("c");
    await stopsAt("global_store_dword");
    await shows(/wrong-result/);
    tmux("send-keys", "Escape");
    await eventually(() => {
      assert.doesNotMatch(screen(), /Toggle breakpoint/);
    });
    type(":debug-eval back\r");
    await stopsAt("v_mov_b32 v2");
    type(":debug-eval 'writer s3'\r");
    await stopsAt("v_readlane_b32");
    type(":debug-eval v1[63]\r");
    await shows(/^2016\.0/m);
    type(" Gv");
    await shows(/v1.* = \[0\.0, 1\.0, 3\.0/);
  });

  it("attaches to lit tests on request", async () => {
    optIn();
    await open("AMDGPU/move.ll:2:10", "llvm");
    await assertHover(/gfx802/);
    await open("AMDGPU/move.txt:2:10", "lit-text");
    await assertHover(/gfx802/);
  });

  it("checks and colours asm statements on request", async () => {
    user.follow("Inline asm in Helix");
    user.write(user.project, ".helix/languages.toml", documented("Inline asm in Helix", "toml"));
    await open("square.hip:3:18", "cpp");
    await assertHover(/An output in vector registers/);
    await shows(/● 1 .*cpp *$/m);
    await open("square.hip", "cpp");
    const line = colourGrid(tmux("capture-pane", "-p", "-e"))[2];
    assert.deepEqual([line?.[8], line?.[28], line?.[38]], ["mnemonic", "modifier", "string"]);
  });
});
