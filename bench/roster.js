// Who can take part in a comparison. Paths are from dist/, where this runs.
import { fileURLToPath } from "node:url";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const node = (script, ...args) => [process.execPath, path(script), ...args];
const python = (script, ...args) => ["python3", path(`../runners/${script}`), ...args];

const ours = (backend, ...flags) => ({
  isOurs: true,
  command: ({ on, suite, shrink }) => node("gpuarray.js", backend, on, suite, shrink, ...flags),
});

const pytorch = (mode, label) => ({
  label,
  command: ({ on }) => python("with_pytorch.py", mode, on === "gpu" ? "cuda" : "cpu"),
});

/**
 * A runner is offered every workload, or those of its `operations`, and skips what it lacks. One that
 * is `slowToCompile` gets a process for each, so that they compile side by side.
 */
export const ROSTER = {
  cuda: ours("cuda"),
  "cuda-no-cublas": { ...ours("cuda", "no-cublas"), operations: ["matmul"] },
  opencl: ours("opencl"),
  webgpu: ours("webgpu"),
  cpu: ours("cpu"),
  pytorch: pytorch("eager", "PyTorch"),
  "pytorch-compiled": {
    ...pytorch("compiled", "compiled PyTorch"),
    operations: ["permute", "fused", "maxAndArgmax", "cosine", "cdist"],
    slowToCompile: true,
  },
  "pytorch-graphed": { ...pytorch("graphed", "graphed PyTorch"), operations: ["sinkhorn"] },
  cupy: { label: "CuPy", command: () => python("with_cupy.py") },
  clblast: { label: "CLBlast", command: ({ on }) => python("with_clblast.py", on) },
  tfjs: { command: () => node("tfjs.js") },
  "jax-js": { command: () => node("jax-js.js") },
  loops: { label: "plain loops", command: () => node("loops.js") },
};

export const labelOf = (runner) => ROSTER[runner].label ?? runner;

export function defaultRunners({ on, suite }) {
  if (on === "cpu") return ["cpu", "opencl", "loops", "clblast"];
  if (suite === "sweep") return ["cuda", "pytorch"];
  return Object.keys(ROSTER).filter((runner) => !["cpu", "loops"].includes(runner));
}
