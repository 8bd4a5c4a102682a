// Bundles each program with what it imports, so that dist/ can be copied to a machine with no network.
import { cpSync } from "node:fs";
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
    js: `const require = process.getBuiltinModule("module").createRequire(import.meta.url);
      const { dirname: __dirname, filename: __filename } = import.meta;`,
  },
  logLevel: "warning",
});

// tfjs loads its kernels from beside its runner. In Node it never takes the build with threads.
const KERNELS = "tfjs-backend-wasm-simd.wasm";
cpSync(
  new URL(`node_modules/@tensorflow/tfjs-backend-wasm/dist/${KERNELS}`, import.meta.url),
  new URL(`dist/${KERNELS}`, import.meta.url),
);
