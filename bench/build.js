// Bundles each program with what it imports, so that dist/ can be copied to a machine with no network.
import { build } from "esbuild";

const RUNNERS = ["gpuarray", "tfjs", "jax-js", "loops"];

await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: ["main.js", ...RUNNERS.map((name) => `runners/${name}.js`)],
  entryNames: "[name]",
  outdir: "dist",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // The repository's own builds are the ones to time.
  external: ["@gpuarray/*", "commander", "webgpu"],
  // tfjs requires some of Node's modules.
  banner: {
    js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);',
  },
  logLevel: "warning",
});
