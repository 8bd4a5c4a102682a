import { extent } from "../../layout/overlap.js";
import type { Layout } from "../../layout/strides.js";

interface Region<T> {
  readonly first: number;
  readonly last: number;
  readonly item: T;
}

/** Items by the stretch that each spans of some piece of memory. A loop over slices leaves thousands in one. */
export class Regions<Memory, T> {
  readonly #byMemory = new Map<Memory, Set<Region<T>>>();

  add(memory: Memory, layout: Layout, item: T): void {
    if (layout.shape.includes(0)) return;
    const [first, last] = extent(layout);
    const regions = this.#byMemory.get(memory) ?? new Set();
    this.#byMemory.set(memory, regions.add({ first, last, item }));
  }

  meets(memory: Memory, layout: Layout): boolean {
    return this.#meeting(memory, layout).length > 0;
  }

  /** Takes out the items that may overlap a layout, or those of them that pass a test. */
  remove(memory: Memory, layout: Layout, isGone: (item: T) => unknown = () => true): T[] {
    const gone = this.#meeting(memory, layout).filter(({ item }) => isGone(item));
    for (const region of gone) this.#byMemory.get(memory)?.delete(region);
    return gone.map(({ item }) => item);
  }

  #meeting(memory: Memory, layout: Layout): Region<T>[] {
    const found: Region<T>[] = [];
    if (layout.shape.includes(0)) return found;
    const [first, last] = extent(layout);
    for (const region of this.#byMemory.get(memory) ?? [])
      if (region.first <= last && first <= region.last) found.push(region);
    return found;
  }
}
