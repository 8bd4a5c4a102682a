// Roots of unity, worked out in float64 and rounded once. A device's own sines may be far looser.
import type { ComplexDType, Device, GpuArray } from "@gpuarray/core";
import { cachedTable } from "@gpuarray/core/library";
import { product, rootOfUnity, withSpans } from "../integers.js";
import { FINE_ROOTS, type Table } from "../kernels/lookup.js";

/** More roots than this would crowd the data out of a GPU's nearest cache. */
const MOST_WHOLE_ROOTS = 2 ** 13;

type Maker = (device: Device, dtype: ComplexDType, ...sizes: number[]) => GpuArray;

/** Gives the table for some sizes, which each device makes when it is first wanted. */
export function tableOf(
  make: Maker,
  isSplit = false,
): (dtype: ComplexDType, ...sizes: number[]) => Table {
  const cached = cachedTable(make);
  return (...args) => ({ isSplit, on: (device) => cached(device, ...args) });
}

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
export const twiddles = tableOf((device, dtype, ...radices) => {
  const [length, rounds] = [product(radices), [radices, radices.toReversed()].map(withSpans)];
  return upload(device, dtype, 2 * length, (i) =>
    twiddleAt(rounds[i < length ? 0 : 1], i % length),
  );
});

const wholeRoots = tableOf((device, dtype, n, count) =>
  upload(device, dtype, count, (i) => rootOfUnity(i, n)),
);

const splitRoots = tableOf(
  (device, dtype, n, count) =>
    upload(device, dtype, FINE_ROOTS + Math.ceil(count / FINE_ROOTS), (i) =>
      rootOfUnity(i < FINE_ROOTS ? i : (i - FINE_ROOTS) * FINE_ROOTS, n),
    ),
  true,
);

/** exp(−2πi·m/n) for each m below `count`. */
export const roots = (dtype: ComplexDType, n: number, count = n): Table =>
  (count <= MOST_WHOLE_ROOTS ? wholeRoots : splitRoots)(dtype, n, count);

/** exp(−πi·j²/n) for each j below `n`. */
export const chirp = tableOf((device, dtype, n) => {
  // The square itself could pass 2⁵³.
  let square = 0;
  return upload(device, dtype, n, (j) => {
    const root = rootOfUnity(square, 2 * n);
    square = (square + 2 * j + 1) % (2 * n);
    return root;
  });
});
