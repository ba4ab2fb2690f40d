// Tints each line by its share of the time in the trace that the setting `amdgcn.profile` names.

import * as vscode from "vscode";
import { isAssembly } from "./language.js";
import { heatRequest } from "./protocol.js";
import type { Server } from "./server.js";
import { configuration } from "./settings.js";

/** Hottest first. Each takes the lines that have at least its share of the time. */
const LEVELS = [
  { leastShare: 0.1, colour: "amdgcn.heat.high", isInScrollBar: true },
  { leastShare: 0.02, colour: "amdgcn.heat.medium", isInScrollBar: true },
  { leastShare: 0.005, colour: "amdgcn.heat.low", isInScrollBar: false },
];

/** The hue of the tints. Red marks in the scroll bar would pass for errors. */
const SCROLL_BAR_COLOUR = "#ff6a00";

export class Heat implements vscode.Disposable {
  private readonly tints = LEVELS.map(({ colour, isInScrollBar }) =>
    vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      backgroundColor: new vscode.ThemeColor(colour),
      rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
      ...(isInScrollBar && { overviewRulerColor: SCROLL_BAR_COLOUR, overviewRulerLane: vscode.OverviewRulerLane.Left }),
    }),
  );
  private latest: vscode.CancellationTokenSource | undefined;
  private readonly subscriptions = vscode.Disposable.from(
    ...this.tints,
    vscode.window.onDidChangeVisibleTextEditors(() => {
      this.redraw();
    }),
  );

  constructor(private readonly server: Server) {}

  /** For when a file, an include or a setting has changed. */
  redraw(): void {
    this.latest?.cancel();
    const { token } = (this.latest = new vscode.CancellationTokenSource());
    for (const editor of vscode.window.visibleTextEditors.filter(({ document }) => isAssembly(document))) {
      void this.tint(editor, token);
    }
  }

  dispose(): void {
    this.latest?.cancel();
    this.subscriptions.dispose();
  }

  private async tint(editor: vscode.TextEditor, token: vscode.CancellationToken): Promise<void> {
    const { uri } = editor.document;
    const hasTrace = configuration(uri).get<string>("profile", "") !== "";
    const heat = hasTrace ? await this.server.request(heatRequest, { textDocument: { uri: uri.toString() } }, token) : null;
    if (token.isCancellationRequested) {
      return;
    }
    this.tints.forEach((tint, level) => {
      const lines = heat?.lines.filter(({ share }) => LEVELS.findIndex(({ leastShare }) => share >= leastShare) === level) ?? [];
      const ranges = lines.map(({ line }) => new vscode.Range(line, 0, line, 0));
      editor.setDecorations(tint, ranges);
    });
  }
}
