// The merges of divide and conquer, and eigenvectors that are left as their product.
import type { GpuArray } from "@gpuarray/core";
import { crewOnMemory } from "../kernels/crews.js";
import { findRoots, refitWeights, secularVectors, sortPoles } from "../kernels/secular.js";
import { asColumn, batchOf, block, emptyBeside, extended, inDType } from "../matrices.js";
import { sidesOf, transposed, type Span } from "../matrices.js";
import { gemm } from "./blas.js";

/** Joins each pair of halves. Its factors turn their vectors into those of the whole. */
export interface Merge {
  readonly values: GpuArray;
  /** The factors of the first `count` values, a few columns at a time, since all would be large. */
  readonly inParts: (count: number, use: (factors: GpuArray, columns: Span) => void) => void;
}

/** The factors of a merge take up at most this share of the room for all eigenvectors. */
const [SHARE, NARROWEST_PART] = [1 / 8, 64];

/** From the halves' values, the rows of their vectors, and the tear between them. */
export function mergeHalves(poleValues: GpuArray, ends: GpuArray, tear: GpuArray): Merge {
  const [pairs, n] = poleValues.shape.slice(-3);
  const crew = crewOnMemory(ends, [32, 1]);
  const [ranks, origins] = [0, 1].map(() => emptyBeside(ends, [n, 1], "int32"));
  const [poles, offsets, values, weights] = [2, 1, 1, 1].map((columns) =>
    emptyBeside(ends, [n, columns]),
  );
  const roots = { poles, origins, offsets };
  sortPoles(crew, { values: poleValues, ends, tear, poles, ranks }, n);
  findRoots(crew, { ...roots, tear, values }, n);
  refitWeights(crew, { ...roots, weights }, n);
  const part = Math.max(NARROWEST_PART, Math.ceil(pairs * n * SHARE));
  return {
    values,
    inParts(count, use) {
      // With an array for each part, fusion would put off their uses, and keep them all.
      const room = transposed(emptyBeside(ends, [Math.min(part, count), n]));
      for (let first = 0; first < count; first += part) {
        const width = Math.min(part, count - first);
        const vectors = block(room, [0], [0, width]);
        secularVectors(crew, { ...roots, weights, ranks, vectors, first }, width);
        use(vectors, [first, first + width]);
      }
    },
  };
}

/** All the eigenvectors Z, as the product of the leaves' vectors and each merge's factors. */
export class FactoredVectors {
  constructor(
    private readonly leaves: GpuArray,
    private readonly merges: readonly Merge[],
  ) {}

  /** Z·diag(weights)·Zᵀ·x. `x` may have more batch axes, and `weights` is a row. */
  weigh(x: GpuArray, weights: GpuArray): GpuArray {
    const [[rows, columns], { dtype }] = [sidesOf(x), x];
    const [count, side] = this.leaves.shape.slice(-3);
    const cut = (y: GpuArray, like: GpuArray): GpuArray =>
      y.reshape([...batchOf(x), ...like.shape.slice(-3, -1), columns]);
    const whole = (y: GpuArray): GpuArray => y.reshape([...batchOf(x), count * side, columns]);
    const leaves = inDType(this.leaves, dtype);

    let y = gemm(leaves, cut(extended(x, count * side), leaves), { transA: "transpose" });
    for (const { values, inParts } of this.merges) {
      const before = cut(y, values);
      y = emptyBeside(before, sidesOf(before));
      inParts(sidesOf(values)[0], (factors, own) =>
        gemm(inDType(factors, dtype), before, { transA: "transpose", out: block(y, own, [0]) }),
      );
    }
    y = whole(y).mul(extended(asColumn(weights), count * side));
    for (const { values, inParts } of this.merges.toReversed()) {
      const before = cut(y, values);
      y = emptyBeside(before, sidesOf(before));
      inParts(sidesOf(values)[0], (factors, own) =>
        gemm(inDType(factors, dtype), block(before, own, [0]), { beta: Math.sign(own[0]), out: y }),
      );
    }
    return block(whole(gemm(leaves, cut(y, leaves), {})), [0, rows], [0]);
  }
}
