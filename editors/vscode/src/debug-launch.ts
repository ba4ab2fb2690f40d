// Starts `amdgcn-ls debug` for a kernel, with or without a launch.json.

import { dirname } from "node:path";
import * as vscode from "vscode";
import { findServer } from "./binary.js";
import { isAssembly } from "./language.js";
import { showError } from "./messages.js";
import { documentToRun, prepareLaunch } from "./run.js";
import type { Server } from "./server.js";
import { SECTION, configuration } from "./settings.js";

export const DEBUG_TYPE = "amdgcn";

const DEFAULT_CONFIGURATION = { type: DEBUG_TYPE, request: "launch", name: "Debug Kernel" };

interface Configuration extends vscode.DebugConfiguration {
  program?: string;
  kernel?: string;
  args?: string[];
  cwd?: string;
}

export function debugLaunch(server: Server, extensionFolder: string): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.commands.registerCommand("amdgcn.debug", (uri?: string, kernel?: string) => start(uri, kernel).catch(showError)),
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, {
      // Without a launch.json, F5 gives a configuration that has no type.
      resolveDebugConfiguration: (_folder, given) => ({ ...DEFAULT_CONFIGURATION, ...given }),
      resolveDebugConfigurationWithSubstitutedVariables: (folder, given) =>
        complete(server, given, folder).catch((error: unknown) => {
          showError(error);
          return undefined;
        }),
    }),
    vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, {
      createDebugAdapterDescriptor: async () =>
        new vscode.DebugAdapterExecutable(await findServer(configuration().get("server.path", ""), extensionFolder), ["debug"]),
    }),
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: ({ workspaceFolder }) => ({
        // Restart reuses the resolved configuration, so text that was stored in it would be out of date by then.
        onWillReceiveMessage({ command, arguments: launch }: { command?: string; arguments?: object }) {
          if (command === "launch" && launch !== undefined) {
            const settings: unknown = vscode.workspace.getConfiguration(undefined, workspaceFolder).get(SECTION);
            Object.assign(launch, { sources: unsavedSources(), settings });
          }
        },
      }),
    }),
  );
}

async function start(uri?: string, kernel?: string): Promise<void> {
  const document = await documentToRun(uri);
  const folder = vscode.workspace.getWorkspaceFolder(document.uri);
  await vscode.debug.startDebugging(folder, { ...DEFAULT_CONFIGURATION, program: nameOf(document), kernel });
}

/** A configuration that has `args` of its own gets no launch comments. */
async function complete(server: Server, given: Configuration, folder?: vscode.WorkspaceFolder): Promise<Configuration | undefined> {
  const document =
    given.program === undefined
      ? await documentToRun()
      : vscode.workspace.textDocuments.find((open) => isAssembly(open) && nameOf(open) === given.program);
  let { kernel, args } = given;
  if (document !== undefined && args === undefined) {
    const savedVersion = document.isDirty || document.uri.scheme !== "file" ? undefined : document.version;
    const launch = await prepareLaunch(server, document, kernel);
    if (launch === undefined) {
      return undefined;
    }
    ({ kernel, args } = launch);
    const gotComments = savedVersion !== undefined && document.version !== savedVersion;
    // VS Code saved the file for this session a moment ago, and it greys out the breakpoints of an unsaved file.
    if (gotComments && vscode.workspace.getConfiguration("debug", document).get("saveBeforeStart") !== "none") {
      await document.save();
    }
  }
  return {
    ...given,
    program: document ? nameOf(document) : given.program,
    args: [...(kernel === undefined ? [] : [`--kernel=${kernel}`]), ...(args ?? [])],
    cwd: given.cwd ?? folder?.uri.fsPath ?? (document?.uri.scheme === "file" ? dirname(document.fileName) : undefined),
  };
}

/** The name that VS Code gives a document in the Debug Adapter Protocol. */
function nameOf({ uri }: vscode.TextDocument): string {
  return uri.scheme === "file" ? uri.fsPath : uri.toString();
}

function unsavedSources(): Record<string, string> {
  const unsaved = vscode.workspace.textDocuments.filter((open) => (open.uri.scheme === "file" ? open.isDirty : isAssembly(open)));
  return Object.fromEntries(unsaved.map((document) => [nameOf(document), document.getText()]));
}
