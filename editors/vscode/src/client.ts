import { type DynamicFeature, LanguageClient, type StaticFeature } from "vscode-languageclient/node";
import { assemblySelector } from "./language.js";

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
}
