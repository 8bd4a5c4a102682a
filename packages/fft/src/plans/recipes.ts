// Every transform, as steps around complex transforms of a smooth length.
import type { DType } from "@gpuarray/core";
import type { Norm } from "../arguments.js";
import { isComplex } from "../dtypes.js";
import { floorToPowerOfTwo } from "../integers.js";
import * as steps from "../kernels/steps.js";
import { around, passesOf, plain, runAll, type Recipe } from "./passes.js";
import { chirp, roots, tableOf } from "./tables.js";
import { Tiling } from "./tiling.js";

/** A transform of length `n` along one axis. */
export interface Transform {
  readonly name: "fft" | "ifft" | "rfft" | "irfft" | "dct" | "idct";
  readonly axis: number;
  readonly n: number;
  readonly norm: Norm;
}

const times = (factor: number): steps.Step => steps.scaled({ re: factor, im: factor });

/** The spectrum of the conjugate chirp, wrapped around a line of `length`, and divided by that. */
const chirpFilter = tableOf((device, dtype, n, length) => {
  const wrapped = [steps.conjugated, steps.padded({ n }), steps.reflected({ n: length })];
  const recipe = around(wrapped, plain(length), [times(1 / length)]);
  const [input, output] = [n, length].map((own) => ({ dtype, shape: [1, own, 1] }));
  const passes = passesOf(new Tiling(device.info, dtype), recipe, { input, output });
  return runAll(passes, chirp(dtype, n).on(device), (table) => table.on(device)).reshape(length);
});

/** Bluestein's method: the transform of any length is a convolution with a chirp. */
function byChirp({ dtype }: Tiling, n: number): Recipe {
  // With three lengths to each doubling, many transforms share a program.
  const unit = floorToPowerOfTwo(2 * n - 2) / 4;
  const length = unit * ([4, 5, 6].find((units) => units * unit >= 2 * n - 1) ?? 8);
  const chirped = steps.modulated({ by: chirp(dtype, n) });
  return {
    before: [chirped, steps.padded({ n })],
    length,
    between: [steps.modulated({ by: chirpFilter(dtype, n, length) }), steps.conjugated],
    used: n,
    after: [steps.conjugated, chirped],
  };
}

const forward = (tiling: Tiling, n: number): Recipe =>
  tiling.isSmooth(n) ? plain(n) : byChirp(tiling, n);

/** An inverse is the conjugate of the transform of the conjugate. */
const inverse = (tiling: Tiling, n: number): Recipe =>
  around([steps.conjugated], forward(tiling, n), [steps.conjugated]);

/** The direction is an argument, so that the two share a program. */
const complex = (tiling: Tiling, n: number, sign: 1 | -1, scale: number): Recipe =>
  around([steps.scaled({ re: 1, im: sign })], forward(tiling, n), [
    steps.scaled({ re: scale, im: sign * scale }),
  ]);

/** A real line of even length is transformed as half as many pairs. */
function fromReal(tiling: Tiling, n: number, scale: number): Recipe {
  if (n % 2 === 1) return around([], forward(tiling, n), [times(scale)]);
  const half = n / 2;
  const untangled = steps.untangled({ half, roots: roots(tiling.dtype, n, half) });
  return around([steps.paired], forward(tiling, half), [untangled, times(scale / 2)]);
}

function toReal(tiling: Tiling, n: number, scale: number): Recipe {
  if (n % 2 === 1) return around([steps.mirrored({ n })], inverse(tiling, n), [times(scale)]);
  const half = n / 2;
  const tangled = steps.tangled({ half, roots: roots(tiling.dtype, n, half) });
  return around([tangled], inverse(tiling, half), [steps.unpaired, times(scale)]);
}

function toCosines(tiling: Tiling, n: number, scale: number, isReal: boolean): Recipe {
  const [folded, quarters] = [steps.folded({ n }), roots(tiling.dtype, 4 * n, n)];
  if (isReal)
    return around([folded], fromReal(tiling, n, 2 * scale), [steps.modulated({ by: quarters })]);
  return around([folded], forward(tiling, n), [
    steps.cosines({ n, roots: quarters }),
    times(scale),
  ]);
}

function fromCosines(tiling: Tiling, n: number, scale: number, isReal: boolean): Recipe {
  const spectrum = steps.fromCosines({ n, roots: roots(tiling.dtype, 4 * n, n) });
  const inner = isReal ? toReal(tiling, n, scale) : complex(tiling, n, -1, scale);
  return around([spectrum], inner, [steps.unfolded({ n })]);
}

/** The recipe for a transform of lines of `dtype`. */
export function recipeFor({ name, n, norm }: Transform, tiling: Tiling, dtype: DType): Recipe {
  const scaleFor = (direction: Norm, period: number): number =>
    norm === "ortho" ? 1 / Math.sqrt(period) : norm === direction ? 1 / period : 1;
  // A DCT is half of the DFT of a line and its mirror image, so it is scaled as for twice the length.
  // To be orthogonal, it needs another factor for its constant term.
  const atZero = (factor: number): steps.Step[] =>
    norm === "ortho" ? [steps.scaledAtZero({ factor })] : [];
  const isReal = !isComplex(dtype);
  switch (name) {
    case "fft":
      return complex(tiling, n, 1, scaleFor("forward", n));
    case "ifft":
      return complex(tiling, n, -1, scaleFor("backward", n));
    case "rfft":
      return fromReal(tiling, n, scaleFor("forward", n));
    case "irfft":
      return toReal(tiling, n, scaleFor("backward", n));
    case "dct":
      return around(
        [],
        toCosines(tiling, n, scaleFor("forward", 2 * n), isReal),
        atZero(Math.SQRT1_2),
      );
    case "idct":
      return around(
        atZero(Math.SQRT2),
        fromCosines(tiling, n, scaleFor("backward", 2 * n), isReal),
        [],
      );
  }
}
