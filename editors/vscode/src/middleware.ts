import { basename } from "node:path";
import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { type LanguageDetector, isServed } from "./language.js";

/**
 * Refuses edits that were computed without some unsaved text. The server reads a file in another language from the
 * disk, and VS Code would apply the edit to the buffer.
 */
export function guardUnseenBuffers(detector: LanguageDetector): Middleware {
  const objection = (bearsOnEdit: (document: vscode.TextDocument) => boolean): string | undefined => {
    const unseen = vscode.workspace.textDocuments.find((open) => open.isDirty && !isServed(open) && bearsOnEdit(open));
    return unseen && `${basename(unseen.fileName)} has unsaved changes that amdgcn-ls cannot see. Save it first.`;
  };

  return {
    async provideRenameEdits(document, position, newName, token, next) {
      const edit = await next(document, position, newName, token);
      // An include that the edit leaves alone may have gained a use of the name.
      const reason = edit && objection((open) => edit.has(open.uri) || detector.isIncluded(open));
      if (reason) {
        throw new Error(reason);
      }
      return edit;
    },

    async provideCodeActions(document, range, context, token, next) {
      const actions = await next(document, range, context, token);
      for (const action of actions ?? []) {
        if (action instanceof vscode.CodeAction) {
          const reason = objection((open) => action.edit?.has(open.uri) ?? false);
          action.disabled = reason === undefined ? action.disabled : { reason };
        }
      }
      return actions;
    },
  };
}
