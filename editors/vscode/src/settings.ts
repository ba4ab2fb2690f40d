import * as vscode from "vscode";

export const SECTION = "amdgcn";

export function configuration(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration(SECTION);
}

/** The whole section. The server passes over the keys that are not its own. */
export function serverSettings(): unknown {
  return vscode.workspace.getConfiguration().get(SECTION);
}
