import { NotificationType, RequestType0, type StaticFeature } from "vscode-languageclient/node";

export interface FileTarget {
  uri: string;
  target: string | null;
  source: string;
  reason: string;
}

export interface KnownTarget {
  name: string;
  aliases: string[];
  family: string;
}

export const fileTargetNotification = new NotificationType<FileTarget>("amdgcn/target");

export const knownTargetsRequest = new RequestType0<KnownTarget[], void>("amdgcn/targets");

/** Asks the server for `amdgcn/target` notifications. */
export const fileTargetFeature: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { amdgcnTarget: true };
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};
