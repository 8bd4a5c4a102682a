// Where each line of a tile lies in a pass's arrays.
import type { KernelArray, KernelBuilder, KernelInput, Value } from "@gpuarray/core";
import { Complex } from "./complex.js";
import type { Tile } from "./tile.js";

/** The arguments of a pass that say where things are. Those that are absent would be 1. */
export interface Geometry {
  readonly x: KernelInput;
  readonly out: KernelArray;
  /** The length of the arrays' last axis. */
  readonly width?: Value;
  readonly count?: Value;
  readonly span?: Value;
}

/** One line of this group's tile. Past the last of the launch, it repeats that, and must not be stored. */
export class Place {
  /** Which of the earlier transforms' `span` results it is made of. */
  readonly within: Value;
  readonly #wanted: Value;
  readonly #total: Value;
  /** Lines are numbered by these three, of which the last counts fastest. */
  readonly #outer: Value;
  readonly #piece: Value;
  readonly #inner: Value;

  constructor(
    private readonly k: KernelBuilder,
    private readonly tile: Tile,
    private readonly geometry: Geometry,
    line: Value,
  ) {
    const { out, width = 1, count = 1, span = 1 } = geometry;
    this.#wanted = k.group.mul(tile.lines).add(line);
    this.#total = out.shape[0].mul(count).mul(width);
    const flat = this.#wanted.min(this.#total.sub(1));
    const divide = (n: Value, divisor: Value | 1): [quotient: Value, remainder: Value] => {
      if (divisor === 1) return [n, k.constant(0, "int32")];
      const quotient = n.quot(divisor);
      return [quotient, n.sub(quotient.mul(divisor))];
    };
    const [row, inner] = divide(flat, width);
    const [outer, piece] = divide(row, count);
    [this.#outer, this.#piece, this.#inner] = [outer, piece.astype("int32"), inner];
    [, this.within] = divide(this.#piece, span);
  }

  get exists(): Value {
    return this.#wanted.lt(this.#total);
  }

  /** The index along the whole axis of the line's jth input. */
  source(j: Value): Value {
    return this.#piece.add(j.mul(this.geometry.count ?? 1));
  }

  /** The same for its jth result. A second round is the first pass of its own transform. */
  target(j: Value): Value {
    const { length, rounds } = this.tile;
    const { span } = this.geometry;
    if (!span || rounds.length > 1) return this.#piece.mul(length).add(j);
    return this.#piece.sub(this.within).mul(length).add(this.within).add(j.mul(span));
  }

  load(index: Value): Complex {
    return Complex.of(this.k, this.geometry.x.get([this.#outer, index, this.#inner]));
  }

  store(index: Value, z: Complex): void {
    const { out } = this.geometry;
    out.set([this.#outer, index, this.#inner], z.as(out.dtype));
  }
}
