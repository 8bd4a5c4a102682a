// Convolution and correlation of vectors, as in NumPy: sums over the overlap alone, with no padding.
import { checkArray, checkChoice, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import { asOneStep, type Planner } from "../../api/context.js";
import type { CommonOf, Result } from "../../api/inference.js";
import type { Template } from "../../api/launch.js";
import { isComplex, type DType } from "../../dtype/dtypes.js";
import { promote, workingOf } from "../../dtype/promotion.js";
import { ShapeError, show } from "../../errors.js";
import { contracting } from "../../ir/control.js";
import { constant } from "../../ir/machine.js";
import { unravel } from "../../ir/tensor.js";
import { apartFrom } from "../../kernels/map.js";
import { inBatches, resultArray } from "../../kernels/operands.js";
import { reduceInto } from "../../kernels/reduce.js";
import { ceilDiv, checkShape } from "../../layout/shape.js";
import { conj } from "../elementwise/parts.js";
import { sumFold } from "../reductions/sums.js";
import { batchOf, MODES, type ConvolutionMode } from "./convolution.js";

/** Terms are summed in blocks of this many, so that rounding does not pile up over long vectors. */
const BLOCK = 256;

interface Args {
  /** Of shapes `[..., 1, n]`, `[..., 1, k]` and `[..., parts, results]`. */
  readonly signal: GpuArray;
  readonly taps: GpuArray;
  readonly out: GpuArray;
  /** Where the results start in the full convolution. */
  readonly first: number;
  /** The taps that a block spans. Parts take them in turn, so that neighbouring threads load neighbours. */
  readonly span: number;
  readonly shape: readonly number[];
  readonly size: number;
}

const overlapTemplate: Template<Args, DType> = {
  name: "overlap",
  fills: true,
  body(k, { signal, taps, out, first, span, shape, size }, dtype) {
    k.when(k.globalThread.lt(size), () => {
      const at = unravel(k.globalThread, shape);
      const [batch, [part, result]] = [at.slice(0, -2), at.slice(-2)];
      const place = first.add(result);
      const start = place.sub(signal.length(-1)).add(1).max(0).add(part);
      const stop = taps.length(-1).min(place.add(1));
      const total = k.variable(constant(0, dtype), "total");
      k.loop({ start, stop, step: span }, (from) => {
        const sum = k.variable(constant(0, dtype), "sum");
        k.loop({ start: from, stop: stop.min(from.add(span)), step: out.length(-2) }, (j) => {
          const pair = [signal.at(...batch, 0, place.sub(j)), taps.at(...batch, 0, j)];
          const [x, weight] = pair.map((factor) => factor.astype(dtype));
          sum.set(contracting(() => sum.get().add(x.mul(weight))));
        });
        total.set(total.get().add(sum.get()));
      });
      out.set(at, total.get());
    });
  },
};

/** A thread takes a result. Where those are too few to fill the device, it takes a part of one. */
export const convolveInto = /* @__PURE__ */ asOneStep(function (
  planner: Planner,
  operands: GpuArray[],
  result: GpuArray,
  first: number,
): void {
  const { fillingGroups, groupSize, shortestChain } = planner.profile;
  const dtype = workingOf(promote(planner.operation, operands[0].dtype, operands[1].dtype));
  const [count, length] = [operands[1], result].map(({ shape, ndim }) => shape[ndim - 1]);
  const filling = Math.floor((fillingGroups * groupSize) / result.size);
  const parts = Math.max(1, Math.min(filling, Math.floor(count / (4 * shortestChain))));
  const asRows = (x: GpuArray): GpuArray => x.slice("...", null, ":");
  const sums =
    parts > 1
      ? planner.allocate([...result.shape.slice(0, -1), parts, length], dtype)
      : asRows(result);
  const inputs = operands.map((x) => asRows(apartFrom(planner, x, [sums])));
  const [signal, taps, out] = inBatches(planner, [...inputs, sums], 2);
  const { shape, size } = out;
  planner.launch(overlapTemplate, {
    args: { signal, taps, out, first, span: BLOCK * parts, shape, size },
    spec: dtype,
    groups: ceilDiv(size, groupSize),
  });
  if (parts > 1)
    reduceInto(planner, sumFold(dtype), { inputs: [sums], outputs: [result] }, [sums.ndim - 2]);
});

type Kind = "convolve" | "correlate";

function planConvolution(
  planner: Planner,
  kind: Kind,
  a: GpuArray,
  b: GpuArray,
  mode: ConvolutionMode,
  out: MaybeArray,
): GpuArray {
  const batch = batchOf(kind, a, b, 1);
  const [n, k] = [a, b].map(({ shape, ndim }) => shape[ndim - 1]);
  const [short, long] = [Math.min(n, k), Math.max(n, k)];
  if (short === 0) {
    throw new ShapeError(
      `${kind}: neither vector may be empty, but the shapes are ${show(a.shape)} and ${show(b.shape)}.`,
    );
  }
  // An even window has no middle, and NumPy leans the other way where it correlates with the longer.
  const middle = Math.floor((kind === "correlate" && n < k ? short : short - 1) / 2);
  const [first, length] = {
    full: [0, long + short - 1],
    same: [middle, long],
    valid: [short - 1, long - short + 1],
  }[mode];
  const shape = checkShape(kind, [...batch, length]);
  const result = resultArray(planner, out, shape, promote(kind, a.dtype, b.dtype));
  const other = kind === "convolve" ? b : (isComplex(b.dtype) ? conj(b) : b).slice("...", "::-1");
  if (result.size > 0) convolveInto(planner, n < k ? [other, a] : [a, other], result, first);
  return result;
}

type Convolution = <A extends GpuArray, B extends GpuArray, Out extends MaybeArray = undefined>(
  a: A,
  b: B,
  options?: OutOption<Out> & { readonly mode?: ConvolutionMode },
) => Result<CommonOf<[A, B]>, Out>;

const convolution = (kind: Kind, usualMode: ConvolutionMode): Convolution =>
  ((a, b, options) => {
    const { mode = usualMode, out } = checkOptions(kind, options, ["mode", "out"]);
    return run(
      kind,
      planConvolution,
      kind,
      checkArray(kind, "a", a),
      checkArray(kind, "b", b),
      checkChoice(kind, "mode", mode, MODES),
      checkOut(kind, out),
    );
  }) as Convolution;

/**
 * The convolution of two vectors. `mode` is `"full"` by default, and `"same"` gives the longer one's
 * length. Leading axes are batch axes, and broadcast.
 */
export const convolve = /* @__PURE__ */ convolution("convolve", "full");

/** As `convolve`, but `b` is conjugated and not reversed, and `mode` is `"valid"` by default. */
export const correlate = /* @__PURE__ */ convolution("correlate", "valid");
