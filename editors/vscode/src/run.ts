// Runs a kernel in the server's emulator. The server publishes what the run finds as diagnostics.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { LSPErrorCodes, type LanguageClient, ResponseError, WorkDoneProgress } from "vscode-languageclient/node";
import { isAssembly } from "./language.js";
import { showError, withoutLinks } from "./messages.js";
import { type RunResult, launchRequest, runRequest } from "./protocol.js";
import type { Server } from "./server.js";

/** A kernel, and the flags of `amdgcn-ls run` that it needs besides its launch comments. */
export interface Launch {
  kernel: string;
  args: string[];
}

/**
 * Settles which kernel is meant, and writes the launch comments that it lacks. It gives `undefined` if the user
 * dismisses the list of kernels.
 */
export async function prepareLaunch(server: Server, document: vscode.TextDocument, name?: string): Promise<Launch | undefined> {
  const client = await server.required();
  const position = vscode.window.visibleTextEditors.find((editor) => editor.document === document)?.selection.active;
  const { kernels, kernel, edit, args } = await client.sendRequest(launchRequest, {
    textDocument: { uri: document.uri.toString() },
    kernel: name,
    position: position && client.code2ProtocolConverter.asPosition(position),
  });
  if (kernels.length === 0 || (kernel === null && name !== undefined)) {
    throw new Error(name === undefined ? "This file has no kernel with a descriptor, so there is nothing to run." : `This file has no kernel ${name}.`);
  }
  if (kernel === null) {
    const picked = await vscode.window.showQuickPick(kernels, { placeHolder: "Which kernel?" });
    return picked === undefined ? undefined : prepareLaunch(server, document, picked);
  }
  if (edit !== null && vscode.workspace.fs.isWritableFileSystem(document.uri.scheme) !== false) {
    const comments = new vscode.WorkspaceEdit();
    comments.set(document.uri, [client.protocol2CodeConverter.asTextEdit(edit)]);
    if (await vscode.workspace.applyEdit(comments)) {
      return { kernel, args: [] };
    }
  }
  return { kernel, args };
}

/** The document that a lens names, or else the active one. */
export async function documentToRun(uri?: string): Promise<vscode.TextDocument> {
  const document = uri === undefined ? vscode.window.activeTextEditor?.document : await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
  if (document === undefined || !isAssembly(document)) {
    throw new Error("Open an AMDGPU assembly file to run its kernel.");
  }
  return document;
}

export function runCommand(server: Server): vscode.Disposable {
  const output = vscode.window.createOutputChannel("AMDGPU Run");

  const run = async (uri?: string, kernel?: string): Promise<void> => {
    const document = await documentToRun(uri);
    const launch = await prepareLaunch(server, document, kernel);
    const client = await server.required();
    const result = launch && (await runWithProgress(client, document, launch));
    if (result === undefined) {
      return;
    }
    output.replace(`${result.summary.trimEnd()}\n`);
    output.show(true);
    if (result.findings[0] !== undefined) {
      const { uri: file, range } = client.protocol2CodeConverter.asLocation(result.findings[0]);
      await vscode.window.showTextDocument(file, { selection: new vscode.Range(range.start, range.start) });
    }
  };

  return vscode.Disposable.from(
    output,
    vscode.commands.registerCommand("amdgcn.run", (uri?: string, kernel?: string) => run(uri, kernel).catch(showError)),
  );
}

/** It gives `undefined` for a run that the user cancels. */
function runWithProgress(client: LanguageClient, document: vscode.TextDocument, launch: Launch): Thenable<RunResult | undefined> {
  const options = { location: vscode.ProgressLocation.Notification, title: withoutLinks(`Running ${launch.kernel}`), cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    const workDoneToken = randomUUID();
    let shown = 0;
    const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, (step) => {
      if (step.kind === "report") {
        const percentage = step.percentage ?? shown;
        progress.report({ message: withoutLinks(step.message ?? ""), increment: percentage - shown });
        shown = percentage;
      }
    });
    try {
      return await client.sendRequest(runRequest, { textDocument: { uri: document.uri.toString() }, ...launch, workDoneToken }, token);
    } catch (error) {
      if (token.isCancellationRequested) {
        return undefined;
      }
      const wasEdited = error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified;
      throw wasEdited ? new Error("The run was stopped, because the code changed.") : error;
    } finally {
      listener.dispose();
    }
  });
}
