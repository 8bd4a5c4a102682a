// Random orders of things, and random picks among them.
import type { GpuArray, MaybeArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import {
  CHECKED,
  Positions,
  ScalarArgument,
  type Complaint,
  type FaultLogArgument,
} from "../../api/launch.js";
import { isComplex } from "../../dtype/dtypes.js";
import { inexactOf, workingOf } from "../../dtype/promotion.js";
import { ArgumentError, DTypeError, ShapeError, show } from "../../errors.js";
import { constant } from "../../ir/machine.js";
import { isFinite } from "../../ir/maths/bits.js";
import { log } from "../../ir/maths/logarithm.js";
import { bisect } from "../../kernels/bisect.js";
import { copyOf, mapInto, type Compute } from "../../kernels/map.js";
import { checkWritable } from "../../kernels/operands.js";
import { scanInto } from "../../kernels/scan.js";
import { sortKey } from "../../kernels/sort-keys.js";
import { orderByMerging } from "../../kernels/sort-merge.js";
import { fromWords } from "../../kernels/words.js";
import { checkAxis, sameShape, sizeOf, type Shape } from "../../layout/shape.js";
import { contiguous } from "../../layout/strides.js";
import { takeInto } from "../indexing/gather.js";
import { sumFold } from "../reductions/sums.js";
import { integerParameters, integers, rawBits, standardExponential } from "./distributions.js";
import { bothWordsOf, planDraw } from "./draw.js";

const randomBits = (planner: Planner, state: GpuArray, shape: Shape): GpuArray =>
  planDraw(planner, state, rawBits, shape, "uint64", []);

/** The order of random keys, which at 64 bits almost never tie. */
export const planPermutation = (planner: Planner, state: GpuArray, n: number): GpuArray<"int32"> =>
  orderByMerging(planner, randomBits(planner, state, [n]));

function checkPopulation({ operation }: Planner, n: number): number {
  if (n < 2 ** 31) return n;
  throw new ArgumentError(`${operation}: ${n} items are too many to number in int32.`);
}

export function planShuffle(planner: Planner, state: GpuArray, x: GpuArray, axis: unknown): void {
  checkWritable("shuffle", x);
  const first = checkAxis("shuffle", axis, x.ndim);
  const order = planPermutation(planner, state, checkPopulation(planner, x.shape[first]));
  takeInto(planner, x, order, { first, count: 1 }, x);
}

const badWeight: Complaint = (index) => `weight ${index} of p is negative, infinite or NaN.`;
const badTotal: Complaint = () => "the sum of p must be finite and above 0.";
const tooFew: Complaint = () => "p has too few weights above 0 to pick without replacement.";

/** A bad weight becomes 1, so that it causes no second error. */
const checkedWeight: Compute<FaultLogArgument> = ([given, index], faults) => {
  const weight = given.astype(workingOf(inexactOf(given.dtype)));
  const isValid = isFinite(weight).and(weight.ge(0));
  faults.demand(isValid, badWeight, index);
  return [isValid.select(weight, 1)];
};

interface Lookup {
  readonly table: GpuArray;
  readonly faults: FaultLogArgument;
}

/** In integers, running totals are exact: they lose no small weight, and give none to a zero. */
const share: Compute = ([weight, total]) => [weight.div(total).mul(2 ** 62)];

const pickByShare: Compute<Lookup> = ([bits], { table, faults }) => {
  const last = table.length(0).sub(1);
  const total = table.at(last);
  faults.demand(total.gt(0), badTotal);
  // The top half of bits · total, to within 2.
  const [[a, b], [c, d]] = [bits, total].map((x) =>
    bothWordsOf(x).map((word) => word.astype("uint64")),
  );
  const point = b.mul(d).add(a.mul(d).shr(32)).add(b.mul(c).shr(32));
  return [bisect(constant(0, last.dtype), last, (i) => table.at(i).le(point))];
};

/**
 * When each item would ring, if its weight were the rate of an exponential clock: Efraimidis and
 * Spirakis's keys. The low word breaks ties at random.
 */
const ringTime: Compute = ([bits, weight]) => {
  const [low, high] = bothWordsOf(bits);
  const time = log(standardExponential(high)).sub(log(weight).astype("float32"));
  return [fromWords([low, sortKey(weight.gt(0).select(time, Infinity), "ascending")[0]])];
};

const checkedPick: Compute<Lookup> = ([index], { table, faults }) => {
  faults.demand(table.at(index).gt(0), tooFew);
  return [index];
};

const firstOf = (order: GpuArray, shape: Shape): GpuArray =>
  order.slice({ stop: sizeOf(shape) }).reshape(shape);

function weightedPicks(
  planner: Planner,
  state: GpuArray,
  shape: Shape,
  p: GpuArray,
  replace: boolean,
): GpuArray {
  const weights = planner.allocate(p.shape, workingOf(inexactOf(p.dtype)));
  mapInto(planner, checkedWeight, [p, new Positions(contiguous(p.shape))], [weights], CHECKED);
  const [keys, picks] = [planner.allocate(p.shape, "uint64"), planner.allocate(shape, "int32")];
  if (replace) {
    mapInto(planner, share, [weights, weights.sum()], [keys]);
    const table = planner.allocate(p.shape, "uint64");
    scanInto(planner, sumFold("uint64"), [keys], [table], 0);
    const lookup = { table, faults: CHECKED };
    mapInto(planner, pickByShare, [randomBits(planner, state, shape)], [picks], lookup);
  } else {
    mapInto(planner, ringTime, [randomBits(planner, state, p.shape), weights], [keys]);
    const lookup = { table: weights, faults: CHECKED };
    mapInto(planner, checkedPick, [firstOf(orderByMerging(planner, keys), shape)], [picks], lookup);
  }
  return picks;
}

function evenPicks(
  planner: Planner,
  state: GpuArray,
  shape: Shape,
  n: number,
  replace: boolean,
): GpuArray {
  if (!replace) return copyOf(planner, firstOf(planPermutation(planner, state, n), shape));
  const parameters = integerParameters(0n, BigInt(n || 1), 32).map((x) => new ScalarArgument(x));
  return planDraw(planner, state, integers, shape, "int32", parameters);
}

export function planChoice(
  planner: Planner,
  state: GpuArray,
  shape: Shape,
  a: GpuArray | number,
  p: MaybeArray,
  replace: boolean,
  axis: unknown,
): GpuArray {
  const among = typeof a === "number" ? [a] : a.shape;
  const first = checkAxis("choice", axis, among.length);
  const n = checkPopulation(planner, among[first]);
  if (sizeOf(shape) > (replace && n > 0 ? Infinity : n)) {
    const how = replace ? "" : " without replacement";
    throw new ShapeError(`choice: ${n} items cannot fill shape ${show(shape)}${how}.`);
  }
  if (p && !sameShape(p.shape, [n]))
    throw new ShapeError(`choice: p must have shape [${n}], not ${show(p.shape)}.`);
  if (p && isComplex(p.dtype)) throw new DTypeError(`choice: p must be real, not ${p.dtype}.`);
  const picks = p
    ? weightedPicks(planner, state, shape, p, replace)
    : evenPicks(planner, state, shape, n, replace);
  if (typeof a === "number") return picks;
  const result = planner.allocate(among.toSpliced(first, 1, ...shape), a.dtype);
  takeInto(planner, a, picks, { first, count: 1 }, result);
  return result;
}
