import { basename } from "node:path";
import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { hasSharedExtension } from "./detect.js";
import { type LanguageDetector, isServed } from "./language.js";
import { showError } from "./messages.js";

const INCLUDE_LINE = /[.#][ \t]*include\b.*/gi;

/**
 * Refuses edits that were computed without some unsaved text. The server reads a file in another language from the
 * disk, so it has checked the edit against the saved text, and VS Code would apply it to the buffer.
 */
export function guardUnseenBuffers(detector: LanguageDetector): Middleware {
  const objection = (edit: vscode.WorkspaceEdit | null | undefined): string | undefined => {
    // An include that the edit leaves alone may have gained a use of a name that the edit changes.
    const bearsOnEdit = (open: vscode.TextDocument): boolean => !!edit && (edit.has(open.uri) || detector.isIncluded(open) || mayInclude(open, edit));
    const unseen = vscode.workspace.textDocuments.find((open) => open.isDirty && !isServed(open) && bearsOnEdit(open));
    return unseen && `${basename(unseen.fileName)} has unsaved changes that amdgcn-ls cannot see. Save it first.`;
  };

  return {
    async provideRenameEdits(document, position, newName, token, next) {
      const edit = await next(document, position, newName, token);
      const reason = objection(edit);
      if (reason !== undefined) {
        throw new Error(reason);
      }
      return edit;
    },

    async provideCodeActions(document, range, context, token, next) {
      const actions = await next(document, range, context, token);
      for (const action of actions ?? []) {
        if (action instanceof vscode.CodeAction) {
          const reason = objection(action.edit);
          action.disabled = reason === undefined ? action.disabled : { reason };
        }
      }
      return actions;
    },

    // Most actions get their edit only once they are chosen.
    async resolveCodeAction(action, token, next) {
      const resolved = await next(action, token);
      const reason = objection(resolved?.edit);
      if (reason !== undefined) {
        showError(reason);
        return action;
      }
      return resolved;
    },
  };
}

/** Whether it includes an edited file, or is assembly that includes anything and so may reach one through a header. */
function mayInclude(document: vscode.TextDocument, edit: vscode.WorkspaceEdit): boolean {
  const names = edit.entries().map(([uri]) => basename(uri.path));
  const lines = document.getText().match(INCLUDE_LINE) ?? [];
  return lines.some((line) => hasSharedExtension(document.uri.path) || names.some((name) => line.includes(name)));
}
