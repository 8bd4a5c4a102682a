// Remembers what a case last put on its device, so that a failure can show it.
import type { Device, GpuArray, Shape } from "../index.js";
import { coordinatesOf, type HostArray } from "./host-array.js";
import { showElement } from "./numbers.js";

const MOST_INPUTS = 6;
const MOST_ELEMENTS = 6;

/** A result's first wrong element, by its position in row-major order. */
export interface Focus {
  readonly shape: Shape;
  readonly position: number;
}

type Line = (focus?: Focus) => string;

const isList = (data: unknown): data is ArrayLike<unknown> =>
  Array.isArray(data) || ArrayBuffer.isView(data);

function* elementsOf(data: unknown): Generator<unknown> {
  if (!isList(data)) yield data;
  else for (let i = 0; i < data.length; i++) yield* elementsOf(data[i]);
}

function showStart(data: unknown): string {
  const shown: string[] = [];
  for (const element of elementsOf(data)) {
    if (shown.length === MOST_ELEMENTS) return `${shown.join(", ")}, ...`;
    shown.push(showElement(element));
  }
  return shown.join(", ");
}

export const showLayout = ({ dtype, shape, strides, offset }: GpuArray): string =>
  `${dtype} ${showElement(shape)}, strides ${showElement(strides)}, offset ${offset}`;

/** Holds the latest run of inputs that no check interrupted. */
export class InputLog {
  #lines: Line[] = [];
  #isChecked = false;

  /** Notes each `device.array` call, until the function returned is called. */
  watch(device: Device): () => void {
    const array = device.array.bind(device);
    device.array = (data, options) => {
      const made = array(data, options);
      // The case may change its data later.
      const text = `input: ${showLayout(made)}: ${showStart(data)}`;
      this.#lines = [...(this.#isChecked ? [] : this.#lines.slice(1 - MOST_INPUTS)), () => text];
      this.#isChecked = false;
      return made;
    };
    return () => void Reflect.deleteProperty(device, "array");
  }

  /** Narrows the latest upload to a view of it, which holds `host` or else is an output. */
  narrowTo(view: GpuArray, host?: HostArray): void {
    this.#lines.splice(-1, 1, (focus) => {
      if (!host) return `out: ${showLayout(view)}`;
      const start = focus?.shape.join() === host.shape.join() ? focus.position : 0;
      const from = start > 0 ? `, from ${showElement(coordinatesOf(start, host.shape))}` : "";
      return `input: ${showLayout(view)}${from}: ${showStart(host.values.slice(start))}`;
    });
  }

  markCheck(): void {
    this.#isChecked = true;
  }

  /** A line for each input. One of the result's shape is shown from its first wrong element on. */
  show(focus?: Focus): string[] {
    return this.#lines.map((line) => line(focus));
  }
}
