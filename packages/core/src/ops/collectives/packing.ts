// From any view to the adjacent elements that a collective works on, and back.
import { run } from "../../api/arguments.js";
import { INTERNALS, type GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { DType } from "../../dtype/dtypes.js";
import { mapInto, passThrough, type Compute } from "../../kernels/map.js";
import { overlaps, resultArray } from "../../kernels/operands.js";
import { coincide } from "../../layout/overlap.js";
import type { Shape } from "../../layout/shape.js";
import { isContiguous } from "../../layout/strides.js";
import type { Encoding } from "./encodings.js";

export interface Packing {
  readonly encoding: Encoding;
  /** The result's. */
  readonly shape: Shape;
  readonly out: GpuArray | undefined;
  /** Whether this rank's elements are read, and whether it gets a result. One at least is true. */
  readonly gives: boolean;
  readonly gets: boolean;
}

function planResult(planner: Planner, x: GpuArray, shape: Shape, out?: GpuArray): GpuArray {
  return resultArray(planner, out, shape, x.dtype);
}

function planMap(planner: Planner, compute: Compute, from: GpuArray, to: GpuArray): void {
  mapInto(planner, compute, [from], [to]);
}

/**
 * Calls `exchange` with contiguous arrays that are one or do not overlap, copying only where it
 * must, and gives the result. It leaves its temporaries to the caller's scope.
 */
export function withPacked(
  operation: string,
  x: GpuArray,
  { encoding: { wire, conversion }, shape, out, gives, gets }: Packing,
  exchange: (input: GpuArray, output: GpuArray) => void,
): GpuArray | undefined {
  const dtype: DType = conversion ? wire : x.dtype;
  const allocate = (lengths: Shape): GpuArray =>
    x[INTERNALS].context.allocate(operation, lengths, dtype);
  const canTravel = (array: GpuArray): boolean =>
    !conversion && array.dtype === dtype && isContiguous(array);
  const pack = (): GpuArray => {
    const packed = allocate(x.shape);
    run(operation, planMap, conversion?.encode ?? passThrough, x, packed);
    return packed;
  };

  if (!gets) {
    // A wrong `out` is an error on every rank, so that none is left waiting for another.
    if (out) run(operation, planResult, x, shape, out);
    const input = canTravel(x) ? x : pack();
    exchange(input, input);
    return undefined;
  }
  const result = run(operation, planResult, x, shape, out);
  const output = canTravel(result) ? result : allocate(shape);
  const clashes = overlaps(x, output) && !coincide(x, output);
  exchange(!gives ? output : canTravel(x) && !clashes ? x : pack(), output);
  if (output !== result) run(operation, planMap, conversion?.decode ?? passThrough, output, result);
  return result;
}
