/** The free stretches of an address space, lowest first. Taking the lowest that fits keeps the memory from growing. */
export class Heap {
  readonly #free: { start: number; stop: number }[];
  readonly #sizes = new Map<number, number>();

  constructor(start: number, stop: number) {
    this.#free = [{ start, stop }];
  }

  /** The address of `bytes`, or undefined if no stretch holds them. */
  take(bytes: number): number | undefined {
    const index = this.#free.findIndex(({ start, stop }) => stop - start >= bytes);
    if (index < 0) return undefined;
    const stretch = this.#free[index];
    const address = stretch.start;
    stretch.start += bytes;
    if (stretch.start === stretch.stop) this.#free.splice(index, 1);
    this.#sizes.set(address, bytes);
    return address;
  }

  giveBack(address: number): void {
    const freed = { start: address, stop: address + (this.#sizes.get(address) as number) };
    this.#sizes.delete(address);
    let first = this.#free.findLastIndex(({ start }) => start < address) + 1;
    let count = 0;
    if (this.#free[first]?.start === freed.stop) [freed.stop, count] = [this.#free[first].stop, 1];
    if (this.#free[first - 1]?.stop === address)
      [freed.start, count] = [this.#free[--first].start, count + 1];
    this.#free.splice(first, count, freed);
  }
}
