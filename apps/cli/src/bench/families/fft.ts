// A complex input is built from two real ones. bench/runners/fourier.py does the same.
import { complex, imag, real, type GpuArray } from "@gpuarray/core";
import { fft, fft2, fftn, rfft } from "@gpuarray/fft";
import { bytesOf, input, sizeOf, type Elements } from "../inputs.js";
import { TOLERANCE, type Oracle } from "../probes.js";
import type { Workload } from "../workload.js";

const CALLS = { fft, fft2, fftn, rfft };

/** One term of a transform along all axes from `axis` on, at the coordinates `at` of the earlier ones. */
function termOf(
  parts: readonly Elements[],
  shape: readonly number[],
  index: readonly number[],
  at: readonly number[],
): [re: number, im: number] {
  const axis = at.length;
  const angle = (-2 * Math.PI * index[axis]) / shape[axis];
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const here = [...at, 0];
  let [re, im] = [0, 0];
  // Horner's rule, in the root of unity.
  for (here[axis] = shape[axis] - 1; here[axis] >= 0; here[axis]--) {
    const [x, y] =
      here.length < shape.length
        ? termOf(parts, shape, index, here)
        : [parts[0](...here), parts[1]?.(...here) ?? 0];
    [re, im] = [re * cos - im * sin + x, re * sin + im * cos + y];
  }
  return [re, im];
}

/** `fft` and `rfft` transform the last axis, and the others all of them. */
export function transforming(operation: keyof typeof CALLS, shape: readonly number[]): Workload {
  const isReal = operation === "rfft";
  const inputs = (isReal ? [shape] : [shape, shape]).map((own) => input(own, { low: -1 }));
  const batchRank = isReal || operation === "fft" ? shape.length - 1 : 0;
  const terms = isReal ? shape.with(-1, Math.floor(shape[batchRank] / 2) + 1) : shape;
  const magnitude = Math.sqrt(sizeOf(shape.slice(batchRank)));
  const oracle: Oracle = (parts, pick) => {
    const index = terms.map(pick);
    return termOf(parts, shape, index, index.slice(0, batchRank)).map((value, output) => ({
      output,
      index,
      value,
      tolerance: TOLERANCE.float32,
      magnitude,
    }));
  };
  return {
    name: `${operation}, ${shape.join(batchRank > 0 ? " rows of " : "×")}`,
    operation,
    inputs,
    work: { bytes: bytesOf(...inputs) + 8 * sizeOf(terms) },
    oracle,
    start([re, im], { own }) {
      const x = isReal ? re : own(complex(re, im));
      const call = (): GpuArray => CALLS[operation](x);
      return {
        step: () => call().dispose(),
        outputs() {
          using y = call();
          return [own(real(y)), own(imag(y))];
        },
      };
    },
  };
}
