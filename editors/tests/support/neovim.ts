import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { NewUser, documented } from "./user.js";
import { eventually } from "./wait.js";

/** A headless Neovim that finds the server on `PATH`. Its methods are bound, so that a test can take them out. */
export class Neovim {
  private current: NewUser | undefined;
  private editor: ChildProcess | undefined;

  get user(): NewUser {
    assert(this.current, "Neovim is not set up");
    return this.current;
  }

  /** Makes a new user, who has not installed the plugin yet. */
  readonly setUp = (): NewUser => {
    this.current = new NewUser();
    this.current.installServer();
    return this.current;
  };

  /** Its `init.lua` is the Lua under these headings of docs/editors.md. */
  readonly start = async (...docHeadings: string[]): Promise<void> => {
    const { user } = this;
    user.write(user.home, ".config/nvim/init.lua", docHeadings.map((heading) => documented(heading, "lua")).join(""));
    this.editor = spawn("nvim", ["--headless", "-n", "--listen", this.socket()], { cwd: user.project, env: user.env, stdio: "ignore" });
    await once(this.editor, "spawn");
    await this.becomes("vim.v.vim_did_enter", 1);
  };

  readonly stop = async (): Promise<void> => {
    if (this.editor?.kill()) {
      await once(this.editor, "exit");
    }
    this.user.remove();
  };

  readonly press = (keys: string): string => this.remote("--remote-send", keys);

  readonly lua = (expression: string): unknown =>
    JSON.parse(this.remote("--remote-expr", `json_encode(luaeval('${expression.replaceAll("'", "''")}'))`));

  readonly becomes = (expression: string, expected: unknown): Promise<void> =>
    eventually(() => {
      assert.deepEqual(this.lua(expression), expected);
    });

  /** Opens a file, and gives its file type. */
  readonly open = (name: string): unknown => this.lua(`vim.cmd('edit ${name}') and vim.bo.filetype`);

  readonly attached = (): Promise<void> => this.becomes("#vim.lsp.get_clients({ bufnr = 0, name = 'amdgcn_ls' })", 1);

  readonly assertHover = async (expected: RegExp): Promise<void> => {
    this.press("K");
    await eventually(() => {
      const text = this.lua("vim.fn.getbufline(vim.fn.winbufnr(vim.b.lsp_floating_preview or -1), 1, '$')") as string[];
      assert.match(text.join("\n"), expected);
    });
  };

  private socket(): string {
    return join(this.user.home, "nvim.socket");
  }

  private remote(...args: string[]): string {
    return this.user.run("nvim", ["--clean", "--headless", "--server", this.socket(), ...args]);
  }
}
