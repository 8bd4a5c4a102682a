// Several arrays, spread over one shape.
import {
  checkArray,
  checkArraysAndOptions,
  checkChoice,
  checkFlag,
  results,
  run,
} from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Results } from "../../api/inference.js";
import { ShapeError, show } from "../../errors.js";
import { copyOf } from "../../kernels/map.js";
import { broadcastShapes, checkShape } from "../../layout/shape.js";
import { broadcast } from "../../layout/strides.js";
import { readOnlyView } from "./views.js";

/** Read-only views of the arrays, all in the shape that they broadcast to. */
export function broadcastArrays<A extends readonly GpuArray[]>(...arrays: A): Results<A> {
  const name = "broadcastArrays";
  const shapes = arrays.map((x) => checkArray(name, "each operand", x).shape);
  const shape = broadcastShapes(name, shapes);
  const views: readonly GpuArray[] = arrays.map((x) =>
    readOnlyView(name, x, broadcast(name, x, shape)),
  );
  return results(views as A);
}

export interface MeshgridOptions {
  /** With `"xy"`, the default, the first vector runs across and the second down. `"ij"` keeps their order. */
  readonly indexing?: "xy" | "ij";
  /** Gives each result length 1 along all axes but its own, so that it broadcasts. */
  readonly sparse?: boolean;
  /** With `false`, the results are read-only views. */
  readonly copy?: boolean;
}

function gridViews(vectors: readonly GpuArray[], indexing: string, sparse: boolean): GpuArray[] {
  const swaps = indexing === "xy" && vectors.length > 1;
  const axes = vectors.map((_, i) => (swaps && i < 2 ? 1 - i : i));
  return vectors.map((x, i) => {
    const lengths = axes.map((other) => (sparse && other !== i ? 1 : vectors[other].size));
    return readOnlyView("meshgrid", x, {
      shape: checkShape("meshgrid", lengths),
      strides: axes.map((other) => (other === i ? (x.strides[0] ?? 0) : 0)),
      offset: x.offset,
    });
  });
}

const planMeshgrid = (planner: Planner, ...grid: Parameters<typeof gridViews>): GpuArray[] =>
  gridViews(...grid).map((view) => copyOf(planner, view));

/** The coordinates of every point of a grid: one array for each vector, in that vector's dtype. */
export function meshgrid<A extends readonly GpuArray[]>(...vectors: A): Results<A>;
export function meshgrid<A extends readonly GpuArray[]>(
  ...args: [...vectors: A, options: MeshgridOptions | undefined]
): Results<A>;
export function meshgrid(...args: unknown[]): Results<GpuArray[]> {
  const name = "meshgrid";
  const [vectors, { indexing = "xy", sparse = false, copy = true }] =
    checkArraysAndOptions<MeshgridOptions>(name, args, ["indexing", "sparse", "copy"]);
  checkChoice(name, "indexing", indexing, ["xy", "ij"]);
  checkFlag(name, "sparse", sparse);
  const misfit = vectors.find(({ ndim }) => ndim > 1);
  if (misfit)
    throw new ShapeError(`${name}: expected vectors, not shape ${show(misfit.shape)}. Use ravel.`);
  const copies = checkFlag(name, "copy", copy) && vectors.length > 0;
  return results(
    copies
      ? run(name, planMeshgrid, vectors, indexing, sparse)
      : gridViews(vectors, indexing, sparse),
  );
}
