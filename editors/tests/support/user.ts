import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { PATIENCE_MS } from "./wait.js";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

export function readRepositoryFile(path: string): string {
  return readFileSync(join(ROOT, path), "utf8");
}

export const DETECTION = JSON.parse(readRepositoryFile("editors/tests/detection.json")) as Record<"amdgpu" | "other", string[]>;

/** The path of something that `cargo xtask editors` has built. */
export function built(variable: "AMDGCN_LS" | "AMDGCN_LS_VSIX"): string {
  const path = process.env[variable];
  assert(path, `${variable} is not set: run these tests with "cargo xtask editors"`);
  return path;
}

/** The first code block in `language` under a heading of docs/editors.md. */
export function documented(heading: string, language: string): string {
  const section = new RegExp(`^#+ ${heading}$.*?^\`\`\`${language}\n(.*?)^\`\`\``, "ms");
  const block = section.exec(readRepositoryFile("docs/editors.md"))?.[1];
  assert(block, `docs/editors.md has no ${language} block under "${heading}"`);
  return block;
}

/** Someone with an empty home folder and a copy of tests/project. */
export class NewUser {
  readonly home = mkdtempSync(join(tmpdir(), "amdgcn-"));
  readonly project = join(this.home, "my kernels é");
  readonly env = { HOME: this.home, LANG: "C.UTF-8", PATH: process.env.PATH ?? "" };

  constructor() {
    cpSync(join(ROOT, "editors/tests/project"), this.project, { recursive: true });
  }

  installServer(): void {
    this.env.PATH = dirname(built("AMDGCN_LS")) + delimiter + this.env.PATH;
  }

  write(folder: string, name: string, text: string): void {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }

  /** Copies a file or folder of examples/ into the project. */
  copyExample(name: string): void {
    cpSync(join(ROOT, "examples", name), join(this.project, name), { recursive: true });
  }

  /** Copies a compiled file of tests/objects into the project. */
  copyObject(name: string): void {
    cpSync(join(ROOT, "tests/objects", name), join(this.project, name));
  }

  read(name: string): string {
    return readFileSync(join(this.project, name), "utf8");
  }

  /** Counted from 1. */
  lineOf(name: string, text: string): number {
    const line = this.read(name).split("\n").findIndex((it) => it.includes(text)) + 1;
    assert(line > 0, `${name} has no "${text}"`);
    return line;
  }

  run(program: string, args: string[], cwd = this.project): string {
    return execFileSync(program, args, { cwd, env: this.env, encoding: "utf8", stdio: "pipe", timeout: PATIENCE_MS });
  }

  /** Runs the shell commands under a heading of docs/editors.md. */
  follow(heading: string): string {
    return this.run("sh", ["-ec", documented(heading, "sh")], ROOT);
  }

  remove(): void {
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }
}
