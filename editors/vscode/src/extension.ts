import * as vscode from "vscode";
import { codeObjects } from "./code-objects.js";
import { hasSharedExtension } from "./detect.js";
import { LANGUAGE, LanguageDetector, isAssembly, needsServer } from "./language.js";
import { guardUnseenBuffers } from "./middleware.js";
import { PicturePanel } from "./panel.js";
import { selectTarget } from "./select-target.js";
import { Server } from "./server.js";
import { SECTION } from "./settings.js";
import { TargetStatus } from "./status.js";

const SETTINGS_READ_AT_START = ["amdgcn.server.path", "amdgcn.litTests", "amdgcn.inlineAsm"];

let stopServer: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("amdgcn-ls", { log: true });
  const status = new TargetStatus();
  const detector = new LanguageDetector();
  const server = new Server(context.extensionPath, log, guardUnseenBuffers(detector), (target) => {
    status.update(target);
    detector.update(target);
    panel.redraw();
  });
  const panel: PicturePanel = new PicturePanel(server);
  stopServer = () => server.stop();

  const restart = (): Promise<void> => {
    status.clear();
    return server.restart();
  };

  const startIfNeeded = (): void => {
    if (!server.wasNeeded && vscode.workspace.textDocuments.some(needsServer)) {
      void restart();
    }
  };

  const applySettings = (change: vscode.ConfigurationChangeEvent): void => {
    if (!server.wasNeeded) {
      startIfNeeded();
    } else if (SETTINGS_READ_AT_START.some((key) => change.affectsConfiguration(key))) {
      void restart();
    } else if (change.affectsConfiguration(SECTION)) {
      void server.announceNewSettings();
    }
  };

  const askForTarget = async (): Promise<void> => {
    const editor = vscode.window.activeTextEditor;
    if (editor === undefined || !(isAssembly(editor.document) || mayBecomeOurs(editor.document))) {
      void vscode.window.showInformationMessage("Open an AMDGPU assembly file to select its target.");
      return;
    }
    if (!isAssembly(editor.document)) {
      await vscode.languages.setTextDocumentLanguage(editor.document, LANGUAGE);
      startIfNeeded();
    }
    const targets = await server.knownTargets();
    if (targets === undefined) {
      void vscode.window.showErrorMessage('amdgcn-ls is not running. "AMDGCN: Show Log" says why.');
      return;
    }
    await selectTarget(targets, editor.document);
    // After a click on the status bar, the focus would stay there.
    await vscode.window.showTextDocument(editor.document, editor.viewColumn);
  };

  context.subscriptions.push(
    log,
    status,
    detector,
    panel,
    codeObjects(context.extensionPath),
    vscode.workspace.onDidOpenTextDocument(startIfNeeded),
    vscode.workspace.onDidSaveTextDocument(startIfNeeded),
    vscode.workspace.onDidChangeConfiguration(applySettings),
    vscode.commands.registerCommand("amdgcn.selectTarget", askForTarget),
    vscode.commands.registerCommand("amdgcn.showPictures", (line?: number) => {
      panel.show(line);
    }),
    vscode.commands.registerCommand("amdgcn.restartServer", restart),
    vscode.commands.registerCommand("amdgcn.showLog", () => {
      log.show();
    }),
  );
  startIfNeeded();
}

/** A new file has no code yet by which to know it. */
function mayBecomeOurs(document: vscode.TextDocument): boolean {
  return hasSharedExtension(document.uri.path) || (document.isUntitled && document.languageId === "plaintext");
}

export async function deactivate(): Promise<void> {
  await stopServer?.();
}
