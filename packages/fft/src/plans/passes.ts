// From a recipe to the fewest passes over memory.
import type { GpuArray } from "@gpuarray/core";
import { factorize, product, withSpans } from "../integers.js";
import { Launch, type Lines } from "../kernels/launch.js";
import type { Table } from "../kernels/lookup.js";
import type { Step } from "../kernels/steps.js";
import { roots, twiddles } from "./tables.js";
import type { Tiling } from "./tiling.js";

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

export const plain = (length: number): Recipe => ({
  before: [],
  length,
  between: [],
  results: length,
  after: [],
});

export const around = (before: Step[], inner: Recipe, after: Step[]): Recipe => ({
  ...inner,
  before: [...before, ...inner.before],
  after: [...inner.after, ...after],
});

const isGathering = ({ rule }: Step): boolean => rule.gathers === true;

/** One pass, with butterflies of `radix` on transforms of `span`. */
function passOf(
  tiling: Tiling,
  recipe: Recipe,
  input: Lines,
  output: Lines,
  radix: number,
  span = 1,
): Launch {
  const { length, before, between, after } = recipe;
  const [count, width] = [length / radix, input.shape[2]];
  const tile = tiling.tileFor(radix, {
    abreast: width * count,
    storesAcross: width > 1 || (span > 1 && between.length === 0),
    gathered: after.some(isGathering) ? output.shape[1] : undefined,
    rounds: between.length > 0 ? 2 : 1,
  });
  return new Launch({
    input,
    output,
    tile,
    twiddles: twiddles(tiling.dtype, ...tile.radices),
    count,
    earlier: span > 1 ? { span, roots: roots(tiling.dtype, span * radix) } : undefined,
    before,
    between,
    after,
  });
}

/** The passes that take `input` to `output` by a recipe. */
export function passesOf(tiling: Tiling, recipe: Recipe, input: Lines, output: Lines): Launch[] {
  const { before, length, between, after } = recipe;
  const gathers = after.some(isGathering);
  if (length <= tiling.longestAlone(input.shape[2], gathers))
    return [passOf(tiling, recipe, input, output, length)];

  const complex = (n: number): Lines => ({ dtype: tiling.dtype, shape: input.shape.with(1, n) });
  if (gathers) {
    // No group has all the results that those steps need, so they become a last pass's loads.
    const [first, spectrum] = [after.findIndex(isGathering), complex(recipe.results)];
    const rest = around(after.slice(first), plain(output.shape[1]), []);
    return [
      ...passesOf(tiling, { ...recipe, after: after.slice(0, first) }, input, spectrum),
      passOf(tiling, rest, spectrum, output, 1),
    ];
  }

  // A second transform takes the radices in reverse, so its first pass is the other's last.
  const radices = factorize(length, tiling.longestOfSeveral);
  const again = between.length > 0 ? withSpans(radices.toReversed()).slice(1) : [];
  return [...withSpans(radices), ...again].map(({ radix, span }, i, all) => {
    const [isFirst, isLast] = [i === 0, i === all.length - 1];
    const own = {
      ...recipe,
      before: isFirst ? before : [],
      between: i === radices.length - 1 ? between : [],
      after: isLast ? after : [],
    };
    const [from, to] = [isFirst ? input : complex(length), isLast ? output : complex(length)];
    return passOf(tiling, own, from, to, radix, span);
  });
}

/** Runs passes one after another. Call it in a scope. */
export function runAll(
  passes: readonly Launch[],
  x: GpuArray,
  arrayOf: (table: Table) => GpuArray,
): GpuArray {
  const allocate = ({ shape, dtype }: Lines): GpuArray => x.device.empty(shape, { dtype });
  const result = allocate(passes[passes.length - 1].output);
  return passes.reduce((y, pass, i) => {
    // Every other pass borrows the result's memory if it fits, which spares a temporary.
    const { shape, dtype } = pass.output;
    const borrows =
      (passes.length - i) % 2 === 1 && dtype === result.dtype && product(shape) === result.size;
    const out = borrows ? result.reshape(shape) : allocate(pass.output);
    pass.run(y, out, arrayOf);
    return out;
  }, x);
}
