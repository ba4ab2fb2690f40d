import { basename } from "node:path";
import * as vscode from "vscode";
import { hasSharedExtension } from "./detect.js";
import { LANGUAGE, type LanguageDetector, isAssembly } from "./language.js";
import { withoutLinks } from "./messages.js";
import type { KnownTarget } from "./protocol.js";
import type { Server } from "./server.js";
import { configuration } from "./settings.js";
import { retarget } from "./target-edits.js";

/** The command. Nothing changes until the user has answered both of its questions. */
export async function selectTarget(server: Server, detector: LanguageDetector): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (editor === undefined || !(isAssembly(editor.document) || mayBecomeOurs(editor.document))) {
    void vscode.window.showInformationMessage("Open an AMDGPU assembly file to select its target.");
    return;
  }
  const { document, viewColumn } = editor;
  const includer = detector.includerOf(document);
  if (includer !== undefined) {
    const name = basename(includer.path);
    const message = `${basename(document.fileName)} is checked for the target of ${name}, which includes it.`;
    if (await vscode.window.showInformationMessage(withoutLinks(message), `Select in ${name}`)) {
      await vscode.window.showTextDocument(includer);
      await selectTarget(server, detector);
    }
    return;
  }
  const record = await askForTarget(await server.knownTargets(), document);
  if (record === undefined) {
    return;
  }
  await record();
  if (!isAssembly(document)) {
    await vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
  }
  // After a click on the status bar, the focus would stay there.
  await vscode.window.showTextDocument(document, viewColumn);
}

/** A new file has no code yet by which to know it. */
function mayBecomeOurs(document: vscode.TextDocument): boolean {
  return hasSharedExtension(document.uri.path) || (document.isUntitled && document.languageId === "plaintext");
}

/** Asks for a GPU and for where to record it, and gives the function that records it there. */
async function askForTarget(targets: KnownTarget[], document: vscode.TextDocument): Promise<(() => Promise<void>) | undefined> {
  const picked = await vscode.window.showQuickPick(
    targets.map((target) => ({ label: target.name, description: [target.family, ...target.aliases].join(", "), target })),
    { placeHolder: "Check against which GPU?", matchOnDescription: true },
  );
  if (picked === undefined) {
    return undefined;
  }
  const { target } = picked;
  const place = await vscode.window.showQuickPick(
    [
      {
        label: "This file",
        detail:
          retarget(document.getText(), target).length > 0
            ? "Changes the target that the file names"
            : `Writes the comment "amdgcn-ls: target=${target.name}", which overrides everything else`,
        record: () => writeInFile(document, target),
      },
      {
        label: "Files that name no target",
        detail: "Sets amdgcn.target. A comment, a directive or .amdgcn-ls.toml still comes first",
        record: () => writeSetting(document, target.name),
      },
    ],
    { placeHolder: `Use ${target.name} for` },
  );
  return place?.record;
}

async function writeInFile(document: vscode.TextDocument, target: KnownTarget): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  for (const { start, end, text } of retarget(document.getText(), target)) {
    edit.replace(document.uri, new vscode.Range(document.positionAt(start), document.positionAt(end)), text);
  }
  if (edit.size === 0) {
    edit.insert(document.uri, new vscode.Position(0, 0), `${commentMarker(document)} amdgcn-ls: target=${target.name}\n`);
  }
  await vscode.workspace.applyEdit(edit);
}

/** llvm-mc's disassembler input has only `#` comments. */
function commentMarker(document: vscode.TextDocument): string {
  return document.uri.path.endsWith(".txt") ? "#" : ";";
}

async function writeSetting(document: vscode.TextDocument, target: string): Promise<void> {
  const { Global, Workspace, WorkspaceFolder } = vscode.ConfigurationTarget;
  const settings = configuration(document.uri);
  const shared = vscode.workspace.workspaceFolders ? Workspace : Global;
  // A folder's own value would hide the workspace's.
  await settings.update("target", target, settings.inspect("target")?.workspaceFolderValue ? WorkspaceFolder : shared);
}
