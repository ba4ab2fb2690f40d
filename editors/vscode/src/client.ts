import type * as vscode from "vscode";
import { type DynamicFeature, LSPErrorCodes, LanguageClient, type MessageSignature, ResponseError, type StaticFeature } from "vscode-languageclient/node";
import { assemblySelector } from "./language.js";
import { showError } from "./messages.js";

/** VS Code merges what several servers answer to these. Of formatters or semantic colours, it takes only one. */
const SHARED_WITH_CPP = /^(?!textDocument\/)|\/(did[A-Z]\w+|hover|completion|signatureHelp|definition|codeAction)$/;

/** A client that leaves C and C++ files to their own server, apart from what asm statements need. */
export class Client extends LanguageClient {
  override registerFeature(feature: StaticFeature | DynamicFeature<unknown>): void {
    if ("registrationType" in feature && !SHARED_WITH_CPP.test(feature.registrationType.method)) {
      const initialize = feature.initialize.bind(feature);
      feature.initialize = (capabilities): void => {
        initialize(capabilities, assemblySelector());
      };
    }
    super.registerFeature(feature);
  }

  /** A refusal is worded for the user. The library would show it as a fault of the protocol, with the method and a code. */
  override handleFailedRequest<T>(
    type: MessageSignature,
    token: vscode.CancellationToken | undefined,
    error: unknown,
    defaultValue: T,
    showNotification = true,
    throwOnCancel = false,
  ): T {
    if (showNotification && error instanceof ResponseError && error.code === LSPErrorCodes.RequestFailed) {
      showError(error);
      return defaultValue;
    }
    return super.handleFailedRequest(type, token, error, defaultValue, showNotification, throwOnCancel);
  }
}
