// From a recipe to the fewest passes over memory.
import type { DType, GpuArray } from "@gpuarray/core";
import { spectralOf } from "../dtypes.js";
import { factorize, withSpans } from "../integers.js";
import { launchPass } from "../kernels/pass.js";
import type { Step } from "../kernels/steps.js";
import { roots, twiddles } from "./tables.js";
import { Tiling } from "./tiling.js";

/** A transform as steps around a complex one, or around two with some steps `between` them. */
export interface Recipe {
  readonly before: readonly Step[];
  /** Of the complex transforms. It is smooth. */
  readonly length: number;
  readonly between: readonly Step[];
  /** How many of the last one's results are wanted. */
  readonly results: number;
  readonly after: readonly Step[];
}

/** The lines that a recipe gives. */
export interface Outcome {
  readonly dtype: DType;
  readonly length: number;
}

export const plain = (length: number): Recipe => ({
  before: [],
  length,
  between: [],
  results: length,
  after: [],
});

const isGathering = ({ rule }: Step): boolean => rule.gathers === true;

/** One pass, with butterflies of `radix` on transforms of `span`. */
function pass(x: GpuArray, recipe: Recipe, outcome: Outcome, radix: number, span = 1): GpuArray {
  const { device, shape } = x;
  const { length, before, between, after } = recipe;
  const dtype = spectralOf(x.dtype);
  const count = length / radix;
  const tile = new Tiling(x).tileFor(radix, {
    loadsAcross: shape[2] * count > 1,
    storesAcross: shape[2] > 1 || (span > 1 && between.length === 0),
    gathers: after.some(isGathering),
    rounds: between.length > 0 ? 2 : 1,
  });
  const out = device.empty(shape.with(1, outcome.length), { dtype: outcome.dtype });
  launchPass({
    x,
    out,
    tile,
    twiddles: twiddles(device, dtype, ...tile.radices),
    count,
    earlier: span > 1 ? { span, roots: roots(device, dtype, span * radix) } : undefined,
    before,
    between,
    after,
  });
  return out;
}

/** Follows a recipe along the middle axis of three. Call it in a scope, which frees the tables. */
export function follow(recipe: Recipe, x: GpuArray, outcome: Outcome): GpuArray {
  const { before, length, between, after } = recipe;
  const tiling = new Tiling(x);
  const gathers = after.some(isGathering);
  if (length <= tiling.longestLine(x.shape[2], gathers)) return pass(x, recipe, outcome, length);

  const complex = { dtype: spectralOf(x.dtype), length };
  if (gathers) {
    // No group has all the results that those steps need, so they become a last pass's loads.
    const first = after.findIndex(isGathering);
    const head = { ...recipe, after: after.slice(0, first) };
    using spectrum = follow(head, x, { ...complex, length: recipe.results });
    return pass(spectrum, { ...plain(outcome.length), before: after.slice(first) }, outcome, 1);
  }

  // A second transform takes the radices in reverse, so its first pass is the other's last.
  const radices = factorize(length, tiling.longestLine(Infinity, false));
  const again = between.length > 0 ? withSpans(radices.toReversed()).slice(1) : [];
  return [...withSpans(radices), ...again].reduce((y, { radix, span }, i, all) => {
    const isLast = i === all.length - 1;
    const own = {
      ...recipe,
      before: i === 0 ? before : [],
      between: i === radices.length - 1 ? between : [],
      after: isLast ? after : [],
    };
    const next = pass(y, own, isLast ? outcome : complex, radix, span);
    if (i > 0) y.dispose();
    return next;
  }, x);
}
