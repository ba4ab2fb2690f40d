import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const TREE_SITTER_DSL = ["alias", "choice", "field", "grammar", "optional", "prec", "repeat", "repeat1", "seq", "token"];

export default defineConfig(
  { ignores: ["vscode/out"] },
  js.configs.recommended,
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-floating-promises": [
        "error",
        { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: ["describe", "it", "test"] }] },
      ],
    },
  },
  {
    files: ["tree-sitter-amdgcn/grammar.js"],
    languageOptions: { globals: Object.fromEntries(TREE_SITTER_DSL.map((name) => [name, "readonly"])) },
  },
);
