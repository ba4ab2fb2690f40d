import * as vscode from "vscode";
import { hasSharedExtension, isAmdgpu } from "./detect.js";
import { configuration } from "./settings.js";

export const LANGUAGE = "amdgcn";

/** The documents that the server is told about. */
export function documentSelector(): ({ language: string; scheme: string } | { pattern: string; scheme: string })[] {
  const litTests = configuration().get<string[]>("litTests", []);
  return [
    { language: LANGUAGE, scheme: "file" },
    { language: LANGUAGE, scheme: "untitled" },
    ...litTests.map((pattern) => ({ pattern, scheme: "file" })),
  ];
}

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(documentSelector(), document) > 0;
}

/** Switches files with a shared extension to our language when they are opened or saved with AMDGPU code. */
export function detectByContent(): vscode.Disposable {
  // A change of language closes and reopens a document. Without this, the user could not switch back.
  const switched = new WeakSet<vscode.TextDocument>();

  const detect = (document: vscode.TextDocument): void => {
    if (
      document.languageId !== LANGUAGE &&
      !switched.has(document) &&
      hasSharedExtension(document.uri.path) &&
      configuration().get<boolean>("detectByContent") &&
      isAmdgpu(document.getText())
    ) {
      switched.add(document);
      void vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
    }
  };

  vscode.workspace.textDocuments.forEach(detect);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(detect),
    vscode.workspace.onDidSaveTextDocument(detect),
  );
}
