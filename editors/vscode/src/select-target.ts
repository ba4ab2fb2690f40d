import * as vscode from "vscode";
import type { KnownTarget } from "./protocol.js";
import { configuration } from "./settings.js";

const TARGET_COMMENT = /(amdgcn-ls:.*?\btarget=)([\w-]*)/;

/** Asks for a GPU, and for where to record it. */
export async function selectTarget(targets: KnownTarget[], document: vscode.TextDocument): Promise<void> {
  const picked = await vscode.window.showQuickPick(
    targets.map(({ name, aliases, family }) => ({ label: name, description: [family, ...aliases].join(", ") })),
    { placeHolder: "Check against which GPU?", matchOnDescription: true },
  );
  if (picked === undefined) {
    return;
  }
  const target = picked.label;
  const place = await vscode.window.showQuickPick(
    [
      {
        label: "This file",
        detail: `Writes the comment "amdgcn-ls: target=${target}", which overrides everything else`,
        record: () => writeComment(document, target),
      },
      {
        label: "Files that name no target",
        detail: "Sets amdgcn.target. A comment, a directive or .amdgcn-ls.toml still comes first",
        record: () => writeSetting(target),
      },
    ],
    { placeHolder: `Use ${target} for` },
  );
  await place?.record();
}

async function writeComment(document: vscode.TextDocument, target: string): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  const existing = TARGET_COMMENT.exec(document.getText());
  if (existing) {
    const [whole, , oldTarget = ""] = existing;
    const end = existing.index + whole.length;
    const range = new vscode.Range(document.positionAt(end - oldTarget.length), document.positionAt(end));
    edit.replace(document.uri, range, target);
  } else {
    edit.insert(document.uri, new vscode.Position(0, 0), `${commentMarker(document)} amdgcn-ls: target=${target}\n`);
  }
  await vscode.workspace.applyEdit(edit);
}

/** llvm-mc's disassembler input has only `#` comments. */
function commentMarker(document: vscode.TextDocument): string {
  return document.uri.path.endsWith(".txt") ? "#" : ";";
}

async function writeSetting(target: string): Promise<void> {
  const { Global, Workspace } = vscode.ConfigurationTarget;
  await configuration().update("target", target, vscode.workspace.workspaceFolders ? Workspace : Global);
}
