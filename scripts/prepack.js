// Builds all that the package in the current folder ships, even on a fresh clone.
import { execSync } from "node:child_process";

// What `npm pack` prints is its result, so the build's output goes to stderr.
const inRoot = (command) =>
  execSync(command, { cwd: new URL("..", import.meta.url), stdio: ["ignore", 2, 2] });

const name = process.env.npm_package_name;

inRoot("node scripts/install-if-needed.js");
inRoot(`turbo run build types --filter=${name} --output-logs=errors-only`);
// Outside turbo, which would hide the warning that the tarball goes without its addon.
inRoot(`npm run addon --silent --if-present --workspace=${name}`);
