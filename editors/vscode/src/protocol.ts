import { NotificationType, RequestType0, type StaticFeature } from "vscode-languageclient/node";

export interface FileTarget {
  uri: string;
  target: string | null;
  source: string;
  reason: string;
  /** The URIs of all that the file includes. An older server leaves it out. */
  includes?: string[];
}

export interface KnownTarget {
  name: string;
  aliases: string[];
  family: string;
  /** Those that its target id may name. An older server leaves it out. */
  features?: string[];
}

export const fileTargetNotification = new NotificationType<FileTarget>("amdgcn/target");

export const knownTargetsRequest = new RequestType0<KnownTarget[], void>("amdgcn/targets");

/** Asks the server for `amdgcn/target` notifications, and names the commands that it may refer to. */
export const extensionsFeature: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { amdgcnTarget: true, amdgcnCommands: ["editor.action.triggerSuggest"] };
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};
