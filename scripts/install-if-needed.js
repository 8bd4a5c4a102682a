// Lets `npm start` and `npm test` work on a fresh clone, and after a pull that changes dependencies.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  console.log("Installing dependencies...");
  execSync("npm ci --include=dev --loglevel=error", { stdio: "inherit" });
}
