// The rule of every fold whose parts each add, multiply or keep an extreme. It goes back through
// `finish`, shares each total's cotangent among its terms, and goes back through `map`.
import { run } from "../../../api/arguments.js";
import { isGpuArray, type GpuArray } from "../../../api/array.js";
import type { Planner } from "../../../api/context.js";
import { keyedBy, ScalarArgument, type Input } from "../../../api/launch.js";
import { isFloat } from "../../../dtype/dtypes.js";
import { workingOf } from "../../../dtype/promotion.js";
import { elementwise } from "../../../kernels/elementwise.js";
import { dtypesOf, type Fold } from "../../../kernels/fold.js";
import type { Compute } from "../../../kernels/map.js";
import { euclideanNormFold } from "../../../kernels/norm.js";
import { PairwiseWork } from "../../../kernels/pairwise.js";
import { probe, settledFor, unknownValue } from "../../../kernels/probe.js";
import { keepAsIs, ReduceWork } from "../../../kernels/reduce.js";
import { widened } from "../../../kernels/reduction.js";
import { range, sizeOf, type Shape } from "../../../layout/shape.js";
import { contiguous } from "../../../layout/strides.js";
import { logicalOr } from "../../../ops/elementwise/logic.js";
import { where } from "../../../ops/elementwise/selection.js";
import { cumprod } from "../../../ops/ordering/cumulative.js";
import { asRows } from "../../../ops/ordering/lines.js";
import { argmax, argmin } from "../../../ops/reductions/extrema.js";
import { countNonzero } from "../../../ops/reductions/truth.js";
import { direction } from "../scalar/derivatives.js";
import type { Pullback } from "../step.js";
import { keepingAxes, mapped, positions, times } from "./arrays.js";
import { pullThrough, standalone } from "./maps.js";

const METHODS = ["add", "mul", "max", "min"] as const;
type Method = (typeof METHODS)[number];

export interface Folding {
  readonly fold: Fold;
  readonly inputs: readonly Input[];
  readonly extras: readonly Input[];
  readonly shape: Shape;
  readonly axes: readonly number[];
  readonly isTiled: boolean;
  /** How each part of the accumulator combines, if it is a float. */
  readonly methods: readonly (Method | undefined)[];
}

/** Undefined if the fold combines floats in some other way. */
export function foldingOf(planner: Planner, work: ReduceWork): Folding | undefined {
  const { fold, job, shape, axes } = work;
  const { accumulator } = dtypesOf(planner, fold, job.inputs, job.extras);
  const methods = probe(planner, ["methods", fold.combine, accumulator], [], () => {
    const [a, b] = range(2).map(() => accumulator.map(unknownValue));
    // The emitter gives equal steps one name.
    return fold
      .combine(a, b)
      .map(({ dtype, parts }, i) =>
        METHODS.find(
          (method) =>
            isFloat(dtype) &&
            [a[i][method](b[i]), b[i][method](a[i])].some((own) => own.parts[0] === parts[0]),
        ),
      );
  });
  if (accumulator.some((dtype, i) => isFloat(dtype) && !methods[i])) return undefined;
  return {
    fold,
    inputs: job.inputs,
    extras: job.extras,
    shape,
    axes,
    isTiled: work instanceof PairwiseWork,
    methods,
  };
}

const keptOf = ({ shape, axes }: Folding): Shape => shape.filter((_, axis) => !axes.includes(axis));

function planTotals(planner: Planner, _: GpuArray, folding: Folding): GpuArray[] {
  const { inputs, shape, axes, isTiled } = folding;
  const fold = { ...folding.fold, finish: keepAsIs, narrows: false };
  const outputs = dtypesOf(planner, fold, inputs).accumulator.map((dtype) =>
    planner.allocate(keptOf(folding), dtype),
  );
  planner.defer(
    new (isTiled ? PairwiseWork : ReduceWork)(fold, { inputs, outputs, extras: [] }, shape, axes),
  );
  return outputs;
}

/** Equal extremes share alike. The first counts by its index, since a term that is computed twice may round in two ways. */
function sharesOfExtreme(
  terms: GpuArray,
  method: "max" | "min",
  axes: readonly number[],
): GpuArray {
  const along = { axis: axes, keepdims: true };
  const { strides } = contiguous(axes.map((axis) => terms.shape[axis]));
  const lengths = terms.shape.map((length, axis) => (axes.includes(axis) ? length : 1));
  const index = positions(terms, lengths, {
    shape: lengths,
    strides: lengths.map((_, axis) => strides[axes.indexOf(axis)] ?? 0),
    offset: 0,
  });
  const { dtype } = index;
  const first = (method === "max" ? argmax : argmin)(terms, { ...along, dtype });
  const isExtreme = logicalOr(terms.eq(terms[method](along)), index.eq(first));
  const share = countNonzero(isExtreme, { ...along, dtype }).astype(workingOf(terms.dtype));
  return where(isExtreme, share.pow(-1), 0);
}

/** For each term, the product of the others. Nothing is divided, so zeros need no care. */
function productsOfOthers(terms: GpuArray, axes: readonly number[]): GpuArray {
  const order = [...range(terms.ndim).filter((axis) => !axes.includes(axis)), ...axes];
  const before = (rows: GpuArray): GpuArray =>
    cumprod(rows.slice(":", ":-1"), { axis: 1, includeInitial: true });
  const rows = asRows(terms, axes);
  return before(rows)
    .mul(before(rows.slice(":", "::-1")).slice(":", "::-1"))
    .reshape(order.map((axis) => terms.shape[axis]))
    .transpose(order.map((_, axis) => order.indexOf(axis)));
}

/** The cotangent of each term of one part of the accumulator. */
function ofTerms(folding: Folding, part: number, total: GpuArray, cotangent: GpuArray): GpuArray {
  const { fold, inputs, shape, axes, methods } = folding;
  const [method, g] = [methods[part] as Method, keepingAxes(cotangent, shape, axes)];
  if (method === "add") return g;
  const term: Compute = (values) => [standalone(fold.map)(values, undefined)[part]];
  const terms = mapped(g, keyedBy([fold.map, part], term), inputs, shape, total.dtype);
  if (method === "mul") return times(g, productsOfOthers(terms, axes));
  // An identity such as 0 may itself be the extreme.
  const losing: Compute = (values) => {
    const all = fold.map(settledFor(fold.map, values));
    const identity = fold.identity(all.map(({ dtype }) => dtype))[part];
    return [all[part][method === "max" ? "lt" : "gt"](identity)];
  };
  const loses = mapped(
    g,
    keyedBy([fold.map, fold.identity, part, method], losing),
    inputs,
    shape,
    "bool",
  );
  return times(where(loses, 0, sharesOfExtreme(terms, method, axes)), g);
}

const unit = /* @__PURE__ */ elementwise((x, length) => direction(widened(x), widened(length)), {
  name: "grad",
});

export function pullFold(back: Pullback, folding: Folding): void {
  const { fold, inputs, extras, shape, axes, methods } = folding;
  const { operation, results } = back;
  // Its three sums each have their own scale, at which second derivatives would underflow.
  if (fold.finish === euclideanNormFold.finish) {
    const [g, length] = [back.g, results[0]].map((x) => keepingAxes(x, shape, axes));
    return back.give(inputs[0], () => times(g, unit(inputs[0] as GpuArray, length)));
  }

  const totals = run(operation, planTotals, results[0], folding);
  const count = sizeOf(axes.map((axis) => shape[axis]));
  const [parts, countDType] = [totals.length, count < 2 ** 31 ? "int32" : "int64"] as const;
  const finish: Compute = (values) =>
    fold.finish(values.slice(0, parts), {
      count: values[parts].astype(countDType),
      extras: values.slice(parts + 1),
    });
  const finishing = {
    forward: keyedBy([fold.finish, parts, countDType], finish),
    inputs: [...totals, new ScalarArgument(count), ...extras],
    shape: results[0].shape,
  };
  for (const x of new Set(extras.filter(isGpuArray)))
    back.give(x, () => pullThrough(operation, finishing, back.cotangents, x));
  if (count === 0) return;

  const cotangents = totals.map((total, part) => {
    const own = methods[part] && pullThrough(operation, finishing, back.cotangents, total);
    return own && ofTerms(folding, part, total, own);
  });
  const mapping = { forward: standalone(fold.map), inputs, shape };
  for (const x of new Set(inputs.filter(isGpuArray)))
    back.give(x, () => pullThrough(operation, mapping, cotangents, x)?.broadcastTo(shape));
}
