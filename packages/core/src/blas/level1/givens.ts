// The routines that find the rotation which zeroes an element. Every axis is a batch axis.
import { checkArray, results, run } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Results } from "../../api/inference.js";
import { isComplex, type ComplexDType, type FloatDType } from "../../dtype/dtypes.js";
import type { RealOf } from "../../dtype/inference.js";
import { realOf } from "../../dtype/promotion.js";
import { conjugate, mapParts } from "../../ir/complex-parts.js";
import { loop, variable, when, type Variable } from "../../ir/control.js";
import { constant } from "../../ir/machine.js";
import { hypot } from "../../ir/maths/roots.js";
import type { Value, ValueLike } from "../../ir/value.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { widened } from "../../kernels/reduction.js";
import { range } from "../../layout/shape.js";
import { commonBatch, commonDType, type BlasDType } from "../arguments.js";
import { multiply } from "../factors.js";
import { realDType } from "./rotations.js";

const realGivens: Compute = (values) => {
  const [a, b] = values.map(widened);
  const isALarger = a.abs().gt(b.abs());
  const length = hypot(a, b);
  const r = isALarger.select(a, b).lt(0).select(length.neg(), length);
  const [c, s] = [a.div(r), b.div(r)];
  const z = isALarger.select(s, c.eq(0).select(1, constant(1, c.dtype).div(c)));
  const unlessTrivial = (trivial: ValueLike, value: Value): Value => b.eq(0).select(trivial, value);
  return [unlessTrivial(a, r), unlessTrivial(1, c), unlessTrivial(0, s), unlessTrivial(0, z)];
};

const complexGivens: Compute = ([a, b]) => {
  const over = (z: Value, real: Value): Value => mapParts(z, (part) => part.div(real));
  const size = a.abs();
  const length = hypot(size, b.abs());
  const phase = size.eq(0).select(1, over(a, size));
  const isTrivial = b.eq(0);
  return [
    isTrivial.select(a, multiply(length, phase)),
    isTrivial.select(1, size.div(length)),
    isTrivial.select(0, phase.mul(over(conjugate(b), length))),
  ];
};

export function planRotg(planner: Planner, a: GpuArray, b: GpuArray): Record<string, GpuArray> {
  const dtype = commonDType(planner.operation, { a, b });
  const shape = commonBatch(planner.operation, { a: a.shape, b: b.shape });
  const [r, c, s] = [dtype, realOf(dtype), dtype].map((own) => planner.allocate(shape, own));
  const rotation = { r, c, s, ...(isComplex(dtype) ? {} : { z: planner.allocate(shape, dtype) }) };
  mapInto(planner, isComplex(dtype) ? complexGivens : realGivens, [a, b], Object.values(rotation));
  return rotation;
}

/** What `rotg` gives. Real rotations also have `z`, from which `c` and `s` can be rebuilt. */
export type Givens<D extends BlasDType> = Results<{
  r: GpuArray<D>;
  c: GpuArray<RealOf<D>>;
  s: GpuArray<D>;
}> &
  (D[] extends (infer Real extends FloatDType)[]
    ? { readonly z: GpuArray<Real> }
    : D extends ComplexDType
      ? unknown
      : { readonly z: GpuArray<D> });

/** The `c` and `s` with which `rot` turns `[a, b]` into `[r, 0]`. */
export function rotg<D extends BlasDType>(a: GpuArray<D>, b: GpuArray<D>): Givens<D> {
  const rotation = run("rotg", planRotg, checkArray("rotg", "a", a), checkArray("rotg", "b", b));
  return results(rotation) as Givens<D>;
}

/** netlib keeps each weight within the square of this, and of its reciprocal. */
const GAMMA = 4096;

/** Enough steps of GAMMA² to bring in any finite float64. An infinite weight never comes in. */
const MOST_RESCALINGS = 45;

/** Brings a weight into range, and makes up for that in the values that it weighs. */
function rescale(weight: Variable, weighed: readonly Variable[], flag: Variable): void {
  loop(MOST_RESCALINGS, (_, exit) => {
    const size = weight.get().abs();
    const isSmall = size.gt(0).and(size.le(GAMMA ** -2));
    when(isSmall.or(size.ge(GAMMA ** 2)).not(), exit);
    const step = (power: number): Value =>
      isSmall.select(GAMMA ** power, constant(GAMMA ** -power, size.dtype));
    flag.set(-1);
    weight.set(weight.get().mul(step(2)));
    for (const value of weighed) value.set(value.get().mul(step(-1)));
  });
}

const modifiedGivens: Compute = (values) => {
  const [d1, d2, x1, y1] = values.map(widened);
  const state = [d1, d2, x1, ...[-2, 1, 0, 0, 1].map((value) => constant(value, d1.dtype))].map(
    (value) => variable(value),
  );
  const [first, second, x, flag, h11, h21, h12, h22] = state;
  const become = (...next: ValueLike[]): void => state.forEach((own, i) => own.set(next[i]));
  const fail = (): void => become(0, 0, 0, -1, 0, 0, 0, 0);

  const [p1, p2] = [d1.mul(x1), d2.mul(y1)];
  const [q1, q2] = [p1.mul(x1), p2.mul(y1)];
  const keepOrder = (): void => {
    const [lower, upper] = [y1.neg().div(x1), p2.div(p1)];
    const u = upper.mul(lower).neg().add(1);
    when(u.gt(0), () => become(d1.div(u), d2.div(u), x1.mul(u), 0, 1, lower, upper, 1), fail);
  };
  const exchange = (): void => {
    const [left, right] = [p1.div(p2), x1.div(y1)];
    const u = left.mul(right).add(1);
    when(q2.lt(0), fail, () => become(d2.div(u), d1.div(u), y1.mul(u), 1, left, -1, 1, right));
  };
  when(d1.lt(0), fail, () =>
    when(p2.ne(0), () => {
      when(q1.abs().gt(q2.abs()), keepOrder, exchange);
      rescale(first, [x, h11, h12], flag);
      rescale(second, [h21, h22], flag);
    }),
  );
  return state.map((own) => own.get());
};

export function planRotmg(planner: Planner, inputs: readonly GpuArray[]): Record<string, GpuArray> {
  const { operation } = planner;
  const [d1, d2, x1, y1] = inputs;
  const dtype = realDType(operation, { d1, d2, x1, y1 });
  const shape = commonBatch(operation, { d1: d1.shape, d2: d2.shape, x1: x1.shape, y1: y1.shape });
  const updated = range(3).map(() => planner.allocate(shape, dtype));
  const param = planner.allocate([...shape, 5], dtype);
  mapInto(planner, modifiedGivens, inputs, [
    ...updated,
    ...range(5).map((i) => param.slice("...", i)),
  ]);
  return { d1: updated[0], d2: updated[1], x1: updated[2], param };
}

/** What `rotmg` gives: the new weights and first element, and `param` for `rotm`. */
export type ModifiedGivens<D extends FloatDType> = Results<
  Record<"d1" | "d2" | "x1" | "param", GpuArray<D>>
>;

/** The modified rotation that zeroes the second element of `[√d1 · x1, √d2 · y1]`. */
export function rotmg<D extends FloatDType>(
  d1: GpuArray<D>,
  d2: GpuArray<D>,
  x1: GpuArray<D>,
  y1: GpuArray<D>,
): ModifiedGivens<D> {
  const inputs = Object.entries({ d1, d2, x1, y1 }).map(([name, input]) =>
    checkArray("rotmg", name, input),
  );
  return results(run("rotmg", planRotmg, inputs)) as ModifiedGivens<D>;
}
