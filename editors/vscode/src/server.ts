import * as vscode from "vscode";
import { DidChangeConfigurationNotification, type LanguageClient, type Middleware, type RequestParam, type RequestType } from "vscode-languageclient/node";
import { findServer } from "./binary.js";
import { Client } from "./client.js";
import { documentSelector } from "./language.js";
import { messageOf } from "./messages.js";
import { type FileTarget, type KnownTarget, extensionsFeature, fileTargetNotification, knownTargetsRequest } from "./protocol.js";
import { SECTION, configuration, serverSettings } from "./settings.js";

/** The server process. It starts when first needed, so that windows without AMDGPU code pay nothing. */
export class Server {
  private client: LanguageClient | undefined;
  /** The latest start or stop. Each waits for the one before it. */
  private transition: Promise<void> | undefined;

  constructor(
    private readonly extensionFolder: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly middleware: Middleware,
    private readonly onFileTarget: (target: FileTarget) => void,
  ) {}

  get wasNeeded(): boolean {
    return this.transition !== undefined;
  }

  restart(): Promise<void> {
    this.transition = this.stop().then(() => this.launch());
    return this.transition;
  }

  async stop(): Promise<void> {
    await this.transition;
    const client = this.client;
    this.client = undefined;
    // The client rejects for a server that has crashed or hangs, and ends the process all the same.
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(String(error));
    });
  }

  /** The server then asks for those of each folder. */
  async announceNewSettings(): Promise<void> {
    const client = await this.running();
    await client?.sendNotification(DidChangeConfigurationNotification.type, { settings: null });
  }

  async knownTargets(): Promise<KnownTarget[]> {
    return (await this.required()).sendRequest(knownTargetsRequest);
  }

  /** For what is shown unasked. It gives `null` if the server is not running, or if the request fails or is cancelled. */
  async request<P, R>(type: RequestType<P, R, void>, params: RequestParam<P>, token: vscode.CancellationToken): Promise<R | null> {
    try {
      return (await (await this.running())?.sendRequest(type, params, token)) ?? null;
    } catch (error) {
      if (!token.isCancellationRequested) {
        this.log.warn(String(error));
      }
      return null;
    }
  }

  /** For what the user asks for. It starts the server if nothing has yet, and throws a message for the user. */
  async required(): Promise<LanguageClient> {
    await (this.transition ?? this.restart());
    const client = await this.running();
    if (client === undefined) {
      throw new Error('amdgcn-ls is not running. "AMDGCN: Show Log" says why.');
    }
    return client;
  }

  private async running(): Promise<LanguageClient | undefined> {
    await this.transition;
    return this.client?.isRunning() ? this.client : undefined;
  }

  private async launch(): Promise<void> {
    try {
      const command = await findServer(configuration().get("server.path", ""), this.extensionFolder);
      this.log.info(`Starting ${command}`);
      this.client = this.createClient(command);
      await this.client.start();
    } catch (error) {
      void this.report(messageOf(error));
    }
  }

  private createClient(command: string): LanguageClient {
    const client = new Client(
      SECTION,
      "amdgcn-ls",
      { command },
      {
        documentSelector: documentSelector(),
        middleware: this.middleware,
        outputChannel: this.log,
        initializationOptions: serverSettings,
      },
    );
    client.registerFeature(extensionsFeature);
    client.onNotification(fileTargetNotification, this.onFileTarget);
    return client;
  }

  private async report(message: string): Promise<void> {
    this.log.error(message);
    if (await vscode.window.showErrorMessage(message, "Open Settings")) {
      await vscode.commands.executeCommand("workbench.action.openSettings", "amdgcn.server.path");
    }
  }
}
