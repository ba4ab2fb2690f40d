import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { type Browser, type FrameLocator, type Locator, type Page, chromium } from "playwright-core";
import which from "which";
import { NewUser, built } from "./user.js";
import { PATIENCE_MS, eventually } from "./wait.js";

const QUIET_SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

const SERVER_FLAGS = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];

/** VS Code with the packaged extension, in a browser, on a project that it does not trust. */
export class VsCode {
  readonly user = new NewUser();
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;
  private openPage: Page | undefined;

  get page(): Page {
    assert(this.openPage, "VS Code did not start");
    return this.openPage;
  }

  async start(settings: object = {}, viewport = { width: 1280, height: 800 }): Promise<void> {
    const { user } = this;
    this.writeSettings("User", { ...QUIET_SETTINGS, ...settings });
    this.writeSettings("Machine", {});
    // An empty gallery keeps it from asking a marketplace about extensions.
    Object.assign(user.env, { EXTENSIONS_GALLERY: "{}" });
    const extensions = ["--extensions-dir", join(user.home, "extensions")];
    user.run("code-server", [...extensions, "--install-extension", built("AMDGCN_LS_VSIX")]);

    let log = "";
    this.server = spawn("code-server", [...extensions, ...SERVER_FLAGS], { env: user.env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    this.server.stdout?.on("data", (text: Buffer) => (log += text.toString()));
    const address = await eventually(() => /http:\/\/127\.0\.0\.1:\d+/.exec(log)?.[0] ?? assert.fail(log));

    this.browser = await chromium.launch({
      executablePath: await which("chromium"),
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
      timeout: PATIENCE_MS,
    });
    this.openPage = await this.browser.newPage({ viewport });
    this.page.setDefaultTimeout(PATIENCE_MS);
    await this.page.goto(`${address}/?folder=${encodeURIComponent(user.project)}`);
    await this.page.getByRole("treeitem", { name: "x86.s" }).waitFor();
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
    await this.page.locator(".tab.active").first().waitFor();
  }

  /** `Machine` is where a remote window keeps the user's settings that name paths. */
  writeSettings(level: "User" | "Machine", settings: object): void {
    this.user.write(this.user.home, `.local/share/code-server/${level}/settings.json`, JSON.stringify(settings));
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid !== undefined && this.server.exitCode === null) {
      // The whole group, which has the extension host and the language server in it.
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    this.user.remove();
  }

  /** Waits for something with this text to be on the screen. */
  async shows(selector: string, text: string | RegExp): Promise<Locator> {
    const found = this.page.locator(selector).filter({ hasText: text, visible: true }).first();
    await found.waitFor();
    return found;
  }

  /** Types into the open pick list and clicks the entry with this text. */
  async pick(typed: string, entry = typed, timeout = PATIENCE_MS): Promise<void> {
    await this.page.locator(".quick-input-box input").fill(typed, { timeout });
    await this.page.locator(".quick-input-list .monaco-list-row").filter({ hasText: entry, visible: true }).first().click({ timeout });
  }

  /** As `pick`, in the palette. That closes if an earlier action moves the focus late, and is then opened again. */
  async pickInPalette(typed: string, entry = typed): Promise<void> {
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      await this.pick(typed, entry, PATIENCE_MS / 12);
    });
  }

  async command(title: string): Promise<void> {
    await this.pickInPalette(`>${title}`, title);
  }

  async open(name: string): Promise<void> {
    await this.pickInPalette(name);
    await this.page.locator(`.editor-instance .monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.pickInPalette(`:${line}:${column}`, `line ${line}`);
    await this.shows(".statusbar-item", `Ln ${line}, Col ${column}`);
  }

  /** Types into the open input box, and confirms. */
  async answer(text: string): Promise<void> {
    await this.shows(".quick-input-message", "to confirm");
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
  }

  /** A context menu ignores clicks in its first moments, so this uses the keyboard. */
  async chooseFromMenu(entry: string): Promise<void> {
    await this.page.getByRole("menuitem", { name: entry }).hover();
    await this.page.keyboard.press("Enter");
  }

  async goToLastWrite(expression: string): Promise<void> {
    await this.command("AMDGCN: Go to Last Write");
    await this.answer(expression);
  }

  /** Waits for the debugger to have stopped with a frame on this line. */
  async stopsAt(line: number): Promise<void> {
    await this.shows(".debug-call-stack .line-number", new RegExp(`^${line}:`));
  }

  /** The page inside the panel of pictures. */
  get panel(): FrameLocator {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  /** The lines that the active editor shows. */
  async lines(): Promise<string[]> {
    const lines = await this.page.locator(".editor-group-container.active .view-lines > .view-line").evaluateAll((all) =>
      all.map((line) => ({ top: line.getBoundingClientRect().top, text: line.textContent.replaceAll("\u00a0", " ") })),
    );
    return lines.sort((a, b) => a.top - b.top).map(({ text }) => text);
  }

  /** Opens the hover at the cursor. It is asked for again, as the server may not have had the file yet. */
  async hover(text: RegExp): Promise<void> {
    await eventually(async () => {
      const shown = await this.page.locator(".monaco-hover").filter({ visible: true }).allInnerTexts();
      if (!text.test(shown.join())) {
        await this.page.keyboard.press("Escape");
        await this.command("Show or Focus Hover");
        await this.page.locator(".monaco-hover").filter({ hasText: text, visible: true }).waitFor({ timeout: PATIENCE_MS / 6 });
      }
    });
  }
}
