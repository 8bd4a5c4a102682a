// WGSL has no pointer casts: an array has one element type, and every access must make do with it.
import {
  accessesOf,
  grouped,
  type Dialect,
  type Extension,
  type Kernel,
  type Memory,
} from "@gpuarray/core/backend";

export const TYPES: Readonly<Record<string, string>> = {
  bool: "bool",
  int32: "i32",
  uint32: "u32",
  float32: "f32",
};

const LANES = ["x", "y", "z", "w"];

/**
 * WGSL's own compare-exchange may fail for no reason, and cannot be passed its array. Firefox and
 * Deno reject a function that ends in a loop, even one that can only be left by returning.
 */
const compareExchange = (name: string, type: string): string =>
  `fn ${name}_swap(i: i32, expected: ${type}, value: ${type}) -> ${type} {
  var old: ${type};
  loop {
    let result = atomicCompareExchangeWeak(&${name}[i], expected, value);
    old = result.old_value;
    if (result.exchanged || old != expected) { break; }
  }
  return old;
}`;

/** There are no atomic floats, so an array of them holds their bits. */
export const atomicWord = (cell: string): string => (cell === "int32" ? "i32" : "u32");

/** Picks each array's element type, and prints accesses in terms of it. */
export class MemoryTypes implements Pick<Dialect, "load" | "store" | "atomic"> {
  readonly #widths = new Map<Memory, number>();
  readonly #atomic = new Set<Memory>();

  constructor(kernel: Kernel<Extension>) {
    const accesses = accessesOf(kernel);
    for (const memory of [...kernel.buffers, ...kernel.shared]) {
      const own = accesses.filter((access) => access.memory === memory);
      const loads = own.flatMap((access) => (access.kind === "load" ? access.locals.length : []));
      const stores = own.flatMap((access) => (access.kind === "store" ? access.values.length : []));
      if (own.some(({ kind }) => kind === "atomic")) this.#atomic.add(memory);
      // Storing to part of a vector may rewrite all of it, and race with the thread next door.
      const width = stores.length > 0 ? Math.min(...stores) : Math.max(1, ...loads);
      this.#widths.set(memory, this.#atomic.has(memory) ? 1 : width);
    }
  }

  /** The functions that `atomic` may call, by name. */
  get helpers(): Dialect["helpers"] {
    return Object.fromEntries(
      [...this.#atomic].map(({ name, cell }) => [
        `${name}_swap`,
        compareExchange(name, atomicWord(cell)),
      ]),
    );
  }

  /** The type of a whole array. */
  typeOf(memory: Memory): string {
    const length =
      memory.space === "shared" ? `, ${Math.ceil(memory.length / this.#width(memory))}` : "";
    return `array<${this.#element(memory)}${length}>`;
  }

  readonly load: Dialect["load"] = ({ locals, memory, isUniform }, index) => {
    if (isUniform)
      return [`let ${locals[0].name} = workgroupUniformLoad(&${this.#cell(memory, index)});`];
    const width = this.#width(memory);
    if (width === 1 || locals.length < width) {
      return locals.map(
        ({ name }, lane) => `let ${name} = ${this.#cell(memory, plus(index, lane))};`,
      );
    }
    return locals.flatMap(({ name }, lane) => {
      const run = `${locals[lane - (lane % width)].name}_run`;
      const fetch =
        lane % width === 0 ? [`let ${run} = ${this.#vector(memory, index, lane / width)};`] : [];
      return [...fetch, `let ${name} = ${run}.${LANES[lane % width]};`];
    });
  };

  readonly store: Dialect["store"] = ({ memory }, index, values) => {
    const width = this.#width(memory);
    return values.flatMap((value, lane) => {
      if (this.#atomic.has(memory)) {
        const word = memory.cell === "float32" ? `bitcast<u32>(${value})` : value;
        return `atomicStore(&${memory.name}[${plus(index, lane)}], ${word});`;
      }
      if (width === 1) return `${memory.name}[${plus(index, lane)}] = ${value};`;
      if (lane % width !== 0) return [];
      const run = values.slice(lane, lane + width).join(", ");
      return `${this.#vector(memory, index, lane / width)} = ${this.#element(memory)}(${run});`;
    });
  };

  readonly atomic: Dialect["atomic"] = ({ operator, memory: { name } }, index, operands) =>
    operator === "compareExchange"
      ? `${name}_swap(${index}, ${operands.join(", ")})`
      : `atomic${operator[0].toUpperCase()}${operator.slice(1)}(&${name}[${index}], ${operands[0]})`;

  #width(memory: Memory): number {
    return this.#widths.get(memory) ?? 1;
  }

  #element(memory: Memory): string {
    const [cell, width] = [TYPES[memory.cell], this.#width(memory)];
    if (this.#atomic.has(memory)) return `atomic<${atomicWord(memory.cell)}>`;
    return width > 1 ? `vec${width}<${cell}>` : cell;
  }

  #vector(memory: Memory, index: string, further: number): string {
    return `${memory.name}[${plus(`${grouped(index)} >> ${Math.log2(this.#width(memory))}`, further)}]`;
  }

  #cell(memory: Memory, index: string): string {
    const width = this.#width(memory);
    if (this.#atomic.has(memory)) {
      const word = `atomicLoad(&${memory.name}[${index}])`;
      return memory.cell === "float32" ? `bitcast<f32>(${word})` : word;
    }
    if (width === 1) return `${memory.name}[${index}]`;
    return `${this.#vector(memory, index, 0)}[${grouped(index)} & ${width - 1}]`;
  }
}

const plus = (index: string, step: number): string =>
  step === 0 ? index : `${grouped(index)} + ${step}`;
