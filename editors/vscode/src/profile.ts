// The commands that choose a trace of rocprofv3. They keep it in the setting `amdgcn.profile`, from which the server reads it.

import * as vscode from "vscode";
import { moveCursor } from "./cursor.js";
import { LANGUAGE } from "./language.js";
import { showError } from "./messages.js";
import { outputOf } from "./server-command.js";
import { configuration } from "./settings.js";

export function profileCommands(extensionFolder: string): vscode.Disposable {
  const openListing = async (trace: vscode.Uri): Promise<void> => {
    const content = await outputOf(extensionFolder, ["profile", "--listing", trace.fsPath]);
    await setTrace(trace);
    await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: LANGUAGE, content }));
  };
  return vscode.Disposable.from(
    commandOnTrace("amdgcn.showProfile", setTrace),
    commandOnTrace("amdgcn.openProfile", openListing),
    vscode.commands.registerCommand("amdgcn.hideProfile", () => setTrace(undefined).catch(showError)),
    vscode.commands.registerCommand("amdgcn.goToLine", goToLine),
  );
}

/** The explorer's menu gives the trace. From the palette, the user is asked for it. */
function commandOnTrace(name: string, action: (trace: vscode.Uri) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(name, async (given?: vscode.Uri): Promise<void> => {
    const options = { title: "Choose the code.json or the CSV file of a trace", filters: { Traces: ["json", "csv"] } };
    const trace = given ?? (await vscode.window.showOpenDialog(options))?.[0];
    if (trace !== undefined) {
      await action(trace).catch(showError);
    }
  });
}

async function setTrace(trace: vscode.Uri | undefined): Promise<void> {
  const hasWorkspace = vscode.workspace.workspaceFolders !== undefined;
  await configuration().update("profile", trace?.fsPath, hasWorkspace ? vscode.ConfigurationTarget.Workspace : vscode.ConfigurationTarget.Global);
}

function goToLine(line: number): void {
  if (vscode.window.activeTextEditor !== undefined) {
    moveCursor(vscode.window.activeTextEditor, line);
  }
}
