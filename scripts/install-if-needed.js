// Lets `npm start`, `npm test` and `npm pack` work on a fresh clone, and after dependencies change.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  console.log("Installing dependencies...");
  // The caller builds, so scripts would build twice. A caller's `--dry-run` is inherited.
  const flags = "--include=dev --ignore-scripts --dry-run=false --loglevel=error";
  execSync(`npm ci ${flags}`, { stdio: "inherit" });
}
