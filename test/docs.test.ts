// The manual's examples must type-check, and those that are whole programs must run.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import ts from "typescript";
import { describe, expect, inject, test } from "vitest";
import { examplesOf, packageOf, PAGES } from "./examples.js";

describe.for(PAGES.filter((page) => examplesOf(page).some(({ isProgram }) => isProgram)))(
  "%s",
  (page) => {
    const folder = packageOf(page);
    const programs = examplesOf(page).filter(({ isProgram }) => isProgram);

    // Only a backend's README needs that backend, whose driver may print notices of its own.
    const backend = /^packages.(cuda|opencl|webgpu)/.exec(page)?.[1];
    const isMissing = backend in inject("missingBackends");

    test.skipIf(isMissing).for(programs)("the program at line $line runs", ({ name }) => {
      const { status, stderr } = spawnSync(process.execPath, [join(folder, `${name}.js`)], {
        encoding: "utf8",
      });
      expect(status, stderr).toBe(0);
      if (!backend) expect(stderr).toBe("");
    });
  },
);

test("every example type-checks", () => {
  // Each page is a folder that exists only here. Packages are read from source, so nothing need be built.
  const examples = new Map(
    PAGES.flatMap(examplesOf).map((example) => [
      resolve(`${example.page}.d/${example.name}.ts`),
      example,
    ]),
  );
  const paths = Object.fromEntries([
    ...readdirSync("packages").map((name) => [
      `@gpuarray/${name}`,
      [resolve(`packages/${name}/src/index.ts`)],
    ]),
    ["@gpuarray/core/*", [resolve("packages/core/src/*.ts")]],
  ]);
  const base = ts.readConfigFile("tsconfig.base.json", ts.sys.readFile).config.compilerOptions;
  const browser = { lib: [...base.lib, "DOM"], types: [...base.types, "@webgpu/types"] };
  const { options } = ts.convertCompilerOptionsFromJson(
    { ...base, ...browser, rootDir: ".", paths },
    ".",
  );
  const host = {
    ...ts.createCompilerHost(options),
    directoryExists: undefined,
    fileExists: (file) => examples.has(file) || ts.sys.fileExists(file),
    getSourceFile: (file, version) =>
      ts.createSourceFile(file, examples.get(file)?.code ?? ts.sys.readFile(file), version),
  };
  const program = ts.createProgram([...examples.keys()], options, host);

  const errors = [...examples].flatMap(([path, { page, line }]) => {
    const file = program.getSourceFile(path);
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map(
      ({ start, messageText }) =>
        `${page}:${line + file.getLineAndCharacterOfPosition(start).line}: ` +
        ts.flattenDiagnosticMessageText(messageText, "\n"),
    );
  });
  expect(errors).toEqual([]);
});
