/** The number of no program. */
const NONE = -1;

/** A program of a native queue, which may still be waiting to be loaded. */
export class NativeProgram {
  #id = NONE;
  #load: (() => number) | undefined;

  constructor(load: () => number) {
    this.#load = load;
  }

  get id(): number {
    return this.#id;
  }

  get isLoaded(): boolean {
    return this.#id !== NONE;
  }

  /** Only the first call does anything, so a failure is reported once. */
  load(): void {
    const load = this.#load;
    this.#load = undefined;
    if (load) this.#id = load();
  }
}
