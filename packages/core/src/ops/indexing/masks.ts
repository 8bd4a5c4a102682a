// Selection by truth. The size of the result comes from the data, so these wait for the device.
// What they need after the wait they keep, since the caller may by then have changed or freed it.
import { checkArray, checkOptions, results, run } from "../../api/arguments.js";
import type { DTypeOption, GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Results } from "../../api/inference.js";
import type { DType } from "../../dtype/dtypes.js";
import { ShapeError, show } from "../../errors.js";
import type { IndexDType } from "../../ir/builder.js";
import { when } from "../../ir/control.js";
import { asIndex } from "../../ir/tensor.js";
import type { Value } from "../../ir/value.js";
import { bisect } from "../../kernels/bisect.js";
import { copyOf } from "../../kernels/map.js";
import { indexDTypeFor } from "../../kernels/operands.js";
import { checkCountable, checkIndexDType } from "../../kernels/reduction.js";
import { scanInto, type Scan } from "../../kernels/scan.js";
import { sweep } from "../../kernels/sweep.js";
import { variants } from "../../kernels/variants.js";
import { checkAxis, sizeOf } from "../../layout/shape.js";
import { uploadValues, type HostValues } from "./host-lists.js";
import type { AxisOption } from "./selection.js";
import { planTake } from "./take.js";

const counting = variants((dtype: IndexDType): Scan => ({
  map: ([x]) => [x.astype("bool").astype(dtype)],
  identity: () => [0],
  combine: ([a], [b]) => [a.add(b)],
}));

/** For each element of `mask` in row-major order, how many are true up to and including it. */
export function planRanks(planner: Planner, mask: GpuArray): GpuArray {
  const ranks = planner.allocate([mask.size], indexDTypeFor(planner, mask.size));
  scanInto(planner, counting(ranks.dtype), [mask.reshape(mask.size)], [ranks], 0);
  return ranks;
}

export const countOf = async (ranks: GpuArray): Promise<number> =>
  ranks.size > 0 ? Number(await ranks.slice(-1).item()) : 0;

/** Lists one coordinate of each true element: that of an axis with this row-major `stride`. */
const listCoordinates = sweep<
  { ranks: GpuArray; output: GpuArray; stride: number; length: number },
  "by element" | "by result"
>({
  name: "listCoordinates",
  fills: true,
  visit(i, { ranks, output, stride, length }, way) {
    const list = (rank: Value, flat: Value): void =>
      output.set([asIndex(rank, i)], flat.quot(stride).rem(length));
    if (way === "by result") {
      const isBefore = (flat: Value): Value => ranks.at(flat).le(i);
      return list(i, bisect(i, ranks.length(0), isBefore));
    }
    const earlier = i.eq(0).select(0, ranks.at(i.sub(1).max(0)));
    when(ranks.at(i).gt(earlier), () => list(earlier, i));
  },
});

/** Where fewer than one element in this many is true, searching for each beats visiting all. */
const SPARSE = 32;

/** `ranks` has the mask's shape here. */
export function planNonzero(
  planner: Planner,
  ranks: GpuArray,
  count: number,
  dtype: IndexDType,
): GpuArray[] {
  return ranks.shape.map((length, axis) => {
    if (dtype === "int32") checkCountable(planner, [ranks], axis);
    const output = planner.allocate([count], dtype);
    const stride = sizeOf(ranks.shape.slice(axis + 1));
    const args = { ranks: ranks.reshape(ranks.size), output, stride, length };
    if (count * SPARSE < ranks.size) listCoordinates(planner, count, args, "by result");
    else listCoordinates(planner, ranks.size, args, "by element");
    return output;
  });
}

/** The coordinates of the elements that are not zero, in row-major order: one vector for each axis. */
export async function nonzero<T extends IndexDType = "int32">(
  x: GpuArray,
  options?: DTypeOption<T>,
): Promise<Results<GpuArray<NoInfer<T>>[]>> {
  const dtype = checkIndexDType("nonzero", checkOptions("nonzero", options, ["dtype"]).dtype);
  if (checkArray("nonzero", "x", x).ndim === 0) {
    throw new ShapeError("nonzero: a 0-D array has no coordinates. Reshape it to [1].");
  }
  using ranks = run("nonzero", planRanks, x).keep();
  const count = await countOf(ranks);
  return results(
    run("nonzero", planNonzero, ranks.reshape(x.shape), count, dtype) as GpuArray<T>[],
  );
}

function planCompress(
  planner: Planner,
  ranks: GpuArray,
  count: number,
  x: GpuArray,
  axis: unknown,
): GpuArray {
  const [indices] = planNonzero(planner, ranks, count, indexDTypeFor(planner, ranks.size));
  return planTake(planner, x, indices, axis);
}

/**
 * The slices of `x` along an axis, or with no axis its flattened elements, at which the vector
 * `condition` is true or not zero. Slices past the end of `condition` are left out.
 */
export function compress<D extends DType>(
  condition: GpuArray | HostValues,
  x: GpuArray<D>,
  options?: AxisOption,
): Promise<GpuArray<D>>;
// The last signature is the one that `Parameters` gives, so it stays with arrays.
export function compress<D extends DType>(
  condition: GpuArray,
  x: GpuArray<D>,
  options?: AxisOption,
): Promise<GpuArray<D>>;
export async function compress(
  condition: unknown,
  x: GpuArray,
  options?: AxisOption,
): Promise<GpuArray> {
  const { axis } = checkOptions("compress", options, ["axis"]);
  const { shape, size, ndim } = checkArray("compress", "x", x);
  const length = axis === undefined ? size : shape[checkAxis("compress", axis, ndim)];
  using listed = uploadValues("compress", x, condition);
  const mask = listed ?? checkArray("compress", "condition", condition);
  if (mask.ndim !== 1 || mask.size > length) {
    throw new ShapeError(
      `compress: condition has shape ${show(mask.shape)}, but must be a vector of at most ` +
        `${length} elements. Reshape or slice it.`,
    );
  }
  using ranks = run("compress", planRanks, mask).keep();
  using source = run("compress", copyOf, x).keep();
  return run("compress", planCompress, ranks, await countOf(ranks), source, axis);
}
