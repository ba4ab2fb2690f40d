import * as vscode from "vscode";
import type { FileTarget } from "./protocol.js";

/** The status bar item that shows the active file's target and where it came from. */
export class TargetStatus implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("target", vscode.StatusBarAlignment.Right, 100);
  private readonly targets = new Map<string, FileTarget>();
  private readonly subscriptions = vscode.Disposable.from(
    this.item,
    vscode.window.onDidChangeActiveTextEditor(() => {
      this.show();
    }),
    vscode.workspace.onDidCloseTextDocument((document) => {
      this.targets.delete(document.uri.toString());
      this.show();
    }),
  );

  constructor() {
    this.item.name = "AMDGPU Target";
    this.item.command = "amdgcn.selectTarget";
  }

  update(target: FileTarget): void {
    this.targets.set(vscode.Uri.parse(target.uri).toString(), target);
    this.show();
  }

  clear(): void {
    this.targets.clear();
    this.show();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private show(): void {
    const document = vscode.window.activeTextEditor?.document;
    const current = document && this.targets.get(document.uri.toString());
    if (current === undefined) {
      this.item.hide();
      return;
    }
    this.item.text = `$(chip) ${current.target ?? "no target"} (${current.source})`;
    this.item.tooltip = current.reason;
    this.item.show();
  }
}
