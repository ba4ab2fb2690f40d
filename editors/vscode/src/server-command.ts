import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { findServer } from "./binary.js";
import { configuration } from "./settings.js";

/** What a command of `amdgcn-ls` prints. Throws the command's own message. */
export async function outputOf(extensionFolder: string, args: string[]): Promise<string> {
  const server = await findServer(configuration().get("server.path", ""), extensionFolder);
  try {
    return (await promisify(execFile)(server, args, { maxBuffer: Infinity })).stdout;
  } catch (error) {
    const { stderr } = error as { stderr?: string };
    throw stderr ? new Error(stderr.replace(/^error: /, "").trim()) : error;
  }
}
