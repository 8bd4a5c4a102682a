// Writes api/, a report of each library's declarations. With `--check`, fails if that is stale.
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";

const isCheck = process.argv.includes("--check");

/**
 * The extractor takes one entry. So that a type which entries share is reported once, this makes a
 * module that exports the main entry's names, and each other entry as a namespace.
 */
function joinEntries(folder, scratch) {
  const { exports } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const lines = Object.entries(exports)
    .filter(([, { types }]) => types)
    .map(([entry, { types }]) => {
      const names = entry === "." ? "*" : `* as ${basename(entry)}Entry`;
      return `export ${names} from "../${types.replace(/\.d\.ts$/, ".js")}";\n`;
    });
  const file = join(scratch, "entries.d.ts");
  writeFileSync(file, lines.join(""));
  return file;
}

function report(name) {
  const folder = resolve("packages", name);
  const scratch = join(folder, ".turbo");
  mkdirSync(scratch, { recursive: true });
  const config = ExtractorConfig.prepare({
    packageJsonFullPath: join(folder, "package.json"),
    configObject: {
      projectFolder: folder,
      mainEntryPointFilePath: joinEntries(folder, scratch),
      compiler: { tsconfigFilePath: join(folder, "tsconfig.json") },
      newlineKind: "lf",
      apiReport: {
        enabled: true,
        reportFileName: name,
        reportFolder: resolve("api"),
        reportTempFolder: scratch,
        // A type that a signature mentions is part of the API, even if it cannot be imported.
        includeForgottenExports: true,
      },
      messages: {
        compilerMessageReporting: { default: { logLevel: "error" } },
        extractorMessageReporting: { default: { logLevel: "none" } },
      },
    },
  });
  return Extractor.invoke(config, { localBuild: !isCheck, printApiReportDiff: isCheck }).succeeded;
}

const failures = readdirSync("packages").filter((name) => !report(name));
if (failures.length > 0) {
  console.error(`The API of ${failures.join(", ")} differs from its report. Run \`npm run api\`.`);
  process.exitCode = 1;
}
