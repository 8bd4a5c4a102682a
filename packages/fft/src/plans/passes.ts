// From a recipe to the fewest passes over memory.
import type { GpuArray } from "@gpuarray/core";
import { factorize, product, withSpans } from "../integers.js";
import { Launch, type Lines, type Pass } from "../kernels/launch.js";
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
  /** From this index on, the first one's inputs are zero, and the last one's results are not wanted. */
  readonly used: number;
  readonly after: readonly Step[];
}

export const plain = (length: number): Recipe => ({
  before: [],
  length,
  between: [],
  used: length,
  after: [],
});

export const around = (before: Step[], inner: Recipe, after: Step[]): Recipe => ({
  ...inner,
  before: [...before, ...inner.before],
  after: [...inner.after, ...after],
});

const isGathering = ({ rule }: Step): boolean => rule.gathers === true;

/** Where a pass or a series of them starts and ends. */
export interface Ends {
  readonly input: Lines;
  readonly output: Lines;
  /** Whether the input is a temporary in row-major order, which nothing else will read. */
  readonly mayOverwrite?: boolean;
}

const fitsOver = ({ input, output, mayOverwrite = false }: Ends): boolean =>
  mayOverwrite && input.dtype === output.dtype && input.shape[1] === output.shape[1];

/** One pass, with butterflies of `radix` on transforms of `span`. */
function passOf(tiling: Tiling, recipe: Recipe, ends: Ends, radix: number, span = 1): Launch {
  const { length, before, between, after } = recipe;
  const { input, output } = ends;
  const [count, width] = [length / radix, input.shape[2]];
  const tile = tiling.tileFor(radix, {
    abreast: width * count,
    storesAcross: width > 1 || (span > 1 && between.length === 0),
    isInPlace: fitsOver(ends),
    gathered: after.some(isGathering) ? output.shape[1] : undefined,
    rounds: between.length > 0 ? 2 : 1,
  });
  return new Launch({
    input,
    output,
    isInPlace: fitsOver(ends) && tile.radices.length > 1,
    isHalfZero: span === 1 && 2 * recipe.used <= length,
    tile,
    twiddles: twiddles(tiling.dtype, ...tile.radices),
    count,
    earlier: span > 1 ? { span, roots: roots(tiling.dtype, span * radix) } : undefined,
    before,
    between,
    after,
  });
}

/** The passes that follow a recipe. */
export function passesOf(tiling: Tiling, recipe: Recipe, ends: Ends): Launch[] {
  const { before, length, between, after } = recipe;
  const { input, output } = ends;
  const gathers = after.some(isGathering);
  if (
    length <= tiling.longestAlone({ abreast: input.shape[2], isInPlace: fitsOver(ends) }, gathers)
  )
    return [passOf(tiling, recipe, ends, length)];

  const complex = (n: number): Lines => ({ dtype: tiling.dtype, shape: input.shape.with(1, n) });
  if (gathers) {
    // No group has all the results that those steps need, so they become a last pass's loads.
    const [first, spectrum] = [after.findIndex(isGathering), complex(recipe.used)];
    const rest = around(after.slice(first), plain(output.shape[1]), []);
    return [
      ...passesOf(tiling, { ...recipe, after: after.slice(0, first) }, { input, output: spectrum }),
      passOf(tiling, rest, { input: spectrum, output }, 1),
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
    return passOf(tiling, own, { input: from, output: to }, radix, span);
  });
}

/** Runs passes one after another. Call it in a scope. */
export function runAll(
  launches: readonly Launch[],
  x: GpuArray,
  arrayOf: (table: Table) => GpuArray,
): GpuArray {
  const allocate = ({ shape, dtype }: Lines): GpuArray => x.device.empty(shape, { dtype });
  const result = allocate(launches[launches.length - 1].pass.output);
  let movesLeft = launches.filter(({ pass }) => !pass.isInPlace).length;

  function outputOf({ output, isInPlace }: Pass, y: GpuArray): GpuArray {
    if (isInPlace) return y.reshape(output.shape);
    // Every other move borrows the result's memory if it fits, which spares a temporary.
    const fits = output.dtype === result.dtype && product(output.shape) === result.size;
    return movesLeft-- % 2 === 1 && fits ? result.reshape(output.shape) : allocate(output);
  }

  return launches.reduce((y, launch) => {
    const out = outputOf(launch.pass, y);
    launch.run(y, out, arrayOf);
    return out;
  }, x);
}
