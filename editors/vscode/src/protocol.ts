// The methods that amdgcn-ls adds to the Language Server Protocol.

import type * as vscode from "vscode";
import {
  type Location,
  NotificationType,
  type Position,
  RequestType,
  RequestType0,
  type StaticFeature,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
  type TextEdit,
} from "vscode-languageclient/node";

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

export interface BankPicture {
  caption: string;
  bankCount: number;
  /** Sorted by group. A lane that is off has no address. */
  lanes: { lane: number; group: number; address: number | null; banks: number[]; collidingBanks: number[] }[];
}

export interface LayoutPicture {
  matrix: string;
  operand: string;
  caption: string;
  rows: number;
  columns: number;
  registers: string[];
  /** `register` is an index into `registers`. */
  elements: { row: number; column: number; lane: number; register: number; bit: number }[];
}

export interface LivePicture {
  name: string;
  caption: string;
  bars: { line: number; vgprs: number; agprs: number }[];
  /** An index into `bars`. */
  cursor: number | null;
}

export type Activity = "issue" | "matrix_products" | "valu_waits" | "lds_waits" | "memory_waits" | "barrier_waits";

export interface TimelinePicture {
  heading: string;
  caption: string;
  /** The width of the chart. */
  cycles: number;
  /** A span whose code stands in another file has no line. */
  waves: { name: string; spans: { start: number; end: number; activity: Activity; line: number | null }[] }[];
}

export interface LineShares {
  /** Each line's share of the traced time, from 0 to 1. */
  lines: { line: number; share: number }[];
  /** Why the trace gives no lines. A lens shows it too. */
  error: string | null;
}

export interface Pictures {
  source: string;
  note: string | null;
  banks: BankPicture | null;
  layouts: LayoutPicture[];
  timeline: TimelinePicture | null;
  live: LivePicture | null;
}

export interface LaunchParams {
  textDocument: TextDocumentIdentifier;
  kernel?: string;
  position?: Position;
}

export interface LaunchResult {
  kernels: string[];
  /** The one that was named, else the one at the position, else the only one. */
  kernel: string | null;
  /** It inserts the launch comments that the kernel lacks. */
  edit: TextEdit | null;
  /** What `edit` states, as flags of `amdgcn-ls run`. */
  args: string[];
}

export interface RunParams {
  textDocument: TextDocumentIdentifier;
  kernel: string;
  args: string[];
  workDoneToken: string;
}

export interface RunResult {
  /** Plain text: a sentence, and then a view of each buffer that was written. */
  summary: string;
  findings: Location[];
}

export function placeOf({ document, selection }: vscode.TextEditor): TextDocumentPositionParams {
  return { textDocument: { uri: document.uri.toString() }, position: { line: selection.active.line, character: selection.active.character } };
}

export const picturesRequest = new RequestType<TextDocumentPositionParams, Pictures | null, void>("amdgcn/pictures");

export const heatRequest = new RequestType<{ textDocument: TextDocumentIdentifier }, LineShares | null, void>("amdgcn/heat");

export const launchRequest = new RequestType<LaunchParams, LaunchResult, void>("amdgcn/launch");

export const runRequest = new RequestType<RunParams, RunResult, void>("amdgcn/run");

export const fileTargetNotification = new NotificationType<FileTarget>("amdgcn/target");

export const knownTargetsRequest = new RequestType0<KnownTarget[], void>("amdgcn/targets");

/** Asks the server for `amdgcn/target` notifications, and names the commands that it may refer to. */
export const extensionsFeature: StaticFeature = {
  fillClientCapabilities(capabilities) {
    const amdgcnCommands = ["editor.action.triggerSuggest", "amdgcn.showPictures", "amdgcn.goToLine", "amdgcn.run", "amdgcn.debug"];
    capabilities.experimental = { amdgcnTarget: true, amdgcnCommands };
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};
