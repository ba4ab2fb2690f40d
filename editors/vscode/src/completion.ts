// In assembly, Tab lines up columns as often as it completes a word. VS Code gives the key to the first suggestion
// whenever the list is open, so a list that has nothing to complete starts with an item that types the Tab.

import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { LANGUAGE } from "./language.js";

const TYPE_TAB: vscode.Command = { title: "Tab", command: "tab" };

export const keepTabForAlignment: Middleware = {
  async provideCompletionItem(document, position, context, token, next) {
    const list = await next(document, position, context, token);
    const word = document.getWordRangeAtPosition(position);
    if (document.languageId !== LANGUAGE || !(list instanceof vscode.CompletionList) || !word?.end.isEqual(position)) {
      return list;
    }
    const typed = document.getText(word);
    const whole = list.items.find((item) => labelOf(item) === typed && insertionOf(item) === typed);
    // After a modifier's colon, the word cannot be a new name, so `scope:sys` may stand for `scope:SCOPE_SYS`.
    const completes = (item: vscode.CompletionItem): boolean =>
      item.kind === vscode.CompletionItemKind.Enum || labelOf(item).toLowerCase().startsWith(typed.toLowerCase());
    if (whole === undefined && (list.items.length === 0 || list.items.some(completes))) {
      return list;
    }
    const unchanged = whole ?? new vscode.CompletionItem({ label: typed, description: "as typed" }, vscode.CompletionItemKind.Text);
    Object.assign(unchanged, { command: TYPE_TAB, preselect: true });
    list.items = [unchanged, ...list.items.filter((item) => item !== whole)];
    return list;
  },
};

function labelOf({ label }: vscode.CompletionItem): string {
  return typeof label === "string" ? label : label.label;
}

function insertionOf(item: vscode.CompletionItem): string {
  return item.insertText instanceof vscode.SnippetString ? item.insertText.value : (item.insertText ?? labelOf(item));
}
