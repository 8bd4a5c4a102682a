import { checkArray, checkFlag, checkOptions, results, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, ReduceOptions } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Results } from "../../api/inference.js";
import { ScalarArgument } from "../../api/launch.js";
import type { DType } from "../../dtype/dtypes.js";
import type { InexactOf, Promote } from "../../dtype/inference.js";
import { ShapeError, show } from "../../errors.js";
import type { Fold } from "../../kernels/fold.js";
import { withLayout } from "../../kernels/operands.js";
import { checkReduce, planReduction, type Reduce } from "../../kernels/reduction.js";
import { variants } from "../../kernels/variants.js";
import { checkAxes, sameShape } from "../../layout/shape.js";
import { floating } from "./magnitudes.js";

const weightedFold = /* @__PURE__ */ variants((givesSum: boolean): Fold => ({
  map(values) {
    const [x, weight] = floating(...values);
    return [x.mul(weight), weight];
  },
  identity: () => [0, 0],
  combine: (a, b) => a.map((total, i) => total.add(b[i])),
  finish: ([total, weight]) => [total.div(weight), ...(givesSum ? [weight] : [])],
  narrows: true,
}));

/** Weights with the shape of `x`, from those that have it or that lie along the reduced axes. */
function spreadWeights(planner: Planner, weights: GpuArray, x: GpuArray, axis: unknown): GpuArray {
  if (sameShape(weights.shape, x.shape)) return weights;
  const axes = checkAxes(planner.operation, axis, x.ndim);
  const lengths = axes.map((reduced) => x.shape[reduced]);
  if (!sameShape(weights.shape, lengths)) {
    const other = axis === undefined ? ", or give their axis" : `, or ${show(lengths)}`;
    throw new ShapeError(
      `${planner.operation}: weights have shape ${show(weights.shape)}. ` +
        `They must have the shape of x, ${show(x.shape)}${other}.`,
    );
  }
  const strides = x.shape.map((_, i) => weights.strides[axes.indexOf(i)] ?? 0);
  return withLayout(planner, weights, { shape: x.shape, strides, offset: weights.offset });
}

function planAverage(
  planner: Planner,
  x: GpuArray,
  weights: MaybeArray,
  givesSum: boolean,
  options: Reduce,
): GpuArray[] {
  const each = weights ? spreadWeights(planner, weights, x, options.axis) : new ScalarArgument(1);
  return planReduction(planner, weightedFold(givesSum), [x, each], options);
}

export interface AverageOptions<
  W extends DType = DType,
  Returned extends boolean = boolean,
> extends Omit<ReduceOptions, "out"> {
  /** In the shape of `x`, or in that of the axes that `axis` lists. By default all are 1. */
  readonly weights?: GpuArray<W>;
  /** Gives `{ average, sumOfWeights }`. */
  readonly returned?: Returned;
}

type Averaged<A extends GpuArray, Returned> = Returned extends true
  ? Results<{ average: A; sumOfWeights: A }>
  : A;

/** The weighted mean over some axes. It is NaN or infinite where the weights sum to zero. */
export function average<D extends DType, W extends DType = D, Returned extends boolean = false>(
  x: GpuArray<D>,
  options?: AverageOptions<W, Returned>,
): NoInfer<Averaged<GpuArray<InexactOf<Promote<D, W>>>, Returned>>;
export function average(x: GpuArray, options?: AverageOptions): Averaged<GpuArray, boolean> {
  const name = "average";
  const checked = checkOptions(name, options, ["axis", "keepdims", "weights", "returned"]);
  const { weights, returned = false } = checked;
  const [mean, sumOfWeights] = run(
    name,
    planAverage,
    checkArray(name, "x", x),
    weights === undefined ? undefined : checkArray(name, "weights", weights),
    checkFlag(name, "returned", returned),
    checkReduce(name, checked),
  );
  return returned ? results({ average: mean, sumOfWeights }) : mean;
}
