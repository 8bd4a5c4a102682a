// Who can take part in a comparison. Paths are from dist/, where this runs.
import { fileURLToPath } from "node:url";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const node = (script, ...args) => [process.execPath, path(script), ...args];
const python = (script, ...args) => ["python3", path(`../runners/${script}`), ...args];

const doing =
  (...operations) =>
  (workload) =>
    operations.includes(workload.operation);

const isFusable = doing(
  ...["permute", "fused", "maxAndArgmax", "cosine", "cdist", "knn", "kMeans"],
  ...["gemv", "gemvBatch", "gerBatch"],
);

const isProgram = doing(
  ...["heat", "allenCahn", "blackScholes", "layerNormGelu", "rmsNorm", "crossEntropy"],
  ...["nBody", "gaussian", "softMinimum", "attention", "sgd", "adam"],
  ...["sgdByGrad", "gaussianGradient", "crossEntropyGradient", "softMinimumGradient"],
);

const isCounting = doing("bincount", "histogram", "topk", "median", "unique");

const isBroadcast = ({ operation, inputs }) =>
  operation === "add" && new Set(inputs.map(({ shape }) => shape.join())).size > 1;

const targetedAt = (runner) => (workload) =>
  workload.targets?.some(({ against }) => against.includes(runner));

const ours = (backend, ...flags) => ({
  isOurs: true,
  command: ({ on, suite, shrink }) => node("gpuarray.js", backend, on, suite, shrink, ...flags),
});

const pytorch = (mode, label) => ({
  label,
  command: ({ on }) => python("with_pytorch.py", mode, on === "gpu" ? "cuda" : "cpu"),
});

/**
 * A runner is offered every workload, or those that it `takes`, and skips what it lacks. One that
 * is `slowToCompile` gets a process for each, so that they compile side by side.
 */
export const ROSTER = {
  cuda: ours("cuda"),
  "cuda-no-cublas": { ...ours("cuda", "no-cublas"), takes: doing("matmul", "tf32Matmul") },
  opencl: ours("opencl"),
  webgpu: ours("webgpu"),
  "webgpu-software": ours("webgpu", "software-float64"),
  wasm: ours("wasm"),
  "wasm-one-thread": ours("wasm", "one-thread"),
  cpu: ours("cpu"),
  pytorch: pytorch("eager", "PyTorch"),
  "pytorch-compiled": {
    ...pytorch("compiled", "compiled PyTorch"),
    takes: (workload) =>
      !workload.isRecorded && [isFusable, isBroadcast, isProgram].some((is) => is(workload)),
    slowToCompile: true,
  },
  "pytorch-graphed": {
    ...pytorch("graphed", "graphed PyTorch"),
    takes: ({ operation, isRecorded }) => isRecorded || operation === "sinkhorn",
  },
  jax: {
    label: "jax.jit",
    command: ({ on }) => python("with_jax.py", on),
    takes: (workload) => isProgram(workload) || isCounting(workload),
  },
  cupy: { label: "CuPy", command: () => python("with_cupy.py") },
  clblast: {
    label: "CLBlast",
    command: ({ on }) => python("with_clblast.py", on),
    takes: targetedAt("clblast"),
  },
  tfjs: { command: ({ on }) => node("tfjs.js", on), takes: targetedAt("tfjs") },
  "jax-js": { command: ({ on }) => node("jax-js.js", on), takes: targetedAt("jax-js") },
  "tfjs-wasm": {
    label: "tfjs",
    command: () => node("tfjs.js", "wasm"),
    takes: targetedAt("tfjs-wasm"),
  },
  "jax-js-wasm": {
    label: "jax-js",
    command: () => node("jax-js.js", "wasm"),
    takes: targetedAt("jax-js-wasm"),
  },
  loops: { label: "plain loops", command: () => node("loops.js"), takes: targetedAt("loops") },
};

export const labelOf = (runner) => ROSTER[runner].label ?? runner;

export function defaultRunners({ on, suite }) {
  if (suite === "cores") return ["wasm", "wasm-one-thread", "cpu", "tfjs-wasm", "jax-js-wasm"];
  if (on === "cpu") return ["cpu", "opencl", "loops", "clblast"];
  if (suite === "float64") return ["cuda", "webgpu-software"];
  if (suite === "sweep") return ["cuda", "pytorch"];
  if (suite === "counting") return ["cuda", "opencl", "webgpu", "pytorch", "cupy", "jax"];
  if (["linalg", "fft", "sparse"].includes(suite))
    return ["cuda", "opencl", "webgpu", "pytorch", "cupy"];
  if (suite === "search") return ["cuda", "opencl", "webgpu", "pytorch", "pytorch-compiled"];
  if (suite === "programs") {
    return ["cuda", "opencl", "webgpu", "pytorch", "pytorch-compiled", "pytorch-graphed", "jax"];
  }
  return Object.keys(ROSTER).filter((runner) => !/^(cpu|loops|jax)$|wasm|software/.test(runner));
}
