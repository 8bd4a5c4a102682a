import type { DType, ElementOf, Shape } from "../index.js";
import { HostArray } from "./host-array.js";
import { bitsOf, isComplex, isInteger, stored, type Element } from "./numbers.js";

/** A small seeded generator. Each case has its own, so that it repeats when run alone. */
export class Random {
  #state: number;

  constructor(seed: number, name: string) {
    this.#state = Array.from(name).reduce(
      (hash, c) => Math.imul(hash ^ c.charCodeAt(0), 0x01000193),
      seed,
    );
  }

  /** 32 random bits: a Weyl sequence through MurmurHash3's finaliser. */
  bits(): number {
    let x = (this.#state = (this.#state + 0x9e3779b9) | 0);
    x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return (x ^ (x >>> 16)) >>> 0;
  }

  uniform(low = 0, high = 1): number {
    return low + (high - low) * ((this.bits() * 2 ** 21 + (this.bits() >>> 11)) / 2 ** 53);
  }

  /** An integer from `low` up to, but not including, `high`. */
  integer(low: number, high: number): number {
    return Math.floor(this.uniform(low, high));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.integer(0, choices.length)];
  }

  /** A float in [-1, 1), or an integer with any number of significant bits. */
  element(dtype: DType): Element {
    if (dtype === "bool") return this.bits() % 2 === 1;
    if (isComplex(dtype))
      return stored({ re: this.uniform(-1, 1), im: this.uniform(-1, 1) }, dtype);
    if (!isInteger(dtype)) return stored(this.uniform(-1, 1), dtype);
    const wide = (BigInt(this.bits()) << 32n) | BigInt(this.bits());
    return stored(BigInt.asIntN(this.integer(1, bitsOf(dtype) + 1), wide), dtype);
  }

  array<D extends DType>(dtype: D, shape: Shape): HostArray<ElementOf<D>> {
    return HostArray.from(dtype, shape, () => this.element(dtype) as ElementOf<D>);
  }
}
