import {
  checkArray,
  checkChoice,
  checkOperand,
  checkOptions,
  results,
  run,
} from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Results } from "../../api/inference.js";
import { Positions, type ScalarArgument } from "../../api/launch.js";
import type { DType } from "../../dtype/dtypes.js";
import type { InexactOf } from "../../dtype/inference.js";
import { inexactOf, realOf, workingOf } from "../../dtype/promotion.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { mapParts } from "../../ir/complex-parts.js";
import { computeIf } from "../../ir/control.js";
import type { Value } from "../../ir/value.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { layoutOf } from "../../kernels/operands.js";
import { checkAxes } from "../../layout/shape.js";
import { moveaxis } from "../shapes/views.js";
import { checkCoordinates, gap } from "./samples.js";

export interface GradientOptions {
  /** The distance between samples (1), or a vector of their coordinates. A list has one for each axis. */
  readonly spacing?: number | GpuArray | readonly (number | GpuArray)[];
  /** Whether the slope at each end comes from a line (1, the default) or a parabola (2). */
  readonly edgeOrder?: 1 | 2;
}

type Spacing = GpuArray | ScalarArgument;

interface Curves {
  /** With the axis to go along first. */
  readonly f: GpuArray;
  readonly spacing: Spacing;
  readonly hasCurvedEnds: boolean;
}

/** The slope at sample `i` of the curve that starts `origin` elements into `f`. */
const slopeAt: Compute<Curves> = ([i, origin], { f, spacing, hasCurvedEnds }) => {
  const dtype = workingOf(inexactOf(f.dtype));
  const real = realOf(dtype);
  const isEven = spacing.geometry.rank === 0;
  const width = (from: Value, to: Value): Value =>
    isEven
      ? to.sub(from).astype(real).mul(spacing.at().astype(real))
      : gap(spacing.at(from), spacing.at(to), real);
  const height = (j: Value): Value => f.load(f.locate([j]).add(origin));
  const chord = (from: Value, to: Value): Value =>
    mapParts(gap(height(from), height(to), dtype), (rise) => rise.div(width(from, to)));

  const last = f.length(0).sub(1);
  const parabola = (): Value => {
    const middle = i.max(1).min(last.sub(1));
    const [before, after] = [middle.sub(1), middle.add(1)];
    const weights = [width(i, middle).add(width(i, after)), width(before, i).add(width(middle, i))];
    const [left, right] = [chord(before, middle), chord(middle, after)].map((slope, side) =>
      mapParts(slope, (part) => part.mul(weights[side].div(width(before, after)))),
    );
    return left.add(right);
  };
  if (!isEven && hasCurvedEnds) return [parabola()];
  // Between evenly spaced neighbours, the chord has the parabola's slope.
  const straight = chord(i.sub(1).max(0), i.add(1).min(last));
  if (isEven && !hasCurvedEnds) return [straight];
  const isEnd = i.eq(0).or(i.eq(last));
  return [computeIf(isEven ? isEnd : isEnd.not(), straight, parabola)];
};

function checkAlong({ shape }: GpuArray, axis: number, spacing: Spacing, edgeOrder: number): void {
  if (shape[axis] <= edgeOrder) {
    throw new ShapeError(
      `gradient: edgeOrder ${edgeOrder} needs ${edgeOrder + 1} samples or more, but axis ${axis} of ` +
        `shape ${show(shape)} has ${shape[axis]}.`,
    );
  }
  checkCoordinates("gradient", "spacing", spacing);
  const given = layoutOf(spacing).shape;
  if (given.length === 0 || (given.length === 1 && given[0] === shape[axis])) return;
  throw new ShapeError(
    `gradient: axis ${axis} needs one distance, or a vector of ${shape[axis]} coordinates, not ` +
      `spacing of shape ${show(given)}.`,
  );
}

export function planGradient(
  planner: Planner,
  f: GpuArray,
  axes: readonly number[],
  spacings: readonly Spacing[],
  edgeOrder: number,
): GpuArray[] {
  const { shape, strides } = f;
  return axes.map((axis, i) => {
    const spacing = spacings[i % spacings.length];
    checkAlong(f, axis, spacing, edgeOrder);
    const result = planner.allocate(shape, inexactOf(f.dtype));
    const inputs = [shape.map((_, other) => Number(other === axis)), strides.with(axis, 0)].map(
      (steps) => new Positions({ shape, strides: steps, offset: 0 }),
    );
    const curves = { f: moveaxis(f, axis, 0), spacing, hasCurvedEnds: edgeOrder === 2 };
    mapInto(planner, slopeAt, inputs, [result], curves);
    return result;
  });
}

/** The derivative of samples along one axis: by central differences, and one-sided ones at the ends. */
export function gradient<D extends DType>(
  f: GpuArray<D>,
  options: GradientOptions & { readonly axis: number },
): GpuArray<InexactOf<D>>;
/** A list of the derivatives along some axes, or along all. It is a list even for a vector. */
export function gradient<D extends DType>(
  f: GpuArray<D>,
  options?: GradientOptions & { readonly axis?: readonly number[] },
): Results<GpuArray<InexactOf<D>>[]>;
export function gradient(
  f: GpuArray,
  options?: GradientOptions & { readonly axis?: number | readonly number[] },
): GpuArray | Results<GpuArray[]> {
  const name = "gradient";
  const checked = checkOptions(name, options, ["axis", "spacing", "edgeOrder"]);
  const { axis, spacing = 1, edgeOrder = 1 } = checked;
  const axes = checkAxes(name, axis, checkArray(name, "f", f).ndim);
  if (Array.isArray(spacing) && spacing.length !== axes.length) {
    throw new ArgumentError(
      `${name}: a list for spacing needs an item for each of ${axes.length} axes, not ` +
        `${spacing.length}. Pass coordinates as a GpuArray.`,
    );
  }
  const spacings = Array.from(Array.isArray(spacing) ? spacing : [spacing], (own) =>
    checkOperand(name, "spacing", own),
  );
  checkChoice(name, "edgeOrder", edgeOrder, [1, 2]);
  const slopes = run(name, planGradient, f, axes, spacings, edgeOrder);
  return typeof axis === "number" ? slopes[0] : results(slopes);
}
