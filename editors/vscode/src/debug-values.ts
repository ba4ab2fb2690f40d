// What a stopped kernel's registers hold: inline, in hovers and in the panel, and the commands on them.

import * as vscode from "vscode";
import { DEBUG_TYPE } from "./debug-launch.js";
import { LANGUAGE } from "./language.js";
import type { Lanes } from "./lanes.js";
import { showError } from "./messages.js";

/** A name, with its brackets if it has any: `v4`, `v[acc+3]`, `v[4:7]`, `out[5]`. */
const EXPRESSION = /[A-Za-z_.$][\w.$]*(\[[^\]]*\])*/;

const FORMATS = {
  auto: "The type of the instruction that last wrote it",
  hex: "Hexadecimal",
  u32: "Unsigned integers",
  i32: "Signed integers",
  f32: "32-bit floats",
  f16x2: "Pairs of 16-bit floats",
  bf16x2: "Pairs of bfloat16",
  fp8x4: "Four 8-bit floats",
};

/** What VS Code passes to a command in the context menu of a variable. */
interface MenuTarget {
  variable?: { name: string; evaluateName?: string };
}

interface Wave {
  session: vscode.DebugSession;
  threadId: number;
}

interface Message {
  type: string;
  event?: string;
  command?: string;
}

export class DebugValues implements vscode.Disposable {
  private watched: string[] = [];
  private readonly changes = new vscode.EventEmitter<void>();
  /** Fires when the result of `lanes` may have changed. */
  readonly onDidChange = this.changes.event;
  private readonly subscriptions = vscode.Disposable.from(
    this.changes,
    vscode.debug.onDidChangeActiveStackItem(() => {
      this.changes.fire();
    }),
    vscode.debug.onDidTerminateDebugSession(() => {
      this.changes.fire();
    }),
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: () => ({
        onDidSendMessage: ({ event, command }: Message) => {
          if (event === "stopped" || event === "invalidated" || command === "setVariable") {
            this.changes.fire();
          }
        },
      }),
    }),
    vscode.languages.registerEvaluatableExpressionProvider(LANGUAGE, {
      provideEvaluatableExpression(document, position) {
        const range = document.getWordRangeAtPosition(position, EXPRESSION);
        return range && new vscode.EvaluatableExpression(range);
      },
    }),
    vscode.languages.registerInlineValuesProvider(LANGUAGE, {
      provideInlineValues: (_document, _visible, context) => operandValues(context),
      onDidChangeInlineValues: this.onDidChange,
    }),
    vscode.commands.registerCommand("amdgcn.goToWrite", (target?: MenuTarget) => goToWrite(target).catch(showError)),
    vscode.commands.registerCommand("amdgcn.setFormat", (target?: MenuTarget) => setFormat(target).catch(showError)),
    vscode.commands.registerCommand("amdgcn.watchLanes", (target?: MenuTarget) => this.watch(target)),
  );

  /** The selected wave's table, or `null` unless a kernel is stopped. */
  async lanes(): Promise<Lanes | null> {
    const wave = selectedWave();
    try {
      return wave ? ((await wave.session.customRequest("amdgcn/lanes", { threadId: wave.threadId, watched: this.watched })) as Lanes) : null;
    } catch {
      // The session has ended or gone on since the wave was selected.
      return null;
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** A variable's menu adds that register. Anywhere else, the user edits the whole list. */
  private async watch(target?: MenuTarget): Promise<void> {
    const added = expressionOf(target);
    const value = this.watched.join(", ");
    const prompt = "The vector registers that the panel shows besides the operands, with commas between them";
    const list = added === undefined ? await vscode.window.showInputBox({ value, prompt, placeHolder: "v4, v[acc:acc+3]" }) : `${value},${added}`;
    if (list !== undefined) {
      this.watched = [...new Set(list.split(",").map((name) => name.trim()))].filter((name) => name !== "");
      await vscode.commands.executeCommand("amdgcn.showPictures");
      this.changes.fire();
    }
  }
}

function selectedWave(): Wave | undefined {
  const item = vscode.debug.activeStackItem;
  return item?.session.type === DEBUG_TYPE ? item : undefined;
}

function requireWave(): Wave {
  const wave = selectedWave();
  if (wave === undefined) {
    throw new Error("No kernel is stopped in the debugger. Press F5 in a kernel first.");
  }
  return wave;
}

function expressionOf(target?: MenuTarget): string | undefined {
  return target?.variable?.evaluateName ?? target?.variable?.name;
}

/** The variable whose menu was used. Otherwise it asks, and suggests the name at the cursor. */
async function askForExpression(target: MenuTarget | undefined, prompt: string): Promise<string | undefined> {
  const editor = vscode.window.activeTextEditor;
  const range = editor?.document.getWordRangeAtPosition(editor.selection.active, EXPRESSION);
  return expressionOf(target) ?? (await vscode.window.showInputBox({ prompt, value: range && editor?.document.getText(range) }));
}

async function goToWrite(target?: MenuTarget): Promise<void> {
  const { session, threadId } = requireWave();
  const expression = await askForExpression(target, "Go back to what last wrote a register, a lane or an element, such as v4, v4[17] or out[5]");
  if (expression) {
    await session.customRequest("amdgcn/goToWrite", { threadId, expression });
  }
}

async function setFormat(target?: MenuTarget): Promise<void> {
  const { session } = requireWave();
  const expression = await askForExpression(target, "The register to show in another format");
  const choices = Object.entries(FORMATS).map(([label, description]) => ({ label, description }));
  const format = expression && (await vscode.window.showQuickPick(choices, { placeHolder: `Show ${expression} as` }));
  if (format) {
    await session.customRequest("amdgcn/setFormat", { expression, format: format.label });
  }
}

/** The adapter's first scope holds the operands of the line that is about to run. */
async function operandValues({ frameId, stoppedLocation }: vscode.InlineValueContext): Promise<vscode.InlineValue[]> {
  const session = selectedWave()?.session;
  if (session === undefined) {
    return [];
  }
  const { scopes } = (await session.customRequest("scopes", { frameId })) as { scopes: { name: string; variablesReference: number }[] };
  const variablesReference = scopes.find(({ name }) => name === "Operands")?.variablesReference;
  if (variablesReference === undefined) {
    return [];
  }
  const { variables } = (await session.customRequest("variables", { variablesReference })) as { variables: { name: string; value: string }[] };
  return variables.map(({ name, value }) => new vscode.InlineValueText(stoppedLocation, `${name} = ${value}`));
}
