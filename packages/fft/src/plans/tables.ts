// Roots of unity, worked out in float64 and rounded once. A device's own sines may be far looser.
import type { ComplexDType, Device, GpuArray } from "@gpuarray/core";
import { cachedTable } from "@gpuarray/core/library";
import { product, rootOfUnity, withSpans } from "../integers.js";
import { FINE_ROOTS } from "../kernels/roots.js";

/** `rootAt` is called for each index in turn. */
function upload(
  device: Device,
  dtype: ComplexDType,
  length: number,
  rootAt: (index: number) => [re: number, im: number],
): GpuArray {
  // A table that the device has no room for is refused before the host works it out.
  device.empty(length, { dtype }).dispose();
  const parts = new (dtype === "complex64" ? Float32Array : Float64Array)(2 * length);
  for (let i = 0; i < length; i++) [parts[2 * i], parts[2 * i + 1]] = rootAt(i);
  return device.array(parts, { dtype });
}

/** Input q of a stage's butterflies finds its twiddles from q · span on, so no two stages meet. */
function twiddleAt(stages: ReturnType<typeof withSpans>, i: number): [re: number, im: number] {
  const { radix, span } = stages.findLast((stage) => stage.span <= i) ?? stages[0];
  return rootOfUnity(Math.floor(i / span) * (i % span), span * radix);
}

/** For the stages of a tile, and then for the same radices in reverse. */
export const twiddles = cachedTable((device, dtype: ComplexDType, ...radices: number[]) => {
  const [length, rounds] = [product(radices), [radices, radices.toReversed()].map(withSpans)];
  return upload(device, dtype, 2 * length, (i) =>
    twiddleAt(rounds[i < length ? 0 : 1], i % length),
  );
});

/** The `n`th roots, as `rootAt` reads them. */
export const roots = cachedTable((device, dtype: ComplexDType, n: number) =>
  upload(device, dtype, FINE_ROOTS + Math.ceil(n / FINE_ROOTS), (i) =>
    rootOfUnity(i < FINE_ROOTS ? i : (i - FINE_ROOTS) * FINE_ROOTS, n),
  ),
);

/** exp(−πi·j²/n) for each j below `n`. */
export const chirp = cachedTable((device, dtype: ComplexDType, n: number) => {
  // The square itself could pass 2⁵³.
  let square = 0;
  return upload(device, dtype, n, (j) => {
    const root = rootOfUnity(square, 2 * n);
    square = (square + 2 * j + 1) % (2 * n);
    return root;
  });
});
