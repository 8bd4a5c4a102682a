import type { Allocation } from "./memory.js";

/** Temporaries whose lives do not meet share a buffer. */
export interface Scratch {
  /** The bytes of each buffer. */
  readonly sizes: readonly number[];
  readonly bufferOf: ReadonlyMap<Allocation, number>;
  /** For each launch, the temporaries that it is the first to use. */
  readonly firsts: readonly (readonly Allocation[])[];
}

/** A sum that sat in a vector's buffer would make the next vector take another. */
const MOST_SLACK = 4;

/** Gives buffers to the temporaries that each of a plan's launches uses. */
export function shareScratch(uses: readonly (readonly Allocation[])[]): Scratch {
  const lastUse = new Map<Allocation, number>();
  uses.forEach((used, step) => used.forEach((own) => lastUse.set(own, step)));
  const sizes: number[] = [];
  const bufferOf = new Map<Allocation, number>();
  const idle = new Map<number, number[]>();

  /** Of the idle buffers that are not far too large: the smallest that fits, or else the largest, grown. */
  const take = (size: number): number => {
    const choices = [...idle.keys()]
      .filter((own) => own <= MOST_SLACK * size)
      .sort((a, b) => a - b);
    const chosen = choices.find((own) => own >= size) ?? choices[choices.length - 1];
    const buffer = idle.get(chosen)?.pop() ?? sizes.push(0) - 1;
    if (idle.get(chosen)?.length === 0) idle.delete(chosen);
    sizes[buffer] = Math.max(sizes[buffer], size);
    return buffer;
  };

  const firsts = uses.map((used, step) => {
    const distinct = [...new Set(used)];
    const fresh = distinct.filter((own) => !bufferOf.has(own)).sort((a, b) => b.size - a.size);
    for (const own of fresh) bufferOf.set(own, take(own.size));
    for (const own of distinct) {
      const buffer = bufferOf.get(own);
      if (lastUse.get(own) !== step || buffer === undefined) continue;
      if (!idle.get(sizes[buffer])?.push(buffer)) idle.set(sizes[buffer], [buffer]);
    }
    return fresh;
  });
  return { sizes, bufferOf, firsts };
}
