// The workloads that the project has set itself a speed for.
import { allPairs, allPairsByDifferences } from "../families/distances.js";
import { add, chainedAdds, copy, fused, normal, takeRows } from "../families/elementwise.js";
import { nearest } from "../families/neighbours.js";
import { gbmv, gemv, gemvBatch, gerBatch, matmul, tf32Matmul } from "../families/products.js";
import { cosineOfRows, maxAlong, sum, sumAlong, sumOnHost } from "../families/reductions.js";
import { sinkhorn } from "../families/sinkhorn.js";
import { download, upload } from "../families/transfers.js";
import { input } from "../inputs.js";
import type { Target, Workload } from "../workload.js";
import type { Scale } from "./scale.js";

const CUDA_PEERS = ["pytorch", "pytorch-compiled", "pytorch-graphed", "cupy", "jax"];
const WEBGPU_PEERS = ["tfjs", "jax-js"];
export const PORTABLE = ["opencl", "webgpu"];

export const aim = (workload: Workload, ...targets: (Target | Target[])[]): Workload => ({
  ...workload,
  targets: targets.flat(),
});

export const cuda = (ratio: number): Target => ({ runner: "cuda", against: CUDA_PEERS, ratio });
const opencl = (ratio: number): Target => ({ runner: "opencl", against: ["clblast"], ratio });
const webgpu = (ratio: number): Target => ({ runner: "webgpu", against: WEBGPU_PEERS, ratio });
const cpu = (ratio: number): Target => ({ runner: "cpu", against: ["loops"], ratio, on: "cpu" });

const portable = (ratio: number, against: string[]): Target[] =>
  PORTABLE.map((runner) => ({ runner, against, ratio }));

const withoutCublas = (ratio: number): Target[] =>
  ["cuda-no-cublas", "opencl"].map((runner) => ({ ...cuda(ratio), runner }));

/** What OpenCL and WebGPU should reach of our CUDA. */
export const shares = (webgpu: number): Target[] => [
  { runner: "opencl", against: ["cuda"], ratio: 0.9 },
  { runner: "webgpu", against: ["cuda"], ratio: webgpu },
];

const memoryBound = (ratio: number): Target[] => [cuda(ratio), ...shares(0.8)];

/** A share of the rate that the same backend reaches on another workload. */
const shareOf = ({ name }: Workload, ratio: number, runners: string[]): Target[] =>
  runners.map((runner) => ({ runner, against: [runner], ratio, workload: name }));

/** The workloads whose rates stand for all that a device's memory and arithmetic can do. */
export const yardsticks = ({ side }: Scale): Record<"bytes" | "flops", Workload> => ({
  bytes: copy(input([side(8192), side(8192)])),
  flops: aim(
    matmul(input([side(4096), side(4096)])),
    [cuda(0.98), ...portable(0.75, CUDA_PEERS), opencl(1.3), webgpu(1.3)],
    [{ ...opencl(1), on: "cpu" }, cpu(1)],
  ),
});

export function targets(scale: Scale): Workload[] {
  const { bytes, flops } = yardsticks(scale);
  const [n, m, batch] = [scale.side(8192), scale.side(4096), scale.count(16_384)];
  const [small, square, long] = [input([1024]), input([n, n]), input([scale.count(2 ** 26)])];
  const [plain, transposed] = [input([m, m]), input([m, m], { axes: [1, 0] })];
  const awkwardProducts = [
    matmul(input([m - 3, m - 3])),
    matmul(transposed, plain),
    matmul(plain, transposed),
    matmul(transposed, { ...transposed }),
  ];
  return [
    bytes,
    aim(add(small), cuda(1.8)),
    aim(sumOnHost(small), cuda(1.2)),
    aim(chainedAdds(small, 500), webgpu(8)),
    aim(add(square), memoryBound(1), cpu(0.5)),
    aim(add(square, input([1, n])), memoryBound(1.4)),
    aim(add(square, input([n, 1])), memoryBound(1.4)),
    aim(copy(input([n, n], { axes: [1, 0] })), memoryBound(1.1)),
    aim(sum(square), memoryBound(0.97), cpu(0.5)),
    aim(sum(plain), webgpu(50)),
    ...[0, 1].map((axis) => aim(sumAlong(square, axis), memoryBound(0.97))),
    ...[0, 1].map((axis) => aim(maxAlong(square, axis), memoryBound(1.5))),
    aim(takeRows(square), memoryBound(0.97)),
    aim(normal(square), memoryBound(1)),
    aim(fused(square), memoryBound(1.05)),
    aim(cosineOfRows(square), memoryBound(1.1)),
    aim(gemv(n), memoryBound(1.25), opencl(2.5)),
    aim(gemvBatch(batch, 64), memoryBound(3)),
    aim(gerBatch(batch, 64), memoryBound(1.2)),
    aim(gbmv(scale.count(2 ** 20), 16), shareOf(bytes, 0.6, ["cuda", ...PORTABLE])),
    flops,
    aim(matmul(input([m, m], { dtype: "float64" })), cuda(0.98), withoutCublas(0.6)),
    aim(matmul(input([m, m], { dtype: "float16" })), cuda(0.98), withoutCublas(0.45), {
      ...cuda(0.27),
      runner: "webgpu",
    }),
    tf32Matmul(plain),
    ...awkwardProducts.map((product) => aim(product, shareOf(flops, 0.8, PORTABLE))),
    aim(allPairs(n, 128, "manhattan"), cuda(5), portable(0.7, ["cuda"])),
    aim(allPairs(n, 128, "euclidean"), cuda(1), portable(0.7, ["cuda"])),
    aim(allPairsByDifferences(n, 128), cuda(5)),
    aim(
      nearest(n, input([scale.side(262_144), 128]), 10),
      { ...cuda(1.5), mostExtraBytes: 256e6 },
      portable(0.7, ["cuda"]),
    ),
    aim(sinkhorn(scale.side(512), 100), cuda(1.2)),
    aim(sinkhorn(n, 100), memoryBound(1.1)),
    ...[small, long].flatMap((x) => [upload(x), download(x)]),
  ];
}
