// Every example in the manual that starts with an import is a whole program, and must run.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import ts from "typescript";
import { expect, test } from "vitest";

const pages = ["README.md", ...readdirSync("docs").map((page) => `docs/${page}`)];

const examples = pages.flatMap((page) =>
  [...readFileSync(page, "utf8").matchAll(/^```ts\n(import .*?)^```/gms)].map(([, code], i) => [
    `${page}, example ${i + 1}`,
    code,
  ]),
);

test.for(examples)("%s runs", ([, code]) => {
  const input = ts.transpile(code, {
    module: ts.ModuleKind.ESNext,
    target: ts.ScriptTarget.ES2022,
  });
  const { status, stderr } = spawnSync(process.execPath, ["--input-type=module"], {
    input,
    encoding: "utf8",
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
});
