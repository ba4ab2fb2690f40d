import * as vscode from "vscode";
import { codeObjects } from "./code-objects.js";
import { keepTabForAlignment } from "./completion.js";
import { debugLaunch } from "./debug-launch.js";
import { DebugValues } from "./debug-values.js";
import { Heat } from "./heat.js";
import { LanguageDetector, needsServer } from "./language.js";
import { showError } from "./messages.js";
import { guardUnseenBuffers } from "./middleware.js";
import { PicturePanel } from "./panel.js";
import { profileCommands } from "./profile.js";
import { runCommand } from "./run.js";
import { selectTarget } from "./select-target.js";
import { Server } from "./server.js";
import { SECTION } from "./settings.js";
import { TargetStatus } from "./status.js";

const SETTINGS_READ_AT_START = ["amdgcn.server.path", "amdgcn.litTests", "amdgcn.inlineAsm"];

let stopServer: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("amdgcn-ls", { log: true });
  const status = new TargetStatus();
  const detector = new LanguageDetector(context.workspaceState);
  const middleware = { ...guardUnseenBuffers(detector), ...keepTabForAlignment };
  const server = new Server(context.extensionPath, log, middleware, (target) => {
    status.update(target);
    detector.update(target);
    heat.redraw();
    panel.redraw();
  });
  const heat: Heat = new Heat(server);
  const values = new DebugValues();
  const panel: PicturePanel = new PicturePanel(server, values);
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

  context.subscriptions.push(
    log,
    status,
    detector,
    heat,
    panel,
    values,
    values.onDidChange(() => {
      panel.redraw();
    }),
    runCommand(server),
    debugLaunch(server, context.extensionPath),
    codeObjects(context.extensionPath),
    profileCommands(context.extensionPath),
    vscode.workspace.onDidOpenTextDocument(startIfNeeded),
    vscode.workspace.onDidSaveTextDocument(startIfNeeded),
    vscode.workspace.onDidChangeConfiguration(applySettings),
    vscode.commands.registerCommand("amdgcn.selectTarget", () => selectTarget(server, detector).catch(showError)),
    vscode.commands.registerCommand("amdgcn.showPictures", (line?: unknown) => {
      // The debug toolbar passes its session.
      panel.show(typeof line === "number" ? line : undefined);
    }),
    vscode.commands.registerCommand("amdgcn.restartServer", restart),
    vscode.commands.registerCommand("amdgcn.showLog", () => {
      log.show();
    }),
  );
  startIfNeeded();
}

export async function deactivate(): Promise<void> {
  await stopServer?.();
}
