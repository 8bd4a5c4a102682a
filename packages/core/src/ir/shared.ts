import type { DType } from "../dtype/dtypes.js";
import { range } from "../layout/shape.js";
import { updateAtomically } from "./atomics.js";
import { toDType, widenTo } from "./coerce.js";
import { join, partTypes, split } from "./machine.js";
import type { AtomicOperator, SharedMemory } from "./nodes.js";
import { loadCells, storeCells } from "./storage.js";
import { trace } from "./trace.js";
import type { Value, ValueLike } from "./value.js";

/** An array that the threads of a group share. A barrier must part a store from others' loads. */
export class SharedArray {
  /** One array for each part, so that neighbouring threads use neighbouring banks. */
  readonly #parts: readonly SharedMemory[];

  constructor(
    readonly dtype: DType,
    length: number,
    name = "shared",
  ) {
    this.#parts = partTypes(dtype).map((type) =>
      trace().emitter.shared(name, type === "bool" ? "uint32" : type, length),
    );
  }

  get(index: ValueLike): Value {
    return this.getRun(index, 1)[0];
  }

  set(index: ValueLike, value: ValueLike): void {
    this.setRun(index, [value]);
  }

  /** Updates an element atomically, and gives what it held. */
  update(operator: AtomicOperator, index: ValueLike, value: ValueLike, expected?: Value): Value {
    const cell = { memory: this.#parts[0], index: toDType(index, "int32") };
    return updateAtomically(operator, cell, widenTo(value, this.dtype), expected);
  }

  /** Loads a power of two of elements, from an index that is a multiple of their number. */
  getRun(index: ValueLike, count: number): Value[] {
    const parts = this.#parts.map((part) => loadCells(part, toDType(index, "int32"), count));
    return range(count).map((i) => {
      const cells = parts.map((part) => part[i]);
      return this.dtype === "bool" ? cells[0].ne(0) : join(this.dtype, cells);
    });
  }

  /** Stores as `getRun` loads. */
  setRun(index: ValueLike, values: readonly ValueLike[]): void {
    const elements = values.map((value) => split(widenTo(value, this.dtype)));
    for (const [p, part] of this.#parts.entries()) {
      const cells = elements.map((parts) => parts[p].astype(part.cell));
      storeCells(part, toDType(index, "int32"), cells);
    }
  }
}
