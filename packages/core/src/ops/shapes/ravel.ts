import { checkArray, checkOptions, run, viewOf } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { DType } from "../../dtype/dtypes.js";
import { reshaped, transposed, type Order } from "../../layout/strides.js";
import { checkOrder, planReshape } from "../arrays/copying.js";

/** The elements as a vector, in row-major or another `order`. It is a view where strides allow, else a copy. */
export function ravel<D extends DType>(
  x: GpuArray<D>,
  options?: { readonly order?: Order },
): GpuArray<D> {
  const order = checkOrder("ravel", checkOptions("ravel", options, ["order"]).order);
  const { size } = checkArray("ravel", "x", x);
  const source = order === "C" ? x : viewOf("ravel", x, transposed(x));
  const layout = reshaped(source, [size]);
  if (layout) return viewOf("ravel", x, layout);
  return run("ravel", planReshape, source, [size]) as GpuArray<D>;
}
