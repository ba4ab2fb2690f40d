// Shows code objects as source. The source lives in a read-only file system, so nothing can be written to the binary.

import { open } from "node:fs/promises";
import { basename, dirname, join, parse } from "node:path";
import * as vscode from "vscode";
import { OBJECT_SCHEME } from "./language.js";
import { showError } from "./messages.js";
import { outputOf } from "./server-command.js";

const EDITOR = "amdgcn.codeObject";
const SAVE_COMMAND = "amdgcn.saveDisassembly";
/** It gives the source its language. */
const SUFFIX = ".amdgcn";

/** A line of `amdgcn-ls disassemble --list --format=json`. */
interface CodeObject {
  object: number;
  target: string;
  kernels: string[];
}

type Disassembler = (binary: vscode.Uri, ...flags: string[]) => Promise<string>;

export function codeObjects(extensionFolder: string): vscode.Disposable {
  const disassemble: Disassembler = (binary: vscode.Uri, ...flags: string[]): Promise<string> =>
    outputOf(extensionFolder, ["disassemble", binary.fsPath, ...flags]);
  const readOnly = new vscode.MarkdownString(`This is a code object. [Save it as source](command:${SAVE_COMMAND}) to edit it.`);
  readOnly.isTrusted = { enabledCommands: [SAVE_COMMAND] };

  return vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(OBJECT_SCHEME, new Sources(disassemble), {
      isReadonly: readOnly,
      isCaseSensitive: true,
    }),
    vscode.window.registerCustomEditorProvider(EDITOR, {
      openCustomDocument: (uri: vscode.Uri): vscode.CustomDocument => ({ uri, dispose: (): void => undefined }),
      resolveCustomEditor: (document: vscode.CustomDocument, panel: vscode.WebviewPanel): void => {
        void replaceTab(document.uri, panel, disassemble);
      },
    }),
    vscode.commands.registerCommand("amdgcn.disassemble", async (given?: vscode.Uri): Promise<void> => {
      const binary = given ?? (await vscode.window.showOpenDialog({ title: "Disassemble" }))?.[0];
      await (binary && showSource(binary, disassemble));
    }),
    vscode.commands.registerCommand(SAVE_COMMAND, saveSource),
  );
}

function binaryOf(source: vscode.Uri): vscode.Uri {
  return source.with({ scheme: "file", path: source.path.slice(0, -SUFFIX.length), query: "" });
}

/** Only a custom editor is told that a binary is opened. It gives way to a text editor at once. */
async function replaceTab(binary: vscode.Uri, panel: vscode.WebviewPanel, disassemble: Disassembler): Promise<void> {
  const { viewColumn } = panel;
  if (binary.scheme === "file" && (await isBinary(binary.fsPath).catch((): boolean => false))) {
    await showSource(binary, disassemble, viewColumn);
    panel.dispose();
  } else {
    // Other languages use `.co` too. The command swaps the active tab, which this one may not be yet.
    const reopen = (): void => {
      if (panel.active) {
        listener.dispose();
        void vscode.commands.executeCommand("workbench.action.reopenTextEditor");
      }
    };
    const listener = panel.onDidChangeViewState(reopen);
    reopen();
  }
}

async function isBinary(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(64) }).finally((): Promise<void> => file.close());
  return buffer.subarray(0, bytesRead).includes(0);
}

async function showSource(binary: vscode.Uri, disassemble: Disassembler, viewColumn?: vscode.ViewColumn): Promise<void> {
  try {
    const lines = (await disassemble(binary, "--list", "--format=json")).trim().split("\n");
    const choices = lines
      .map((line: string): CodeObject => JSON.parse(line) as CodeObject)
      .map(({ object, target, kernels }: CodeObject) => ({ object, label: target, description: kernels.join(", ") }));
    const options = { title: `Code objects in ${basename(binary.fsPath)}`, matchOnDescription: true, ignoreFocusOut: true };
    const choice = choices.length === 1 ? choices[0] : await vscode.window.showQuickPick(choices, options);
    if (choice !== undefined) {
      const source = binary.with({ scheme: OBJECT_SCHEME, path: binary.path + SUFFIX, query: String(choice.object) });
      await vscode.window.showTextDocument(source, viewColumn === undefined ? {} : { viewColumn });
    }
  } catch (error) {
    showError(error);
  }
}

async function saveSource(): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  if (document?.uri.scheme !== OBJECT_SCHEME) {
    return;
  }
  const binary = binaryOf(document.uri).fsPath;
  const defaultUri = vscode.Uri.file(join(dirname(binary), `${parse(binary).name}.s`));
  const chosen = await vscode.window.showSaveDialog({ defaultUri, title: "Save as Source" });
  if (chosen === undefined) {
    return;
  }
  if (await isBinary(chosen.fsPath).catch((): boolean => false)) {
    void vscode.window.showErrorMessage("That file is a binary, and it is not overwritten. Choose another name.");
    return;
  }
  await vscode.workspace.fs.writeFile(chosen, Buffer.from(document.getText()));
  await vscode.window.showTextDocument(chosen);
}

/** A path here is a binary's with the suffix added, and the query is the number of a code object in it. */
class Sources implements vscode.FileSystemProvider {
  private readonly changes = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile: vscode.Event<vscode.FileChangeEvent[]> = this.changes.event;

  constructor(private readonly disassemble: Disassembler) {}

  stat(uri: vscode.Uri): Thenable<vscode.FileStat> {
    return vscode.workspace.fs.stat(binaryOf(uri));
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return Buffer.from(await this.disassemble(binaryOf(uri), `--object=${uri.query}`));
  }

  /** The source follows a binary that is built again. */
  watch(uri: vscode.Uri): vscode.Disposable {
    const binary = binaryOf(uri).fsPath;
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(dirname(binary), "*"));
    const report = (changed: vscode.Uri): void => {
      this.changes.fire(changed.fsPath === binary ? [{ type: vscode.FileChangeType.Changed, uri }] : []);
    };
    return vscode.Disposable.from(watcher, watcher.onDidChange(report), watcher.onDidCreate(report));
  }

  readDirectory(): [string, vscode.FileType][] {
    return [];
  }

  readonly createDirectory = refuse;
  readonly writeFile = refuse;
  readonly delete = refuse;
  readonly rename = refuse;
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
