import { float64Formulas, type BackendDescription } from "@gpuarray/core/backend";
import { ATOMICS } from "./print/atomics.js";
import { LANES } from "./print/lanes.js";

export const describe = (threads: number): BackendDescription => ({
  backend: "wasm",
  name: `WebAssembly, ${threads} thread${threads > 1 ? "s" : ""}`,
  kind: "cpu",
  flushesSubnormals: false,
  // SIMD has few instructions for 64-bit integers, and pairs of words fill its lanes as well.
  target: {
    float64: true,
    int64: false,
    narrowCells: true,
    subgroupSize: LANES.length,
    operators: ["mulHigh"],
    float64Formulas,
    atomics: ATOMICS,
    calls: true,
  },
  limits: {
    maxBufferBytes: 2 ** 31 - 256,
    maxBuffers: 1024,
    maxArgumentBytes: 65_536,
    maxGroupSize: 1024,
    maxSharedBytes: 65_536,
    maxGrid: [2 ** 31 - 1, 2 ** 31 - 1, 1],
    maxGroupShape: [1024, 1, 1],
  },
  // A group is one vector. No number depends on the workers, so neither does any result.
  profile: {
    base: "cpu",
    groupSize: LANES.length,
    vectorsPerThread: 256,
    fillingGroups: 64,
    shortestChain: 64,
    tileThreads: 16,
    tileDepth: 64,
  },
});
