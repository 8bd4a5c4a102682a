// The checked examples of the manual.
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import ts from "typescript";
import { scratchFolder } from "./scratch-folder.js";

const inside = (folder) => readdirSync(folder).map((name) => `${folder}/${name}`);

export const PAGES = [
  ...[".", ...inside("packages")].map((folder) => join(folder, "README.md")),
  ...inside("docs").filter((page) => page.endsWith(".md")),
];

/** A page's programs, which start with an import, and its modules, which start with their names. */
export function examplesOf(page) {
  const text = readFileSync(page, "utf8");
  return [...text.matchAll(/^```ts\n((?:import |\/\/ ([\w.-]+)\.ts\n).*?)^```/gms)].map(
    ({ 1: code, 2: module, index }) => {
      const line = text.slice(0, index).split("\n").length + 1;
      return { page, line, code, isProgram: !module, name: module ?? `line-${line}` };
    },
  );
}

/** The folder of a package that holds a page's examples as JavaScript. */
export function packageOf(page) {
  const options = { module: ts.ModuleKind.ESNext, target: ts.ScriptTarget.ES2022 };
  const files = examplesOf(page).map(({ name, code }) => [
    `${name}.js`,
    ts.transpile(code, options),
  ]);
  const folder = scratchFolder({
    "package.json": '{ "type": "module" }',
    ...Object.fromEntries(files),
  });
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  return folder;
}
