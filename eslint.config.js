import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

const TESTS = ["**/*.test.ts", "**/*.test-d.ts", "test/**/*.ts"];

export default defineConfig(
  globalIgnores([
    "**/dist/",
    "packages/*/types/",
    "apps/*/types/",
    "**/native/build/",
    "reference/",
    ".*/",
  ]),
  js.configs.recommended,
  { files: ["**/*.{js,cjs}"], languageOptions: { globals: globals.node } },
  { files: TESTS, extends: [ts.configs.recommended] },
  {
    files: ["{packages,apps}/*/src/**/*.ts"],
    ignores: TESTS,
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      eqeqeq: "error",
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-non-null-assertion": "error",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreUsingDeclarations: true }],
    },
  },
);
