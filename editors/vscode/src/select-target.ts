import * as vscode from "vscode";
import type { KnownTarget } from "./protocol.js";
import { configuration } from "./settings.js";
import { retarget } from "./target-edits.js";

/** Asks for a GPU, and for where to record it. */
export async function selectTarget(targets: KnownTarget[], document: vscode.TextDocument): Promise<void> {
  const picked = await vscode.window.showQuickPick(
    targets.map((target) => ({ label: target.name, description: [target.family, ...target.aliases].join(", "), target })),
    { placeHolder: "Check against which GPU?", matchOnDescription: true },
  );
  if (picked === undefined) {
    return;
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
  await place?.record();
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
