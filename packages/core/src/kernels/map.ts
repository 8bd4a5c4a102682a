// The elementwise engine: any function of broadcast inputs, on any layout.
import { isGpuArray, type GpuArray } from "../api/array.js";
import type { Planner, Work } from "../api/context.js";
import { ScalarArgument, type Input } from "../api/launch.js";
import type { DType } from "../dtype/dtypes.js";
import { accessAlong } from "../layout/access.js";
import { coincide } from "../layout/overlap.js";
import { ceilDiv, range, sizeOf, type Shape } from "../layout/shape.js";
import {
  collapse,
  inMemoryOrder,
  pickAxes,
  unspread,
  type Layout,
  type Order,
} from "../layout/strides.js";
import {
  mapTemplate,
  SQUARE,
  stripTemplate,
  transposeTemplate,
  type Compute,
  type MapOperands,
} from "./map-kernels.js";
import { overlaps, runWidth, spread, withLayout } from "./operands.js";

export type { Compute };

/** With more, the loads of a tall strip would not fit in registers. */
const FEW_INPUTS = 6;

function walkInOrder(planner: Planner, compute: Compute<unknown>, operands: MapOperands): void {
  const { input, output, extras } = operands;
  const { shape, size } = output[0];
  const last = shape.length - 1;
  const widest = runWidth(planner, [...input, ...output]);
  const fits = (width: number): boolean =>
    (last === 0 || shape[last] % width === 0) &&
    output.every((array) => accessAlong(array, last, width) === "vector");
  const { groupSize, vectorWidth, vectorsPerThread: batches } = planner.profile;
  const width = [widest, vectorWidth].find(fits) ?? 1;
  const height = batches === 1 && input.filter(isGpuArray).length <= FEW_INPUTS ? 8 : 4;
  const across = ceilDiv(shape[last], groupSize);
  const fillsStrips =
    last > 0 && shape[last - 1] >= 4 * height && across * groupSize <= 1.125 * shape[last];
  if (width === 1 && fillsStrips) {
    const strips = ceilDiv(shape[last - 1], height);
    const grid = [...shape.slice(0, -2), strips, ceilDiv(across, batches)];
    return planner.launch(stripTemplate, {
      args: { ...operands, grid },
      spec: { compute, height, batches },
      groups: sizeOf(grid),
    });
  }
  const runs = Math.floor(size / width);
  // A thread that takes one element could not keep a GPU's memory busy.
  const batch = batches === 1 ? ceilDiv(vectorWidth, width) : 1;
  planner.launch(mapTemplate, {
    args: { input, output, extras, runs, runsPerRow: Math.floor(shape[last] / width) },
    spec: {
      compute,
      width,
      access: input.map((x) => accessAlong(spread(planner, x, shape), last, width)),
      batch,
      batches,
      hasTail: size % width !== 0,
    },
    groups: Math.max(1, ceilDiv(runs, groupSize * batch * batches)),
  });
}

/** The axis along which a layout's neighbours are closest in memory. */
const closestAxis = (layout: Layout): number =>
  inMemoryOrder(layout, range(layout.shape.length)).at(-1) ?? 0;

function walkInTiles(planner: Planner, compute: Compute<unknown>, operands: MapOperands): void {
  const { input, output } = operands;
  const { shape } = output[0];
  const [row, column] = [shape.length - 2, shape.length - 1];
  const isVectorised =
    shape.slice(row).every((length) => length % SQUARE === 0) &&
    output.every((array) => accessAlong(array, column, SQUARE) === "vector");
  const width = isVectorised ? SQUARE : 1;
  const layouts = input.map((x) => spread(planner, x, shape));
  const isCrossed = layouts.map((layout) => closestAxis(layout) === row);
  const { tileThreads } = planner.profile;
  const side = tileThreads * SQUARE;
  const grid = shape.map((length, axis) => (axis < row ? length : ceilDiv(length, side)));
  planner.launch(transposeTemplate, {
    args: { ...operands, grid },
    spec: {
      compute,
      width,
      access: layouts.map((layout, i) => accessAlong(layout, isCrossed[i] ? row : column, width)),
      isCrossed,
    },
    groups: sizeOf(grid),
    groupSize: tileThreads ** 2,
  });
}

/** An axis that some input would rather be walked along than the last, if tiles are worth it. */
function crossAxis({ profile }: Planner, arrays: readonly Layout[]): number | undefined {
  const isLong = (length: number): boolean => length >= 2 * profile.tileThreads;
  for (const layout of arrays) {
    const { shape, strides } = layout;
    const [axis, last] = [closestAxis(layout), shape.length - 1];
    if (axis !== last && strides[last] !== 0 && isLong(shape[axis]) && isLong(shape[last]))
      return axis;
  }
  return undefined;
}

/** A function of broadcast inputs, none of which overlaps an output other than element for element. */
export class MapWork implements Work {
  constructor(
    readonly compute: Compute<unknown>,
    readonly inputs: readonly Input[],
    readonly outputs: readonly GpuArray[],
    readonly extras: unknown,
  ) {}

  launch(planner: Planner): void {
    launchMap(planner, this);
  }
}

/**
 * Fills `outputs`, which have one shape, from `inputs` broadcast to it. Inputs may overlap the
 * outputs, but arrays among `extras` must not.
 */
export function mapInto<Extras = undefined>(
  planner: Planner,
  compute: Compute<Extras>,
  given: readonly Input[],
  outputs: readonly GpuArray[],
  extras?: Extras,
): void {
  const { shape, size } = outputs[0];
  for (const input of given) spread(planner, input, shape);
  if (size === 0) return;
  const inputs = given.map((input) => apartFrom(planner, input, outputs, "unless aligned"));
  planner.defer(new MapWork(compute as Compute<unknown>, inputs, outputs, extras));
}

function launchMap(planner: Planner, { compute, inputs, outputs, extras }: MapWork): void {
  const { shape, ndim } = outputs[0];
  const order = inMemoryOrder(outputs[0], range(ndim));
  const spreads = [...inputs, ...outputs].map((input) =>
    pickAxes(spread(planner, input, shape), order),
  );
  const layouts = collapse(spreads);
  const cross = crossAxis(
    planner,
    layouts.filter((_, i) => isGpuArray(inputs[i])),
  );
  const axes = range(layouts[0].shape.length);
  const walked = cross === undefined ? axes : axes.toSpliced(cross, 1).toSpliced(-1, 0, cross);
  const relaid = <T extends Input>(some: readonly T[], first: number): T[] =>
    some.map((x, i) => withLayout(planner, x, pickAxes(layouts[first + i], walked)));
  const walk = cross === undefined ? walkInOrder : walkInTiles;
  walk(planner, compute, {
    input: relaid(inputs, 0),
    output: relaid(outputs, inputs.length),
    extras,
  });
}

/** Each output is its input, converted to the output's dtype. */
export const passThrough: Compute = (values) => values;

export function copyOf<A extends GpuArray>(planner: Planner, x: A, order?: Order): A {
  const copy = planner.allocate(x.shape, x.dtype, order);
  mapInto(planner, passThrough, [x], [copy]);
  return copy as A;
}

export function zerosOf(planner: Planner, shape: Shape, dtype: DType): GpuArray {
  const zeros = planner.allocate(shape, dtype);
  mapInto(planner, passThrough, [new ScalarArgument(0)], [zeros]);
  return zeros;
}

/**
 * `input`, or a copy if writing `outputs` could change it. With `"unless aligned"`, an input that is
 * the output element for element needs no copy, because each thread reads its own before it writes.
 */
export function apartFrom<T extends Input>(
  planner: Planner,
  input: T,
  outputs: readonly GpuArray[],
  when: "always" | "unless aligned" = "always",
): T {
  if (!isGpuArray(input)) return input;
  const clashes = (output: GpuArray): boolean =>
    overlaps(input, output) &&
    (when === "always" || !coincide(spread(planner, input, output.shape), output));
  if (!outputs.some(clashes)) return input;
  const copy = copyOf(planner, withLayout(planner, input, unspread(input)));
  return withLayout(planner, copy, spread(planner, copy, input.shape));
}
