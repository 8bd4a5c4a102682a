// `pad` and `roll` both shift an array, and differ in what they find beyond its borders.
import { checkArray, checkChoice, checkInteger, checkOptions, run } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import { asOneStep, type Planner } from "../../api/context.js";
import { Positions, ScalarArgument } from "../../api/launch.js";
import type { DType } from "../../dtype/dtypes.js";
import { checkFits, isScalar, type Scalar } from "../../dtype/scalars.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { computeIf } from "../../ir/control.js";
import { constant } from "../../ir/machine.js";
import type { Value } from "../../ir/value.js";
import { mapInto, passThrough, type Compute } from "../../kernels/map.js";
import { checkAxis, checkShape, range, type Axes, type Shape } from "../../layout/shape.js";

const MODES = ["constant", "edge", "reflect", "symmetric", "wrap"] as const;

/** What `pad` puts beyond the borders of an array. */
export type PadMode = (typeof MODES)[number];

/** The modes that take their elements from the array. */
type Extension = Exclude<PadMode, "constant">;

function modulo(i: Value, period: Value): Value {
  const rest = i.rem(period);
  return rest.lt(0).select(rest.add(period), rest);
}

/** The index that stands in for `i`, which lies outside an axis of length `n`. */
const STAND_INS: Readonly<Record<Extension, (i: Value, n: Value) => Value>> = {
  edge: (i, n) => i.max(0).min(n.sub(1)),
  wrap: modulo,
  reflect(i, n) {
    const period = n.sub(1).mul(2).max(1);
    const phase = modulo(i, period);
    return phase.min(period.sub(phase));
  },
  symmetric(i, n) {
    const period = n.mul(2);
    const phase = modulo(i, period);
    return phase.min(period.sub(1).sub(phase));
  },
};

const isInside = (i: Value, length: Value): Value => i.ge(0).and(i.lt(length));

const extend: Compute<{ x: GpuArray; mode: Extension }> = (coordinates, { x, mode }) => {
  const inside = coordinates.map((i, axis) =>
    computeIf(isInside(i, x.length(axis)).not(), i, () => STAND_INS[mode](i, x.length(axis))),
  );
  return [x.at(...inside)];
};

/** `extend` for coordinates that fall short by less than a length. With no branch, loads stay in flight together. */
const turn: Compute<{ x: GpuArray }> = (coordinates, { x }) => [
  x.at(...coordinates.map((i, axis) => i.lt(0).select(i.add(x.length(axis)), i))),
];

const surround: Compute<{ x: GpuArray; fill: ScalarArgument }> = (coordinates, { x, fill }) => {
  const isKept = coordinates.reduce<Value>(
    (all, i, axis) => all.and(isInside(i, x.length(axis))),
    constant(true, "bool"),
  );
  return [computeIf(isKept, fill.at().astype(x.dtype), () => x.at(...coordinates))];
};

/** For each axis, an input that gives each element's coordinate, less that axis's shift. */
const shiftedCoordinates = (shape: Shape, shifts: readonly number[]): Positions[] =>
  shifts.map(
    (shift, axis) =>
      new Positions({
        shape,
        strides: shape.map((_, other) => (other === axis ? 1 : 0)),
        offset: -shift,
      }),
  );

type Widths = readonly [before: number, after: number];

export const planPad = /* @__PURE__ */ asOneStep(function (
  planner: Planner,
  x: GpuArray,
  widths: readonly Widths[],
  mode: PadMode,
  fill: ScalarArgument,
): GpuArray {
  const { operation } = planner;
  const lengths = widths.map(([before, after], axis) => before + x.shape[axis] + after);
  const result = planner.allocate(checkShape(operation, lengths), x.dtype);
  const coordinates = shiftedCoordinates(
    result.shape,
    widths.map(([before]) => before),
  );
  if (mode === "constant") {
    checkFits(operation, fill.value, x.dtype);
    if (x.size === 0) mapInto(planner, passThrough, [fill], [result]);
    else mapInto(planner, surround, coordinates, [result], { x, fill });
  } else if (x.shape.some((length, axis) => length === 0 && lengths[axis] > 0)) {
    throw new ShapeError(
      `${operation}: mode ${show(mode)} cannot extend an empty axis of shape ${show(x.shape)}. ` +
        `Use "constant".`,
    );
  } else {
    mapInto(planner, extend, coordinates, [result], { x, mode });
  }
  return result;
});

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? Array.from(value) : [value]);

/** Widths broadcast to a pair for each axis, as in NumPy. */
function checkWidths(widths: unknown, rank: number): Widths[] {
  const rows = listOf(widths).some(Array.isArray) ? listOf(widths).map(listOf) : [listOf(widths)];
  if (![1, rank].includes(rows.length) || rows.some(({ length }) => length < 1 || length > 2)) {
    throw new ArgumentError(
      `pad: expected a width, [before, after], or such a pair for each of ${rank} axes, ` +
        `not ${show(widths)}.`,
    );
  }
  const checked = rows.map((row) =>
    row.map((width) => checkInteger("pad", "each width", width, 0)),
  );
  return range(rank).map((axis) => {
    const row = checked[axis % checked.length];
    return [row[0], row[row.length - 1]];
  });
}

export interface PadOptions {
  /** `"constant"` by default. */
  readonly mode?: PadMode;
  /** What the `"constant"` mode pads with; 0 by default. */
  readonly constantValues?: Scalar;
}

/**
 * Adds elements around an array. `widths` is one width for every side, `[before, after]` for every
 * axis, or a list of such pairs. After `[1, 2, 3]`, `"edge"` goes on with 3, 3, `"reflect"` with
 * 2, 1, `"symmetric"` with 3, 2, and `"wrap"` with 1, 2.
 */
export function pad<D extends DType>(
  x: GpuArray<D>,
  widths: number | readonly number[] | readonly (readonly number[])[],
  options?: PadOptions,
): GpuArray<D> {
  const checked = checkOptions("pad", options, ["mode", "constantValues"]);
  const { mode = "constant", constantValues = 0 } = checked;
  checkChoice("pad", "mode", mode, MODES);
  if (!isScalar(constantValues)) {
    throw new ArgumentError(`pad: constantValues must be a scalar, not ${show(constantValues)}.`);
  }
  if (mode !== "constant" && checked.constantValues !== undefined) {
    throw new ArgumentError(`pad: mode ${show(mode)} has no use for constantValues. Leave it out.`);
  }
  const pairs = checkWidths(widths, checkArray("pad", "x", x).ndim);
  return run("pad", planPad, x, pairs, mode, new ScalarArgument(constantValues)) as GpuArray<D>;
}

/** `shifts` has one item, from 0 up to the length, for each of `shape`'s axes, which are those of `x` or a flat one. */
export function planRoll(
  planner: Planner,
  x: GpuArray,
  shape: Shape,
  shifts: readonly number[],
): GpuArray {
  const result = planner.allocate(shape, x.dtype);
  mapInto(planner, turn, shiftedCoordinates(shape, shifts), [result], { x: x.reshape(shape) });
  return result.reshape(x.shape);
}

/**
 * Shifts elements along `axis`, and brings those that leave one end back in at the other. Lists of
 * shifts and of axes broadcast. Without an axis, elements move in row-major order.
 */
export function roll<D extends DType>(
  x: GpuArray<D>,
  shift: number | readonly number[],
  options?: { readonly axis?: Axes },
): GpuArray<D> {
  const { axis } = checkOptions("roll", options, ["axis"]);
  checkArray("roll", "x", x);
  const shape = axis === undefined ? [x.size] : x.shape;
  const axes = axis === undefined ? [0] : listOf(axis).map((own) => checkAxis("roll", own, x.ndim));
  const steps = listOf(shift).map((step) => checkInteger("roll", "each shift", step));
  const count = axes.length === 1 ? steps.length : axes.length;
  if (steps.length !== count && steps.length !== 1) {
    throw new ArgumentError(
      `roll: shifts ${show(shift)} do not match axes ${show(axis)}. Give one, or one for each.`,
    );
  }
  const shifts = shape.map(() => 0);
  for (let i = 0; i < count && x.size > 0; i++) {
    const own = axes[i % axes.length];
    shifts[own] = (shifts[own] + shape[own] + (steps[i % steps.length] % shape[own])) % shape[own];
  }
  return run("roll", planRoll, x, shape, shifts) as GpuArray<D>;
}
