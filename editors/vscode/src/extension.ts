import * as vscode from "vscode";
import { detectByContent, isServed } from "./language.js";
import { selectTarget } from "./select-target.js";
import { Server } from "./server.js";
import { SECTION } from "./settings.js";
import { TargetStatus } from "./status.js";

const SETTINGS_READ_AT_START = ["amdgcn.server.path", "amdgcn.litTests"];

let stopServer: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("amdgcn-ls", { log: true });
  const status = new TargetStatus();
  const server = new Server(context.extensionPath, log, (target) => {
    status.update(target);
  });
  stopServer = () => server.stop();

  const restart = (): Promise<void> => {
    status.clear();
    return server.restart();
  };

  const startIfNeeded = (): void => {
    if (!server.wasNeeded && vscode.workspace.textDocuments.some(isServed)) {
      void restart();
    }
  };

  const applySettings = (change: vscode.ConfigurationChangeEvent): void => {
    if (!server.wasNeeded) {
      startIfNeeded();
    } else if (SETTINGS_READ_AT_START.some((key) => change.affectsConfiguration(key))) {
      void restart();
    } else if (change.affectsConfiguration(SECTION)) {
      void server.sendSettings();
    }
  };

  const askForTarget = async (): Promise<void> => {
    const document = vscode.window.activeTextEditor?.document;
    if (document === undefined || !isServed(document)) {
      void vscode.window.showInformationMessage("Open an AMDGPU assembly file to select its target.");
      return;
    }
    const targets = await server.knownTargets();
    if (targets === undefined) {
      void vscode.window.showErrorMessage('amdgcn-ls is not running. "AMDGCN: Show Log" says why.');
      return;
    }
    await selectTarget(targets, document);
  };

  context.subscriptions.push(
    log,
    status,
    vscode.workspace.onDidOpenTextDocument(startIfNeeded),
    vscode.workspace.onDidChangeConfiguration(applySettings),
    vscode.commands.registerCommand("amdgcn.selectTarget", askForTarget),
    vscode.commands.registerCommand("amdgcn.restartServer", restart),
    vscode.commands.registerCommand("amdgcn.showLog", () => {
      log.show();
    }),
    detectByContent(),
  );
  startIfNeeded();
}

export async function deactivate(): Promise<void> {
  await stopServer?.();
}
