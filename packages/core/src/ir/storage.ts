// How elements of each dtype lie in the cells of a buffer.
import { isComplex, isInteger, itemSize, type DType } from "../dtype/dtypes.js";
import { range } from "../layout/shape.js";
import { updateAtomically, updateCell } from "./atomics.js";
import { toDType } from "./coerce.js";
import { halfBits, halfFromBits } from "./lower/half.js";
import { wrapTo } from "./lower/integers.js";
import { constant, join, partTypes, split } from "./machine.js";
import {
  typeOfCell,
  type AtomicOperator,
  type BufferMemory,
  type CellType,
  type Memory,
} from "./nodes.js";
import { trace } from "./trace.js";
import { Value, type ValueLike } from "./value.js";

/** The most bytes that one load or store moves. */
export const VECTOR_BYTES = 16;

/** A target without 64-bit integers has no buffer that needs them as indices. */
const cellIndex = (index: Value): Value => (index.parts.length > 1 ? index.astype("int32") : index);

/** The starts of the fewest aligned accesses that cover `count` cells, and their width. */
function accesses(memory: Memory, count: number): [starts: number[], width: number] {
  const width = Math.min(count, VECTOR_BYTES / itemSize(memory.cell));
  return [range(count / width).map((i) => i * width), width];
}

/** Loads a power of two of cells, from an index that is a multiple of their number. */
export function loadCells(memory: Memory, index: Value, count: number): Value[] {
  const { emitter } = trace();
  const [starts, width] = accesses(memory, count);
  return starts.flatMap((start) => {
    const [at] = cellIndex(index).add(start).parts;
    const locals = range(width).map(() => emitter.local("x", typeOfCell(memory.cell)));
    emitter.push({ kind: "load", locals, memory, index: at });
    return locals.map((local) => new Value(local.type, [local]));
  });
}

export function storeCells(memory: Memory, index: Value, cells: readonly Value[]): void {
  const [starts, width] = accesses(memory, cells.length);
  for (const start of starts) {
    const [at] = cellIndex(index).add(start).parts;
    const values = cells.slice(start, start + width).map((cell) => cell.parts[0]);
    trace().emitter.push({ kind: "store", memory, index: at, values });
  }
}

/** A buffer seen as elements of one dtype. Positions count elements from its start. */
export class Storage {
  readonly memory: BufferMemory;
  /** How many elements share a cell: over 1 where narrow dtypes are packed into words. */
  readonly #packing: number;

  constructor(
    name: string,
    readonly dtype: DType,
  ) {
    const { emitter } = trace();
    const size = itemSize(dtype);
    const narrow: CellType = emitter.target.narrowCells
      ? size === 1
        ? "uint8"
        : "uint16"
      : "uint32";
    const cell = size < 4 ? narrow : (partTypes(dtype)[0] as CellType);
    this.memory = emitter.buffer(name, cell);
    this.#packing = Math.max(1, itemSize(cell) / size);
  }

  /** Loads a power of two of elements, from a position that is a multiple of their number. */
  load(position: Value, count: number): Value[] {
    if (this.#packing > 1) return this.#loadPacked(position, count);
    const span = partTypes(this.dtype).length;
    const cells = loadCells(this.memory, cellIndex(position).mul(span), count * span);
    return range(count).map((i) => this.#decode(cells.slice(i * span, (i + 1) * span)));
  }

  /** The bits of float16 elements that `load` would give, two to a word. */
  loadPairs(position: Value, count: number): Value[] {
    const index = cellIndex(position);
    if (this.#packing > 1) return loadCells(this.memory, index.shr(1), count / 2);
    const cells = loadCells(this.memory, index, count);
    return range(count / 2).map((i) => cells[2 * i].or(cells[2 * i + 1].shl(16)));
  }

  /** Stores as `load` loads, converting each value to the dtype. */
  store(position: Value, values: readonly ValueLike[]): void {
    const cells = values.flatMap((value) => this.#encode(toDType(value, this.dtype)));
    if (this.#packing > 1) return this.#storePacked(position, cells);
    storeCells(this.memory, cellIndex(position).mul(cells.length / values.length), cells);
  }

  /** Updates an element atomically, and gives what it held. */
  update(operator: AtomicOperator, position: Value, value: ValueLike, expected?: Value): Value {
    const cell = { memory: this.memory, index: cellIndex(position) };
    return updateAtomically(operator, cell, toDType(value, this.dtype), expected);
  }

  #decode(cells: readonly Value[]): Value {
    const { dtype } = this;
    if (itemSize(dtype) >= 4 || isComplex(dtype)) return join(dtype, cells);
    if (isInteger(dtype)) return wrapTo(cells[0], dtype);
    return dtype === "bool" ? cells[0].ne(0) : halfFromBits(cells[0]);
  }

  #encode(value: Value): Value[] {
    if (itemSize(this.dtype) >= 4) return split(value);
    return [this.dtype === "float16" ? halfBits(value) : value.astype("uint32")];
  }

  /** The word that holds `position`, the bits in an element, and the first bit in the word. */
  #locate(position: Value, count: number): [word: Value, bits: number, shift: Value] {
    const bits = 32 / this.#packing;
    const index = cellIndex(position);
    const within = count < this.#packing ? index.and(this.#packing - 1) : constant(0, "int32");
    return [index.shr(Math.log2(this.#packing)), bits, within.mul(bits).astype("uint32")];
  }

  #loadPacked(position: Value, count: number): Value[] {
    const [index, bits, shift] = this.#locate(position, count);
    const words = loadCells(this.memory, index, Math.ceil(count / this.#packing));
    return range(count).map((i) => {
      const word = words[Math.floor(i / this.#packing)];
      const field = word.shr(shift.add((i % this.#packing) * bits)).and(2 ** bits - 1);
      return this.#decode([field]);
    });
  }

  #storePacked(position: Value, fields: readonly Value[]): void {
    const [index, bits, shift] = this.#locate(position, fields.length);
    const words = range(Math.ceil(fields.length / this.#packing)).map((w) =>
      fields
        .slice(w * this.#packing, (w + 1) * this.#packing)
        .map((field, i) => field.and(2 ** bits - 1).shl(i * bits))
        .reduce((word, field) => word.or(field)),
    );
    if (fields.length >= this.#packing) return storeCells(this.memory, index, words);
    // Other threads own the rest of this word.
    const mask = constant(2 ** (bits * fields.length) - 1, "uint32").shl(shift);
    updateCell("and", this.memory, index, mask.not());
    updateCell("or", this.memory, index, words[0].shl(shift));
  }
}
