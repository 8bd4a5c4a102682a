// The product of any stored matrix and a vector, a launch for each stripe: a range of its diagonals.
import type { GpuArray } from "../../api/array.js";
import { asOneStep, type Planner } from "../../api/context.js";
import { dtypesOf, partialSink, type Sink } from "../../kernels/fold.js";
import { apartFrom } from "../../kernels/map.js";
import { spread, withLayout } from "../../kernels/operands.js";
import { productFold, scaling, type Factor } from "../../kernels/product.js";
import { finalSink, mergeSplits, splitsFor } from "../../kernels/reduce.js";
import { WAVE } from "../../layout/access.js";
import { ceilDiv } from "../../layout/shape.js";
import { coreRank, isRowMajor, transposed, type Matrix } from "../formats.js";
import { overBatch } from "./batch-axes.js";
import { stripeTemplate, type Grain, type StripeArgs, type StripeSpec } from "./stripe-kernel.js";

type Stripe = Pick<StripeArgs, "matrix" | "before" | "after" | "addsDiagonal">;

/** A symmetric matrix is its triangle and that one's mirror image, whose grains differ. */
function stripesOf(matrix: Matrix): Stripe[] {
  const { structure, below, above } = matrix;
  if (structure === "general") return [{ matrix, before: below, after: above, addsDiagonal: 0 }];
  const besideDiagonal = (triangle: Matrix, addsDiagonal: number): Stripe => ({
    matrix: triangle,
    before: triangle.above > 0 ? -1 : triangle.below,
    after: triangle.above > 0 ? triangle.above : -1,
    addsDiagonal,
  });
  if (structure === "triangular") return [besideDiagonal(matrix, 1)];
  const half: Matrix = { ...matrix, structure: "triangular" };
  const isHermitian = structure === "hermitian";
  return [
    besideDiagonal(isHermitian ? matrix : half, 1),
    besideDiagonal(transposed(half, isHermitian ? "conjugate" : "transpose"), 0),
  ];
}

function grainOf(matrix: Matrix, diagonals: number): Grain {
  const { format, isTransposed, columns } = matrix;
  if (format === "general") return isRowMajor(matrix) ? "row" : "column";
  // A walk along diagonals takes a step for each, which a narrow matrix would mostly waste.
  if (isRowMajor(matrix) && diagonals <= columns) return "diagonal";
  return isTransposed ? "row" : "column";
}

interface Schedule
  extends Omit<StripeSpec, "dtypes">, Pick<StripeArgs, "steps" | "chunk" | "splits"> {
  /** The groups in each split. */
  readonly blocks: number;
}

/** How to spread a stripe of `size` rows in all over threads and splits. */
function schedule({ profile }: Planner, stripe: Stripe, size: number): Schedule {
  const diagonals = stripe.before + stripe.after + 1;
  const grain = grainOf(stripe.matrix, diagonals);
  const steps = Math.max(1, Math.min(diagonals, stripe.matrix.columns));
  const depth = 2 * profile.vectorWidth;
  const wanted = grain !== "row" || steps <= depth ? 1 : steps <= 4 * WAVE ? 4 : WAVE;
  const lanes = Math.min(wanted, profile.groupSize);
  const blocks = ceilDiv(size * lanes, profile.groupSize);
  const chain = ceilDiv(steps, lanes);
  const rounds = ceilDiv(chain, depth * splitsFor(profile, blocks, chain));
  const chunk = rounds * depth * lanes;
  return { grain, lanes, depth, blocks, steps, chunk, splits: ceilDiv(steps, chunk) };
}

/** `out = alpha · a · x + beta · out`. Batch axes broadcast to those of `out`, which may overlap the rest. */
export const multiplyByStripes = /* @__PURE__ */ asOneStep(function (
  planner: Planner,
  a: Matrix,
  vector: GpuArray,
  out: GpuArray,
  alpha: Factor,
  beta: Factor,
): void {
  if (out.size === 0) return;
  const [data, x, y] = overBatch(planner, out.shape.slice(0, -1), [
    [apartFrom(planner, a.data, [out]), coreRank(a.format)],
    [apartFrom(planner, vector, [out]), 1],
    [out, 1],
  ]);
  const { shape, size } = y;
  const extras = scaling(alpha, beta, y).map((factor) =>
    withLayout(planner, factor, spread(planner, factor, shape)),
  );
  const dtypes = dtypesOf(planner, productFold, [data, x], extras);
  const final = finalSink(planner, { inputs: [], outputs: [y], extras }, a.columns);

  const stripes = stripesOf({ ...a, data });
  const schedules = stripes.map((stripe) => schedule(planner, stripe, size));
  const parts = schedules.reduce((sum, { splits }) => sum + splits, 0);
  const partial = parts > 1 ? partialSink(planner, dtypes, shape, parts, "outer") : undefined;
  let start = 0;
  for (const [n, { grain, lanes, depth, blocks, steps, chunk, splits }] of schedules.entries()) {
    const own = { start, stop: (start += splits) };
    const sink: Sink = partial
      ? { ...partial, output: [partial.output[0].slice("...", own)] }
      : final;
    planner.launch(stripeTemplate, {
      args: { ...stripes[n], x, sink, shape, size, steps, chunk, splits },
      spec: { dtypes, grain, lanes, depth },
      groups: blocks * splits,
    });
  }
  if (partial) mergeSplits(planner, productFold, dtypes, partial, final);
});
