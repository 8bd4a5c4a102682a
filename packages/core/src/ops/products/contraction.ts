// Sums a product of arrays over the axes that the result lacks, two arrays at a time.
import { viewOf } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { DType } from "../../dtype/dtypes.js";
import { promoteTogether, workingOf } from "../../dtype/promotion.js";
import { mapInto, passThrough, type Compute } from "../../kernels/map.js";
import { resultArray } from "../../kernels/operands.js";
import { multiplyInto, productFold } from "../../kernels/product.js";
import { reduceInto } from "../../kernels/reduce.js";
import { checkShape, range, sizeOf, type Shape } from "../../layout/shape.js";
import { inMemoryOrder, reshaped } from "../../layout/strides.js";
import { sumFold } from "../reductions/sums.js";
import { cheapOrder, type Label, type Lengths } from "./order.js";
import type { Labelling } from "./subscripts.js";

/** An array whose axes go by their labels, which differ. No axis has length 1. */
interface Factor {
  readonly array: GpuArray;
  readonly labels: readonly Label[];
}

/** A view with an axis for each of `wanted`: a diagonal where several have the label, and length 1 where none has. */
export function along<A extends GpuArray>(
  operation: string,
  x: A,
  labels: readonly Label[],
  wanted: readonly Label[],
): A {
  const axes = wanted.map((label) => range(x.ndim).filter((axis) => labels[axis] === label));
  return viewOf(operation, x, {
    shape: axes.map(([axis]) => x.shape[axis] ?? 1),
    strides: axes.map((some) => some.reduce((stride, axis) => stride + x.strides[axis], 0)),
    offset: x.offset,
  });
}

const viewAlong = ({ operation }: Planner, x: Factor, wanted: readonly Label[]): GpuArray =>
  along(operation, x.array, x.labels, wanted);

function factorOf({ operation }: Planner, x: GpuArray, given: readonly Label[]): Factor {
  const labels = [...new Set(given.filter((_, axis) => x.shape[axis] > 1))];
  return { array: along(operation, x, given, labels), labels };
}

const lengthsOf = ({ array, labels }: Factor): Lengths =>
  new Map(labels.map((label, axis) => [label, array.shape[axis]]));

const shapeAlong = (x: Factor, labels: readonly Label[]): Shape =>
  labels.map((label) => x.array.shape[x.labels.indexOf(label)]);

function blank(planner: Planner, labels: Label[], from: readonly Factor[], dtype: DType): Factor {
  const lengths = new Map(from.flatMap((factor) => [...lengthsOf(factor)]));
  const shape = labels.map((label) => lengths.get(label));
  return { array: planner.allocate(checkShape(planner.operation, shape), dtype), labels };
}

/** The labels that both `a` and `b` have and `other` lacks, in the larger's memory order, to spare it a copy. */
function sharedBy(a: Factor, b: Factor, other: Factor | undefined): Label[] {
  const { array, labels } = a.array.size >= b.array.size ? a : b;
  return inMemoryOrder(array, range(array.ndim))
    .map((axis) => labels[axis])
    .filter((label) => a.labels.includes(label) && b.labels.includes(label))
    .filter((label) => !other?.labels.includes(label));
}

const times: Compute = (values) => productFold.map(values);

/** Walks all the labels of one or two factors at once, so that no layout needs a copy. */
function foldInto(planner: Planner, factors: readonly Factor[], to: Factor, dtype: DType): void {
  const labels = [...new Set([to, ...factors].flatMap((factor) => factor.labels))];
  const inputs = factors.map((factor) => viewAlong(planner, factor, labels));
  const summed = range(labels.length).slice(to.labels.length);
  const [outputs, isPair] = [[to.array], factors.length > 1];
  if (summed.length === 0) mapInto(planner, isPair ? times : passThrough, inputs, outputs);
  else reduceInto(planner, isPair ? productFold : sumFold(dtype), { inputs, outputs }, summed);
}

/** A batch of matrix products if the pair has rows, columns and an inner axis, and otherwise a fold. */
function multiplyPair(planner: Planner, a: Factor, b: Factor, to: Factor): void {
  const batch = to.labels.filter((label) => a.labels.includes(label) && b.labels.includes(label));
  const [rows, inner, columns] = [sharedBy(a, to, b), sharedBy(a, b, to), sharedBy(b, to, a)];
  if ([rows, inner, columns].some(({ length }) => length === 0))
    return foldInto(planner, [a, b], to, to.array.dtype);

  const matricesOf = (x: Factor, down: Label[], across: Label[]): [GpuArray, Shape] => [
    viewAlong(planner, x, [...batch, ...down, ...across]),
    [...shapeAlong(x, batch), sizeOf(shapeAlong(x, down)), sizeOf(shapeAlong(x, across))],
  ];
  const [left, right] = [matricesOf(a, rows, inner), matricesOf(b, inner, columns)].map(
    ([view, shape]) => view.reshape(shape),
  );
  const [target, shape] = matricesOf(to, rows, columns);
  const product = reshaped(target, shape) ? target : planner.allocate(target.shape, target.dtype);
  multiplyInto(planner, left, right, product.reshape(shape));
  if (product !== target) mapInto(planner, passThrough, [product], [target]);
}

/** Narrow integers would wrap in their own dtype, so one factor of each pair must have the result's. */
function widenOne([a, b]: readonly Factor[], dtype: DType): Factor[] {
  if ([a, b].some(({ array }) => workingOf(array.dtype) === workingOf(dtype))) return [a, b];
  const smaller = a.array.size <= b.array.size ? a : b;
  const widened = { ...smaller, array: smaller.array.astype(workingOf(dtype)) };
  return smaller === a ? [widened, b] : [a, widened];
}

/** Sums a factor over the labels that nothing else has. */
function sumAlone(planner: Planner, x: Factor, others: readonly Factor[], dtype: DType): Factor {
  const kept = x.labels.filter((label) => others.some(({ labels }) => labels.includes(label)));
  if (kept.length === x.labels.length) return x;
  const sums = blank(planner, kept, [x], dtype);
  foldInto(planner, [x], sums, dtype);
  return sums;
}

/** A new array for the product of two factors, laid out as their matrix product is. */
function productOf(planner: Planner, [a, b]: Factor[], kept: Lengths, dtype: DType): Factor {
  const groups = [sharedBy(a, b, undefined), sharedBy(a, a, b), sharedBy(b, b, a)];
  const labels = groups.flat().filter((label) => kept.has(label));
  return blank(planner, labels, [a, b], dtype);
}

/** The body of `einsum` and its kin. Intermediates of float16 are float32, so that it rounds once. */
export function planContraction(
  planner: Planner,
  arrays: readonly GpuArray[],
  { inputs, output, shape }: Labelling,
  out: GpuArray | undefined,
): GpuArray {
  const dtypes = arrays.map((array) => array.dtype);
  const dtype = promoteTogether(planner.operation, dtypes);
  const result = resultArray(planner, out, shape, dtype);
  if (arrays.some(({ size }) => size === 0)) return result.assign(0);
  const target = factorOf(planner, result, output);
  const given = arrays.map((array, i) => factorOf(planner, array, inputs[i]));
  if (given.length === 1) {
    foldInto(planner, given, target, workingOf(dtype));
    return result;
  }

  let factors = given.map((x, i) => sumAlone(planner, x, given.with(i, target), workingOf(dtype)));
  for (const { pair, kept } of cheapOrder(factors.map(lengthsOf), target.labels)) {
    const chosen = pair.map((i) => factors[i]);
    const [a, b] = widenOne(chosen, dtype);
    const to = factors.length === 2 ? target : productOf(planner, [a, b], kept, workingOf(dtype));
    multiplyPair(planner, a, b, to);
    factors = [...factors.filter((_, i) => !pair.includes(i)), to];
  }
  return result;
}
