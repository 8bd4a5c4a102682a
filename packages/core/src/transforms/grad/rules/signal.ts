// Convolutions, whose gradients are convolutions too, and the functions of sampled curves.
import { run } from "../../../api/arguments.js";
import type { GpuArray } from "../../../api/array.js";
import type { Planner } from "../../../api/context.js";
import { keyedBy, type ScalarArgument } from "../../../api/launch.js";
import { planCol2im, planIm2col } from "../../../blas/extras/columns.js";
import { planConvgemm } from "../../../blas/extras/convgemm.js";
import { isFloat, type DType } from "../../../dtype/dtypes.js";
import { inexactOf, promote, workingOf } from "../../../dtype/promotion.js";
import { unify } from "../../../ir/coerce.js";
import type { Compute } from "../../../kernels/map.js";
import { layoutOf } from "../../../kernels/operands.js";
import { ONE, ZERO } from "../../../kernels/product.js";
import { broadcastShapes, range, type Shape } from "../../../layout/shape.js";
import { maximum, minimum } from "../../../ops/elementwise/arithmetic.js";
import { where, clip } from "../../../ops/elementwise/selection.js";
import { searchsorted } from "../../../ops/indexing/searchsorted.js";
import { take } from "../../../ops/indexing/take.js";
import { pad } from "../../../ops/shapes/borders.js";
import { matmul } from "../../../ops/shapes/matmul.js";
import { slidingWindowView } from "../../../ops/shapes/sliding-windows.js";
import { moveaxis, flip } from "../../../ops/shapes/views.js";
import { planGradient } from "../../../ops/signal/gradient.js";
import { heightsInto } from "../../../ops/signal/interp.js";
import { gap } from "../../../ops/signal/samples.js";
import { slideWindowInto } from "../../../ops/signal/sliding-window.js";
import { convolveInto } from "../../../ops/signal/vector-convolution.js";
import { like, ruleOf, type ArgsOf, type BodyRule } from "../step.js";
import { mapped, positions, type Indices, inDType, times } from "./arrays.js";
import { updated } from "./products.js";

const PLANE = [-2, -1];
const PLAINLY = { alpha: ONE, beta: ZERO, out: undefined };

/** A result with the batch axes of `g`, which has all of them. */
const blankFor = (planner: Planner, g: GpuArray, other: GpuArray, core: Shape): GpuArray =>
  planner.allocate(
    [...g.shape.slice(0, -core.length), ...core],
    workingOf(promote(planner.operation, g.dtype, other.dtype)),
  );

function planStretch(
  planner: Planner,
  g: GpuArray,
  other: GpuArray,
  length: number,
  first: number,
): GpuArray {
  const result = blankFor(planner, g, other, [length]);
  const isLonger = other.shape[other.ndim - 1] > g.shape[g.ndim - 1];
  convolveInto(planner, isLonger ? [other, g] : [g, other], result, first);
  return result;
}

function planSlide(
  planner: Planner,
  g: GpuArray,
  weights: GpuArray,
  plane: Shape,
  margins: Shape,
): GpuArray {
  const result = blankFor(planner, g, weights, plane);
  slideWindowInto(planner, [g, weights, result], margins);
  return result;
}

/** For each tap, the pixels that it meets. */
function pixelsByTap(image: GpuArray, taps: Shape, margins: Shape, plane: Shape): GpuArray {
  const widths = plane.map((length, i) => [
    margins[i],
    Math.max(0, length + taps[i] - 1 - margins[i] - image.shape[image.ndim - 2 + i]),
  ]);
  const padded = pad(image, [...range(image.ndim - 2).map(() => [0, 0]), ...widths]);
  return slidingWindowView(padded, plane, { axis: PLANE }).slice(
    "...",
    { stop: taps[0] },
    { stop: taps[1] },
    ":",
    ":",
  );
}

/** `to − from`, which is rounded to `dtype` only afterwards. */
function gaps(from: GpuArray, to: GpuArray, dtype: DType): GpuArray {
  const compute: Compute = (ends) => {
    const [a, b] = unify(ends[0], ends[1]);
    return [gap(a, b, dtype)];
  };
  const shape = broadcastShapes("grad", [from.shape, to.shape]);
  return mapped(to, keyedBy([gap, dtype], compute), [from, to], shape, dtype);
}

/** What `gradient` gives along one axis. */
function slopesOf(
  given: GpuArray,
  axis: number,
  spacing: GpuArray | ScalarArgument,
  edgeOrder: number,
): GpuArray {
  const f = moveaxis(given, axis, -1);
  const last = given.shape[axis] - 1;
  const i = positions(f, [last + 1]);
  const isEven = layoutOf(spacing).shape.length === 0;
  const dtype = workingOf(inexactOf(f.dtype));
  const rise = (of: GpuArray, from: Indices, to: Indices): GpuArray =>
    gaps(take(of, from, { axis: -1 }), take(of, to, { axis: -1 }), dtype);
  const width = (from: Indices, to: Indices): GpuArray =>
    isEven ? times(gaps(from, to, dtype), spacing) : rise(spacing as GpuArray, from, to);
  const chord = (from: Indices, to: Indices): GpuArray => rise(f, from, to).div(width(from, to));
  const straight = chord(maximum(i.sub(1), 0), minimum(i.add(1), last));
  if (last < 2) return moveaxis(straight, -1, axis);
  const middle = clip(i, 1, last - 1);
  const [before, after] = [middle.sub(1), middle.add(1)];
  const curved = chord(before, middle)
    .mul(width(i, middle).add(width(i, after)))
    .add(chord(middle, after).mul(width(before, i).add(width(middle, i))))
    .div(width(before, after));
  return moveaxis(edgeOrder === 2 ? curved : where(i.eq(middle), curved, straight), -1, axis);
}

export const signalRules = (): BodyRule[] => [
  ruleOf(
    convolveInto,
    ({ operation, g, give }, operands, _, first) =>
      operands.forEach((x, i) => {
        const other = flip(operands[1 - i], { axis: -1 });
        const [length, reach] = [x, other].map(({ shape, ndim }) => shape[ndim - 1]);
        give(x, () => run(operation, planStretch, g, other, length, reach - 1 - first));
      }),
    (...args) => [args[1]],
  ),

  ruleOf(
    slideWindowInto,
    ({ operation, g, give }, [image, weights], margins) => {
      const [pixels, taps, plane] = [image, weights, g].map(({ shape }) => shape.slice(-2));
      const opposite = margins.map((margin, i) => taps[i] - 1 - margin);
      give(image, () =>
        run(operation, planSlide, g, flip(weights, { axis: PLANE }), pixels, opposite),
      );
      // The kernel gives a thread to each result, and there are few taps.
      give(weights, () =>
        times(g.slice("...", null, null, ":", ":"), pixelsByTap(image, taps, margins, plane)).sum({
          axis: PLANE,
        }),
      );
    },
    ([, , out]) => [out],
  ),

  ruleOf(planIm2col, ({ operation, g, give }, image, kernel, sliding) =>
    give(image, () =>
      run(operation, planCol2im, g, image.shape.slice(-2), kernel, sliding, PLAINLY),
    ),
  ),

  ruleOf(planCol2im, (back, columns, size, kernel, sliding, { alpha, beta, out }) => {
    const { operation, g, give } = back;
    give(columns, () => run(operation, planIm2col, times(alpha, g), kernel, sliding, PLAINLY));
    give(alpha, () =>
      times(g, run(operation, planCol2im, columns, size, kernel, sliding, PLAINLY)),
    );
    give(out, () => times(beta, g));
    give(beta, () => times(g, out as GpuArray));
  }),

  ruleOf(planConvgemm, ({ operation, g, through }) =>
    through((...[image, kernels, sliding, update]: ArgsOf<typeof planConvgemm>) => {
      const columns = run(operation, planIm2col, image, kernels.shape.slice(-2), sliding, PLAINLY);
      const product = matmul(
        kernels.reshape([...kernels.shape.slice(0, -3), columns.shape[columns.ndim - 2]]),
        columns,
      );
      const planes = product.reshape([...product.shape.slice(0, -1), ...g.shape.slice(-2)]);
      return updated(planes, update);
    }),
  ),

  ruleOf(
    planGradient,
    like((f, axes, spacings, edgeOrder) =>
      axes.map((axis, i) => slopesOf(f, axis, spacings[i % spacings.length], edgeOrder)),
    ),
  ),

  ruleOf(
    heightsInto,
    like((given, { xp: knots, fp, dtype, left, right }) => {
      const areWhole = !isFloat(given.dtype) && !isFloat(knots.dtype);
      const [x, xp] = [given, knots].map((own) => (areWhole ? own : inDType(own, dtype)));
      const passed = searchsorted(xp, x, { side: "right" });
      const ends = [passed.sub(1), passed].map((i) => clip(i, 0, xp.size - 1));
      const [[from, to], [low, high]] = [xp, fp].map((own) => ends.map((i) => take(own, i)));
      const share = where(from.eq(to), 0, gaps(from, x, dtype).div(gaps(from, to, dtype)));
      const inside = low.add(gaps(low, high, dtype).mul(share));
      // Beyond an end that has a height of its own, nothing matters.
      const before = left ? where(x.lt(from), 0, inside) : inside;
      return right ? where(x.gt(to), 0, before) : before;
    }),
    (...args) => [args[2]],
  ),
];
