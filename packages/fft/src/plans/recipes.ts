// Every transform, as steps around complex transforms of a smooth length.
import { conj, type ComplexDType, type Device, type GpuArray } from "@gpuarray/core";
import { cachedTable } from "@gpuarray/core/library";
import { isComplex, spectralOf } from "../dtypes.js";
import { floorToPowerOfTwo } from "../integers.js";
import * as steps from "../kernels/steps.js";
import { follow, plain, type Recipe } from "./passes.js";
import { chirp, roots } from "./tables.js";
import { Tiling } from "./tiling.js";

export const around = (before: steps.Step[], inner: Recipe, after: steps.Step[]): Recipe => ({
  ...inner,
  before: [...before, ...inner.before],
  after: [...inner.after, ...after],
});

/** The spectrum of the conjugate chirp, wrapped around a line of `length`, and divided by that. */
const chirpFilter = cachedTable(
  (device: Device, dtype: ComplexDType, n: number, length: number) => {
    const taps = conj(chirp(device, dtype, n));
    const line = device.zeros(length, { dtype });
    line.slice({ stop: n }).assign(taps);
    line.slice({ start: length - n + 1 }).assign(taps.slice(":0:-1"));
    const recipe = around([], plain(length), [steps.scaled({ re: 1 / length, im: 1 / length })]);
    return follow(recipe, line.reshape([1, length, 1]), { dtype, length }).reshape(length);
  },
);

/** Bluestein's method: the transform of any length is a convolution with a chirp. */
function byChirp({ device, dtype: given }: GpuArray, n: number): Recipe {
  // With three lengths to each doubling, many transforms share a program.
  const unit = floorToPowerOfTwo(2 * n - 2) / 4;
  const length = unit * ([4, 5, 6].find((units) => units * unit >= 2 * n - 1) ?? 8);
  const dtype = spectralOf(given);
  const chirped = steps.modulated({ by: chirp(device, dtype, n) });
  return {
    before: [chirped, steps.padded({ n })],
    length,
    between: [steps.modulated({ by: chirpFilter(device, dtype, n, length) }), steps.conjugated],
    results: n,
    after: [steps.conjugated, chirped],
  };
}

/** The recipe for lines of length `n` from arrays like `x`, whose results are multiplied by `scale`. */
export type Method = (x: GpuArray, n: number, scale: number) => Recipe;

/** An inverse is the conjugate of the transform of the conjugate. */
const complex =
  (sign: 1 | -1): Method =>
  (x, n, scale) =>
    around(
      [steps.scaled({ re: 1, im: sign })],
      new Tiling(x).isSmooth(n) ? plain(n) : byChirp(x, n),
      [steps.scaled({ re: scale, im: sign * scale })],
    );

export const forward = complex(1);

export const inverse = complex(-1);

const rootsFor = (x: GpuArray, n: number): GpuArray => roots(x.device, spectralOf(x.dtype), n);

/** A real line of even length is transformed as half as many pairs. */
export const fromReal: Method = (x, n, scale) => {
  if (n % 2 === 1) return forward(x, n, scale);
  const half = n / 2;
  const untangled = steps.untangled({ half, roots: rootsFor(x, n) });
  return around([steps.paired], forward(x, half, scale / 2), [untangled]);
};

export const toReal: Method = (x, n, scale) => {
  if (n % 2 === 1) return around([steps.mirrored({ n })], inverse(x, n, scale), []);
  const half = n / 2;
  const tangled = steps.tangled({ half, roots: rootsFor(x, n) });
  return around([tangled], inverse(x, half, scale), [steps.unpaired]);
};

export const toCosines: Method = (x, n, scale) => {
  const [folded, quarters] = [steps.folded({ n }), rootsFor(x, 4 * n)];
  return isComplex(x.dtype)
    ? around([folded], forward(x, n, scale), [steps.cosines({ n, roots: quarters })])
    : around([folded], fromReal(x, n, scale), [steps.realCosines({ roots: quarters })]);
};

export const fromCosines: Method = (x, n, scale) =>
  around(
    [steps.fromCosines({ n, roots: rootsFor(x, 4 * n) })],
    (isComplex(x.dtype) ? inverse : toReal)(x, n, scale),
    [steps.unfolded({ n })],
  );
