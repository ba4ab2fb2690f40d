import * as vscode from "vscode";
import { hasSharedExtension, isAmdgpu, mayHaveInlineAsm } from "./detect.js";
import type { FileTarget } from "./protocol.js";
import { configuration } from "./settings.js";

export const LANGUAGE = "amdgcn";
/** Of the source that a code object is shown as. */
export const OBJECT_SCHEME = "amdgcn-object";

/** Code in these may have asm statements. A header that it shares with a `.S` file keeps its language. */
const C_LANGUAGES = ["c", "cpp", "cuda-cpp", "hip", "opencl"];

/** The key under which a workspace remembers the includes that were given our language, each with the file that includes it. */
const ADOPTED = "adoptedIncludes";

type Filter = { language: string; scheme: string } | { pattern: string; scheme: string };

export function assemblySelector(): Filter[] {
  const litTests = configuration().get<string[]>("litTests", []);
  return [
    { language: LANGUAGE, scheme: "file" },
    { language: LANGUAGE, scheme: "untitled" },
    { language: LANGUAGE, scheme: OBJECT_SCHEME },
    ...litTests.map((pattern) => ({ pattern, scheme: "file" })),
  ];
}

function cSelector(): Filter[] {
  const filters = [...C_LANGUAGES.map((language) => ({ language })), { pattern: "**/*.cl" }];
  return configuration().get<boolean>("inlineAsm", true) ? filters.map((filter) => ({ ...filter, scheme: "file" })) : [];
}

/** The documents that the server is told about. */
export function documentSelector(): Filter[] {
  return [...assemblySelector(), ...cSelector(), { pattern: "**/.amdgcn-ls.toml", scheme: "file" }];
}

/** Whether the server analyses it. */
export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match([...assemblySelector(), ...cSelector()], document) > 0;
}

export function isAssembly(document: vscode.TextDocument): boolean {
  return vscode.languages.match(assemblySelector(), document) > 0;
}

/** Whether the server is started for it. Most C and C++ has no use for it. */
export function needsServer(document: vscode.TextDocument): boolean {
  return isAssembly(document) || (isServed(document) && mayHaveInlineAsm(document.getText()));
}

export function hasTab(uri: vscode.Uri): boolean {
  const inputs = vscode.window.tabGroups.all.flatMap((group) => group.tabs.map((tab) => tab.input));
  const shown = inputs.flatMap((input) =>
    input instanceof vscode.TabInputText ? [input.uri] : input instanceof vscode.TabInputTextDiff ? [input.original, input.modified] : [],
  );
  return shown.some((other) => other.toString() === uri.toString());
}

/** Gives our language to files with AMDGPU code in them and to the files that these include, but the user has the last word. */
export class LanguageDetector implements vscode.Disposable {
  /** What each open file includes, by URI. */
  private readonly includes = new Map<string, string[]>();
  private readonly opened = new WeakSet<vscode.TextDocument>();
  /** Those whose language was changed, by the user or by us. */
  private readonly decided = new WeakSet<vscode.TextDocument>();
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument((document) => {
      // A change of language closes and reopens a document.
      (this.opened.has(document) ? this.decided : this.opened).add(document);
      if (this.decided.has(document) && document.languageId !== LANGUAGE) {
        this.remember(document, undefined);
      }
      this.detect(document);
    }),
    vscode.workspace.onDidSaveTextDocument((document) => {
      this.detect(document);
    }),
    vscode.workspace.onDidCloseTextDocument((document) => {
      this.includes.delete(document.uri.toString());
    }),
  );

  constructor(private readonly memory: vscode.Memento) {
    for (const document of vscode.workspace.textDocuments) {
      this.opened.add(document);
      this.detect(document);
    }
  }

  update({ uri, includes = [] }: FileTarget): void {
    const normalised = (text: string): string => vscode.Uri.parse(text).toString();
    this.includes.set(normalised(uri), includes.map(normalised));
    for (const document of vscode.workspace.textDocuments.filter((open) => this.isIncluded(open))) {
      this.detect(document);
    }
  }

  /** Whether an open file includes it. */
  isIncluded(document: vscode.TextDocument): boolean {
    const uri = document.uri.toString();
    return [...this.includes.values()].some((included) => included.includes(uri));
  }

  /** The open file in whose context the server checks this include. */
  includerOf(document: vscode.TextDocument): vscode.Uri | undefined {
    // For an include, the server lists the files of its includer, and so lists the include itself.
    const found = [...this.includes].find(([uri, included]) => included.includes(document.uri.toString()) && !included.includes(uri));
    return found && vscode.Uri.parse(found[0]);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private detect(document: vscode.TextDocument): void {
    if (document.languageId === LANGUAGE || this.decided.has(document)) {
      return;
    }
    // After a reload, VS Code has forgotten the language, and opens the includer only when its tab is shown.
    const remembered = hasTab(document.uri) ? this.adopted()[document.uri.toString()] : undefined;
    const includer = this.includerOf(document) ?? (remembered === undefined ? undefined : vscode.Uri.parse(remembered));
    const isOurInclude = includer !== undefined && !C_LANGUAGES.includes(document.languageId) && !isAssociated(document);
    if (isOurInclude) {
      this.remember(document, includer);
      if (hasTab(includer)) {
        vscode.workspace.openTextDocument(includer).then(undefined, () => undefined);
      }
    }
    if (isOurInclude || hasOurCode(document)) {
      this.decided.add(document);
      void vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
    }
  }

  private adopted(): Record<string, string | undefined> {
    return this.memory.get(ADOPTED, {});
  }

  private remember(include: vscode.TextDocument, includer: vscode.Uri | undefined): void {
    const withTabs = Object.entries(this.adopted()).filter(([uri]) => hasTab(vscode.Uri.parse(uri)));
    void this.memory.update(ADOPTED, { ...Object.fromEntries(withTabs), [include.uri.toString()]: includer?.toString() });
  }
}

function hasOurCode(document: vscode.TextDocument): boolean {
  return hasSharedExtension(document.uri.path) && configuration().get<boolean>("detectByContent", true) && isAmdgpu(document.getText());
}

/** Whether the user's `files.associations` name a language for it. */
function isAssociated(document: vscode.TextDocument): boolean {
  const globs = Object.keys(vscode.workspace.getConfiguration("files").get<object>("associations", {}));
  return globs.some((glob) => vscode.languages.match({ pattern: glob.includes("/") ? glob : `**/${glob}` }, document) > 0);
}
