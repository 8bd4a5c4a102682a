// What the routines that change two vectors at once share.
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Input } from "../../api/launch.js";
import { ShapeError, show } from "../../errors.js";
import { mapInto, passThrough, type Compute } from "../../kernels/map.js";
import { checkWritable, overlaps } from "../../kernels/operands.js";
import { sameShape, type Shape } from "../../layout/shape.js";
import { commonBatch, commonDType, lengthOf } from "../arguments.js";

export function checkPair(routine: string, x: GpuArray, y: GpuArray): void {
  commonDType(routine, { x, y });
  lengthOf(routine, "x", x);
  if (!sameShape(x.shape, y.shape)) {
    throw new ShapeError(
      `${routine}: y must have the shape of x, ${show(x.shape)}, not ${show(y.shape)}.`,
    );
  }
  checkWritable(`${routine}: x`, x);
  checkWritable(`${routine}: y`, y);
}

/** Checks that the batch axes of a setting broadcast to those of the pair. */
export function checkSettingBatch(routine: string, name: string, own: Shape, x: GpuArray): void {
  const batch = x.shape.slice(0, -1);
  if (sameShape(commonBatch(routine, { x: batch, [name]: own }), batch)) return;
  throw new ShapeError(
    `${routine}: ${name} has batch axes ${show(own)}, but x and y have only ${show(batch)}.`,
  );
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
