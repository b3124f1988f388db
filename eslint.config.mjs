import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const EDITOR = {
  regex: "^vscode(-language.*|-jsonrpc.*)?$",
  message: "format/ knows neither VS Code nor LSP.",
};
const OUTER_LAYERS = {
  regex: "(^|/)(client|server)/",
  message: "Imports run from client to server to format.",
};

/** Restricts what `files` may import. A later entry replaces an earlier one for the same file. */
function boundary(files, ...patterns) {
  return { files, rules: { "no-restricted-imports": ["error", { patterns }] } };
}

export default defineConfig(
  { ignores: ["dist/", ".vscode-test/", "demo-warehouse/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: "error" } },
  {
    files: ["test/**/*.ts"],
    extends: [typescript.configs.recommended],
    rules: { "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }] },
  },
  {
    files: ["{client,server,format}/**/*.{ts,tsx}"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      // It is among the slowest rules, and the source declares no enum.
      "@typescript-eslint/no-unsafe-enum-assignment": "off",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }],
      "@typescript-eslint/restrict-template-expressions": [
        "error",
        { allowNumber: true, allowBoolean: true },
      ],
    },
  },
  {
    files: ["format/codec/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "NewExpression[callee.name='Error']",
          message: "Only a DecodeError says that a file is damaged.",
        },
      ],
    },
  },
  boundary(["client/**"], {
    regex: "(^|/)(format/|server/(?!protocol$))",
    message: "The client imports only server/protocol.",
  }),
  boundary(["server/**"], { regex: "^vscode$|(^|/)client/", message: "The server runs without VS Code." }),
  boundary(["format/**"], EDITOR, OUTER_LAYERS),
  boundary(["format/iceberg/**"], EDITOR, OUTER_LAYERS, {
    regex: "(^|/)delta/",
    message: "The two formats never import each other.",
  }),
  boundary(["format/delta/**"], EDITOR, OUTER_LAYERS, {
    regex: "(^|/)iceberg/",
    message: "The two formats never import each other.",
  }),
);
