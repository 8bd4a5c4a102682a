// Symmetric windows that taper a signal. Each sum of cosines is a polynomial in sin², exact at the ends.
import { checkDevice, checkInteger, checkOptions } from "../../api/arguments.js";
import type { DTypeOption, GpuArray } from "../../api/array.js";
import type { Device } from "../../api/device.js";
import type { InexactDType } from "../../dtype/dtypes.js";
import { realOf } from "../../dtype/promotion.js";
import { sin } from "../../ir/maths/trigonometric.js";
import type { Compute } from "../../kernels/map.js";
import { checkFractional, fillRange } from "../arrays/ranges.js";

const taperIn =
  (dtype: "float32" | "float64"): Compute =>
  ([i, last, step, c0, c1, c2]) => {
    // Counting from the nearer end makes the halves equal bit for bit.
    const sine = sin(i.min(last.astype(i.dtype).sub(i)).astype(dtype).mul(step));
    const square = sine.mul(sine);
    return [square.mul(c2).add(c1).mul(square).add(c0)];
  };

const singleTaper = /* @__PURE__ */ taperIn("float32");
const doubleTaper = /* @__PURE__ */ taperIn("float64");

type Taper = <D extends InexactDType = "float32">(
  device: Device,
  length: number,
  options?: DTypeOption<D>,
) => GpuArray<NoInfer<D>>;

const taper = (name: string, coefficients: readonly number[]): Taper =>
  ((device, length, options) => {
    const context = checkDevice(name, device);
    const { dtype: wanted = "float32" } = checkOptions(name, options, ["dtype"]);
    const dtype = checkFractional(name, wanted);
    const last = checkInteger(name, "length", length, 0) - 1;
    const numbers = last > 0 ? [last, Math.PI / last, ...coefficients] : [0, 0, 1, 0, 0];
    const compute = realOf(dtype) === "float64" ? doubleTaper : singleTaper;
    return fillRange(name, context, length, dtype, compute, numbers);
  }) as Taper;

/** The Hann window, 0.5 − 0.5·cos θ, as θ goes from 0 to 2π. A window of length 1 is `[1]`. */
export const hanning = /* @__PURE__ */ taper("hanning", [0, 1, 0]);

/** The Hamming window, 0.54 − 0.46·cos θ, as θ goes from 0 to 2π. */
export const hamming = /* @__PURE__ */ taper("hamming", [0.08, 0.92, 0]);

/** The Blackman window, 0.42 − 0.5·cos θ + 0.08·cos 2θ, as θ goes from 0 to 2π. */
export const blackman = /* @__PURE__ */ taper("blackman", [0, 0.36, 0.64]);
