import { isAbsolute, join } from "node:path";
import which from "which";

const NAME = "amdgcn-ls";

const HOW_TO_INSTALL = 'Run "pip install ." or "cargo install --locked --path server" in a checkout of amdgcn-ls';

/** The configured binary, else the bundled one, else the one on `PATH`. Throws a message for the user. */
export async function findServer(configured: string, extensionFolder: string): Promise<string> {
  if (configured !== "") {
    // A relative path would let whichever folder is open supply the program.
    const found = isAbsolute(configured) && (await which(configured, { nothrow: true }));
    if (!found) {
      throw new Error(
        `amdgcn.server.path is not the absolute path of a program. Correct or clear it. To install ${NAME}: ${HOW_TO_INSTALL}.`,
      );
    }
    return found;
  }
  const found =
    (await which(join(extensionFolder, "server", NAME), { nothrow: true })) ?? (await which(NAME, { nothrow: true }));
  if (found === null) {
    throw new Error(`${NAME} is not on PATH. ${HOW_TO_INSTALL}, or set amdgcn.server.path.`);
  }
  return found;
}
