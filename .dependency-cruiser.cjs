const CORE = "^packages/core/src/";
const NPY = "^@gpuarray/npy$";

/** Core's layers from the bottom up. A file imports from its own folder and from lower layers. */
const LAYERS = [
  ["errors"],
  ["dtype"],
  ["layout"],
  ["ir"],
  ["backend/"],
  ["api"],
  ["runtime"],
  ["kernels"],
  ["graph"],
  ["ops", "blas"],
  ["device"],
  ["transforms"],
];

const anyOf = (names) => `${CORE}(${names.join("|")})`;

const layerRules = LAYERS.flatMap((layer, level) =>
  layer.map((folder) => ({
    name: `${folder}-imports-downward`,
    from: { path: CORE + folder },
    to: { path: CORE, pathNot: anyOf([folder, ...LAYERS.slice(0, level).flat()]) },
  })),
);

const rules = [
  ...layerRules,
  {
    name: "conformance-uses-the-public-entry",
    from: { path: `${CORE}conformance/` },
    to: { path: CORE, pathNot: anyOf(["conformance/", "index\\.ts"]) },
  },
  {
    // Interfaces such as Device and GpuArray do refer to each other, which costs nothing at run time.
    name: "no-cycles",
    from: {},
    to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
  },
  {
    name: "packages-meet-through-their-entries",
    from: { path: "^((?:packages|apps)/[^/]+)/" },
    to: { path: "^(packages|apps)/[^/]+/src/", pathNot: "^$1/" },
  },
  {
    name: "libraries-build-on-core-alone",
    from: { path: "^(packages/(?:linalg|fft|sparse)/src/)" },
    to: { pathNot: ["^$1", "^@gpuarray/core(/library|/conformance)?$", NPY] },
  },
  {
    name: "only-sparse-files-need-npy",
    from: { path: "^packages/(linalg|fft|sparse)/src/", pathNot: "^packages/sparse/src/npz[./]" },
    to: { path: NPY },
  },
  {
    name: "no-node-in-browser-code",
    from: {
      path: [
        "^packages/(core|cpu|fft|linalg|npy|sparse|wasm|webgpu)/src/",
        "^apps/cli/src/(bench|transport)/",
        "^apps/web/src/",
      ],
      pathNot: [`${CORE}node/`, "^packages/wasm/src/(index|node-worker)\\.ts"],
    },
    to: { dependencyTypes: ["core"] },
  },
  {
    name: "node-stays-behind-its-entry",
    from: { path: CORE, pathNot: `${CORE}node[./]` },
    to: { path: [`${CORE}node[./]`, "node_modules/env-paths/"] },
  },
];

module.exports = {
  forbidden: rules.map((rule) => ({ ...rule, severity: "error" })),
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: "node_modules",
    exclude: "/(dist|types|native|prebuilds)/|\\.test(-d)?\\.ts$",
  },
};
