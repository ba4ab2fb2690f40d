import * as vscode from "vscode";

export const SECTION = "amdgcn";

const SERVER_KEYS = ["target", "features", "triple", "includeDirs", "defines", "severity", "inlayHints", "maxDiagnostics"];

export function configuration(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration(SECTION);
}

/** The settings that are the server's. An empty text field means "not set". */
export function serverSettings(): Record<string, unknown> {
  const settings = configuration();
  const entries = SERVER_KEYS.map((key): [string, unknown] => [key, settings.get(key)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== ""));
}
