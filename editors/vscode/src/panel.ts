import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { moveCursor } from "./cursor.js";
import type { DebugValues } from "./debug-values.js";
import { LANES_STYLE, drawLanes } from "./lanes.js";
import { hasTab, isAssembly } from "./language.js";
import { STYLE, draw } from "./pictures.js";
import { picturesRequest, placeOf } from "./protocol.js";
import type { Server } from "./server.js";

const VIEW_TYPE = "amdgcn.pictures";

/** The cursor must rest this long, so that a held arrow key does not ask for every line. */
const DELAY_MS = 60;

const SCRIPT = `
const editor = acquireVsCodeApi();
// A table that is drawn again after a step stays scrolled to the lanes that the user was reading.
addEventListener("message", (event) => {
  const tables = () => [...document.querySelectorAll("[data-scrolls]")];
  const places = new Map(tables().map((table) => [table.dataset.scrolls, { top: table.scrollTop, left: table.scrollLeft }]));
  document.body.innerHTML = event.data;
  for (const table of tables()) table.scrollTo(places.get(table.dataset.scrolls));
});
addEventListener("click", (event) => {
  const line = event.target.closest("[data-line]")?.dataset.line;
  if (line !== undefined) editor.postMessage({ line: Number(line) });
  if (event.target.closest("[data-watch]")) editor.postMessage({ watch: true });
});
editor.postMessage({});
`;

/** The panel beside the code that draws what is at the cursor. */
export class PicturePanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  /** The editor that is drawn. It stays when the focus moves into the panel. */
  private editor: vscode.TextEditor | undefined;
  private latest: vscode.CancellationTokenSource | undefined;
  private readonly subscriptions = vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      this.follow(editor);
    }),
    // A `.s` file gets our language only after it has become the active one.
    vscode.workspace.onDidOpenTextDocument(() => {
      this.follow(vscode.window.activeTextEditor);
    }),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      this.follow(textEditor);
    }),
    vscode.window.tabGroups.onDidChangeTabs(() => {
      if (this.editor !== undefined && !hasTab(this.editor.document.uri)) {
        this.editor = undefined;
        this.redraw();
      }
    }),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (panel) => {
        this.panel?.dispose();
        this.panel = this.prepare(panel);
        return Promise.resolve();
      },
    }),
  );

  constructor(
    private readonly server: Server,
    private readonly values: DebugValues,
  ) {}

  /** The lens of a kernel or a loop gives its line. */
  show(line?: number): void {
    this.follow(vscode.window.activeTextEditor);
    if (line !== undefined) {
      this.moveCursor(line);
    }
    this.panel ??= this.prepare(vscode.window.createWebviewPanel(VIEW_TYPE, "AMDGPU Pictures", { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true }));
    this.panel.reveal(undefined, true);
  }

  /** For when the file, an include or a setting has changed. */
  redraw(): void {
    this.latest?.cancel();
    this.editor ??= vscode.window.visibleTextEditors.find(({ document }) => isAssembly(document) && hasTab(document.uri));
    const { panel, editor } = this;
    if (panel?.visible) {
      const { token } = (this.latest = new vscode.CancellationTokenSource());
      setTimeout(() => void this.fill(panel, editor, token), DELAY_MS);
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.panel?.dispose();
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (editor !== undefined && isAssembly(editor.document)) {
      this.editor = editor;
      this.redraw();
    }
  }

  private async fill(panel: vscode.WebviewPanel, editor: vscode.TextEditor | undefined, token: vscode.CancellationToken): Promise<void> {
    const [pictures, lanes] = token.isCancellationRequested
      ? [null, null]
      : await Promise.all([editor ? this.server.request(picturesRequest, placeOf(editor), token) : null, this.values.lanes()]);
    if (!token.isCancellationRequested) {
      await panel.webview.postMessage((lanes ? drawLanes(lanes).html : "") + draw(pictures));
    }
  }

  private moveCursor(line: number): void {
    if (this.editor !== undefined) {
      moveCursor(this.editor, line);
    }
  }

  private prepare(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    panel.webview.options = { enableScripts: true, localResourceRoots: [] };
    // The page sends a message when it has loaded, and it loads again each time that it comes back into view.
    panel.webview.onDidReceiveMessage(({ line, watch }: { line?: number; watch?: boolean }) => {
      if (watch) {
        void vscode.commands.executeCommand("amdgcn.watchLanes");
      }
      if (line !== undefined) {
        this.moveCursor(line);
      }
      this.redraw();
    });
    panel.onDidDispose(() => {
      this.latest?.cancel();
      this.panel = undefined;
    });
    const nonce = randomUUID();
    panel.webview.html = `<!DOCTYPE html><html lang="en"><head><meta charset="UTF-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-${nonce}'">
      <style>${STYLE}${LANES_STYLE}</style><script nonce="${nonce}">${SCRIPT}</script></head><body></body></html>`;
    return panel;
  }
}
