// Sizes for a few cores, with the speeds that the WebAssembly backend should reach beside its peers.
import { add, copy, hyperbolicTangent } from "../families/elementwise.js";
import { nearest } from "../families/neighbours.js";
import { gemv, matmul } from "../families/products.js";
import { blackScholes, heat, layerNormGelu, nBody } from "../families/programs.js";
import { sum, sumAlong } from "../families/reductions.js";
import { input } from "../inputs.js";
import type { Target, Workload } from "../workload.js";
import type { Scale } from "./scale.js";
import { aim } from "./targets.js";

const beside = (ratio: number, against = ["tfjs-wasm", "jax-js-wasm"]): Target => ({
  runner: "wasm",
  against,
  ratio,
  on: "cpu",
});

export function cores({ side, count }: Scale): Workload[] {
  const [n, m] = [side(2048), side(1024)];
  const square = input([n, n]);
  return [
    aim(matmul(input([m, m])), beside(1.3)),
    aim(add(square), beside(1)),
    // From [0, 1), the peers' sums from left to right are too far off to count.
    aim(sum(input([n, n], { low: -1, high: 2 })), beside(2)),
    aim(hyperbolicTangent(square), beside(2)),
    // The sizes of the demo's digits.
    aim(nearest(side(1000), input([side(9000), 784]), 1), beside(8, ["cpu"])),
    matmul(input([m, m], { dtype: "float64" })),
    gemv(n),
    ...[0, 1].map((axis) => sumAlong(square, axis)),
    copy(input([n, n], { axes: [1, 0] })),
    heat(n),
    layerNormGelu(n, n),
    blackScholes(count(2 ** 22)),
    nBody(n),
  ];
}
