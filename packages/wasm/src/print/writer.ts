// One function of WebAssembly text, as it is written.
import type { MachineType } from "@gpuarray/core/backend";

export type SlotType = "i32" | "f32" | "f64" | "v128";

/** A value in each of four lanes: one vector, or for float64 two. A bool lane is all ones or all zeros. */
export type Vectors = readonly string[];

export const scalarType = (type: MachineType): SlotType =>
  type === "float64" ? "f64" : type === "float32" ? "f32" : "i32";

export const vectorTypes = (type: MachineType): SlotType[] =>
  type === "float64" ? ["v128", "v128"] : ["v128"];

/** The name of a vector's lanes in instructions. */
export const shapeOf = (type: MachineType): string =>
  type === "float64" ? "f64x2" : `${scalarType(type)}x4`;

export const get = (slot: string): string => `(local.get ${slot})`;
export const integer = (n: number): string => `(i32.const ${n | 0})`;
export const words = (...lanes: readonly number[]): string =>
  `(v128.const i32x4 ${lanes.map((n) => n | 0).join(" ")})`;

/** Picks four words out of the eight of two vectors. */
export const shuffle = (picks: readonly number[], a: string, b: string): string =>
  `(i8x16.shuffle ${picks.flatMap((word) => [0, 1, 2, 3].map((byte) => 4 * word + byte)).join(" ")} ${a} ${b})`;

export const laneOf = (type: MachineType, vectors: Vectors, lane: number): string =>
  type === "float64"
    ? `(f64x2.extract_lane ${lane % 2} ${vectors[lane >> 1]})`
    : `(${shapeOf(type)}.extract_lane ${lane} ${vectors[0]})`;

/** Engines take time for each local at each branch, so those that are done with are used again. */
export class Writer {
  readonly #lines: string[] = [];
  readonly #types = new Map<string, SlotType>();
  readonly #free: Record<SlotType, string[]> = { i32: [], f32: [], f64: [], v128: [] };
  readonly #temporaries: string[] = [];
  #depth = 1;
  #labels = 0;

  line(text: string): void {
    this.#lines.push("  ".repeat(this.#depth) + text);
  }

  /** `head` is left open, as in `(if … (then`. */
  nest(head: string, fill: () => void, tail = ")"): void {
    this.line(head);
    this.#depth++;
    fill();
    this.#depth--;
    this.line(tail);
  }

  branch(condition: string, fill: () => void, otherwise: () => void): void {
    this.nest(`(if ${condition} (then`, () => this.scoped(fill), ")");
    this.nest("(else", () => this.scoped(otherwise), "))");
  }

  label(hint: string): string {
    return `$${hint}${this.#labels++}`;
  }

  take(type: SlotType): string {
    const slot = this.#free[type].pop() ?? `$${type[0]}${this.#types.size}`;
    this.#types.set(slot, type);
    return slot;
  }

  release(slots: readonly string[]): void {
    for (const slot of slots) this.#free[this.#types.get(slot) as SlotType].push(slot);
  }

  set(slot: string, value: string): void {
    this.line(`(local.set ${slot} ${value})`);
  }

  /** A local that lasts until the innermost `scoped` ends. */
  temporary(type: SlotType, value: string): string {
    const slot = this.take(type);
    this.#temporaries.push(slot);
    this.set(slot, value);
    return slot;
  }

  /** A value that can be used more than once. */
  pin(value: string, type: SlotType = "v128"): string {
    return /^\((local\.get|\w+\.const) /.test(value) ? value : get(this.temporary(type, value));
  }

  scoped(fill: () => void): void {
    const count = this.#temporaries.length;
    fill();
    this.release(this.#temporaries.splice(count));
  }

  finish(signature: string): string {
    const locals = [...this.#types].map(([slot, type]) => `(local ${slot} ${type})`);
    return [`(func ${signature}`, `  ${locals.join(" ")}`, ...this.#lines, ")"].join("\n");
  }
}
