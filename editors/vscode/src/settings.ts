import * as vscode from "vscode";

export const SECTION = "amdgcn";

export function configuration(scope?: vscode.Uri): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration(SECTION, scope);
}

/** The whole section. The server passes over the keys that are not its own. */
export function serverSettings(): unknown {
  return vscode.workspace.getConfiguration().get(SECTION);
}
