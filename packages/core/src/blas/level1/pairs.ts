// What the routines that change two vectors at once share.
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Input } from "../../api/launch.js";
import { ShapeError, show } from "../../errors.js";
import { mapInto, passThrough, type Compute } from "../../kernels/map.js";
import { checkWritable, overlaps } from "../../kernels/operands.js";
import { sameShape } from "../../layout/shape.js";
import { commonDType, lengthOf } from "../arguments.js";

export function checkPair(routine: string, x: GpuArray, y: GpuArray): void {
  commonDType(routine, { x, y });
  lengthOf(routine, "x", x);
  if (!sameShape(x.shape, y.shape)) {
    throw new ShapeError(
      `${routine}: y must have the shape of x, ${show(x.shape)}, not ${show(y.shape)}.`,
    );
  }
  checkWritable(routine, x);
  checkWritable(routine, y);
}

/** `[x, y] = compute(x, y, ...settings)`. An element that is in both ends with its value as `y`. */
export function updatePair(
  planner: Planner,
  compute: Compute,
  x: GpuArray,
  y: GpuArray,
  settings: readonly Input[] = [],
): void {
  const pair = [x, y];
  const inputs = [x, y, ...settings];
  if (!overlaps(x, y)) return mapInto(planner, compute, inputs, pair);
  const results = pair.map(({ shape, dtype }) => planner.allocate(shape, dtype));
  mapInto(planner, compute, inputs, results);
  pair.forEach((vector, i) => mapInto(planner, passThrough, [results[i]], [vector]));
}
