// Loads and stores. Each lane moves its own run of cells, so the runs are transposed in registers.
import type { CellType, Expression, Memory, StatementOf } from "@gpuarray/core/backend";
import { LANES, LARGEST_OFFSET } from "./lanes.js";
import { interleaved, wordsOf } from "./operators.js";
import type { Values } from "./values.js";
import { get, integer, shuffle, words, type Vectors } from "./writer.js";

export const bytesOf = (cell: CellType): number => Number(/\d+/.exec(cell)?.[0]) / 8;

const SCALAR_ACCESS: Partial<Record<CellType, [load: string, store: string]>> = {
  uint8: ["i32.load8_u", "i32.store8"],
  uint16: ["i32.load16_u", "i32.store16"],
  float32: ["f32.load", "f32.store"],
  float64: ["f64.load", "f64.store"],
};

const accessTo = (cell: CellType): [load: string, store: string] =>
  SCALAR_ACCESS[cell] ?? ["i32.load", "i32.store"];

/** An address, as an instruction takes it: a constant part, and then the rest. */
type Address = readonly [offset: string, base: string];

const past = (base: string, bytes: number): Address =>
  bytes >= 0 ? [`offset=${bytes}`, base] : ["offset=0", `(i32.add ${base} ${integer(bytes)})`];

export const addressOf = ({ name, cell }: Memory, index: string): string =>
  `(i32.add ${get(`$${name}`)} (i32.shl ${index} ${integer(Math.log2(bytesOf(cell)))}))`;

/** A run of `count` cells for each lane. */
interface Access {
  readonly memory: Memory;
  readonly index: Expression;
  readonly count: number;
  readonly mask: string | undefined;
  readonly isStore: boolean;
}

export class Accesses {
  constructor(private readonly values: Values) {}

  load({ locals, memory, index }: StatementOf<"load">, mask: string | undefined): void {
    const { values } = this;
    const { cell } = memory;
    if (!values.lanes.isUniform(index)) {
      const slots = locals.flatMap((local) => values.declare(local));
      return this.#reach(
        { memory, index, count: locals.length, mask, isStore: false },
        (...where) =>
          this.#gather(cell, locals.length, ...where)
            .flat()
            .forEach((part, i) => values.writer.set(slots[i], part)),
      );
    }
    const [base, bytes] = this.#scalarAddress(memory, index);
    for (const [i, local] of locals.entries()) {
      const at = past(base, bytes + i * bytesOf(cell)).join(" ");
      if (values.lanes.patternOf(local)) values.define(local, [`(${accessTo(cell)[0]} ${at})`]);
      else
        values.define(
          local,
          Array<string>(2).fill(this.#pin(`(v128.load${8 * bytesOf(cell)}_splat ${at})`)),
        );
    }
  }

  store({ memory, index, values: stored }: StatementOf<"store">, mask: string | undefined): void {
    const { values } = this;
    const { cell } = memory;
    if ([index, ...stored].every((x) => values.lanes.isUniform(x))) {
      const [base, bytes] = this.#scalarAddress(memory, index);
      for (const [i, x] of stored.entries())
        values.writer.line(
          `(${accessTo(cell)[1]} ${past(base, bytes + i * bytesOf(cell)).join(" ")} ${values.scalar(x)})`,
        );
      return;
    }
    const cells = stored.map((x) => values.vector(x).map((part) => this.#pin(part)));
    this.#reach({ memory, index, count: stored.length, mask, isStore: true }, (...where) =>
      this.#scatter(cell, cells, ...where),
    );
  }

  #pin(value: string): string {
    return this.values.writer.pin(value);
  }

  /** The first lane's address, as a base that neighbouring accesses share, and the bytes past it. */
  #scalarAddress(memory: Memory, index: Expression): [base: string, bytes: number] {
    const [from, by] = index.kind === "operation" && index.operator === "add" ? index.operands : [];
    const cells = by?.kind === "constant" ? Number(by.value) : 0;
    const isNear = cells > 0 && cells <= LARGEST_OFFSET;
    const base = addressOf(memory, this.values.scalar(isNear ? from : index));
    return [this.values.writer.pin(base, "i32"), isNear ? cells * bytesOf(memory.cell) : 0];
  }

  /** Where a stride turns out to be 1, and no lane of a store is idle, the first lane's address tells the others. */
  #reach(access: Access, move: (addresses: Address[], isDense: boolean) => void): void {
    const { memory, index, count, mask, isStore } = access;
    const { lanes, writer } = this.values;
    const pattern = lanes.patternOf(index);
    const apart = (): void => move(this.#eachAddress(access), false);
    const isDense = pattern?.offsets.every((offset, lane) => offset === lane * count) ?? false;
    if (!pattern || (pattern.factor && !isDense)) return apart();
    const together = (): void => {
      const [base, bytes] = this.#scalarAddress(memory, index);
      move(
        pattern.offsets.map((offset) => past(base, bytes + offset * bytesOf(memory.cell))),
        isDense,
      );
    };
    const tests = [
      ...(pattern.factor ? [`(i32.eq ${this.values.scalar(pattern.factor)} ${integer(1)})`] : []),
      ...(isStore && mask ? [`(i32x4.all_true ${mask})`] : []),
    ];
    if (tests.length === 0) return together();
    writer.branch(
      tests.reduce((a, b) => `(i32.and ${a} ${b})`),
      together,
      apart,
    );
  }

  /** Idle lanes load from address 0, and store to the start of the worker's scratch, which nothing reads. */
  #eachAddress({ memory, index, mask, isStore }: Access): Address[] {
    const scaled = `(i32x4.shl ${this.values.vector(index)[0]} ${integer(Math.log2(bytesOf(memory.cell)))})`;
    const all = `(i32x4.add (i32x4.splat ${get(`$${memory.name}`)}) ${scaled})`;
    const spare = `(i32x4.splat ${isStore ? get("$scratch") : integer(0)})`;
    const safe = this.#pin(mask ? `(v128.bitselect ${all} ${spare} ${mask})` : all);
    return LANES.map((lane) => past(`(i32x4.extract_lane ${lane} ${safe})`, 0));
  }

  /** Four rows of four words, as columns. */
  #transposed([a, b, c, d]: readonly string[]): string[] {
    const [upper, lower] = [interleaved(a, b), interleaved(c, d)].map((pair) =>
      pair.map((own) => this.#pin(own)),
    );
    return [0, 1].flatMap((i) => pairedUp(upper[i], lower[i]));
  }

  #gather(
    cell: CellType,
    count: number,
    addresses: readonly Address[],
    isDense: boolean,
  ): Vectors[] {
    const bytes = count * bytesOf(cell);
    const whole = (lane: number): string => this.#pin(`(v128.load ${addresses[lane].join(" ")})`);
    const packed = (lanes: readonly number[]): string =>
      isDense && bytes >= 4
        ? whole(lanes[0])
        : this.#pin(
            lanes.reduce(
              (rest, lane, i) => {
                const [offset, base] = addresses[lane];
                if (i === 0 && bytes >= 4) return `(v128.load${8 * bytes}_zero ${offset} ${base})`;
                return `(v128.load${8 * bytes}_lane ${offset} ${i * Math.max(1, 4 / bytes)} ${base} ${rest})`;
              },
              words(0, 0, 0, 0),
            ),
          );
    if (bytes <= 4) return this.#unpacked(cell, count, [packed(LANES)]);
    if (bytes === 8) {
      const halves = [packed([0, 1]), packed([2, 3])];
      return cell === "float64"
        ? [halves]
        : this.#unpacked(cell, count, [wordsOf(halves, "low"), wordsOf(halves, "high")]);
    }
    const rows = LANES.map(whole);
    if (cell !== "float64") return this.#unpacked(cell, count, this.#transposed(rows));
    const [upper, lower] = [pairedUp(rows[0], rows[1]), pairedUp(rows[2], rows[3])];
    return [0, 1].map((i) => [upper[i], lower[i]]);
  }

  #unpacked(cell: CellType, count: number, loaded: readonly string[]): Vectors[] {
    const bits = 8 * bytesOf(cell);
    if (bits === 32 || count === 1) return loaded.map((word) => [word]);
    const [each, ones] = [Math.min(count, 32 / bits), 2 ** bits - 1];
    return loaded
      .map((word) => this.#pin(word))
      .flatMap((word) =>
        LANES.slice(0, each).map((i) => [
          `(v128.and (i32x4.shr_u ${word} ${integer(i * bits)}) ${words(ones, ones, ones, ones)})`,
        ]),
      );
  }

  #packed(cell: CellType, cells: readonly Vectors[]): string[] {
    const bits = 8 * bytesOf(cell);
    if (bits === 32 || cells.length === 1) return cells.map(([word]) => word);
    const [each, ones] = [32 / bits, 2 ** bits - 1];
    const fields = cells.map(
      ([x], i) =>
        `(i32x4.shl (v128.and ${x} ${words(ones, ones, ones, ones)}) ${integer((i % each) * bits)})`,
    );
    return Array.from({ length: Math.ceil(cells.length / each) }, (_, i) =>
      this.#pin(
        fields
          .slice(i * each, (i + 1) * each)
          .reduce((word, field) => `(v128.or ${word} ${field})`),
      ),
    );
  }

  #scatter(
    cell: CellType,
    cells: readonly Vectors[],
    addresses: readonly Address[],
    isDense: boolean,
  ): void {
    const bytes = cells.length * bytesOf(cell);
    const vectors = this.#inMemoryOrder(cell, cells, bytes);
    const each = LANES.length / vectors.length;
    for (const [i, own] of vectors.entries()) {
      if (each === 1 || (isDense && bytes >= 4)) {
        this.values.writer.line(`(v128.store ${addresses[i * each].join(" ")} ${own})`);
        continue;
      }
      const vector = this.#pin(own);
      for (const [j, [offset, base]] of addresses.slice(i * each, (i + 1) * each).entries())
        this.values.writer.line(
          `(v128.store${8 * bytes}_lane ${offset} ${j * Math.max(1, 4 / bytes)} ${base} ${vector})`,
        );
    }
  }

  /** The lanes' runs, one after another. A run of under 4 bytes takes a word. */
  #inMemoryOrder(cell: CellType, cells: readonly Vectors[], bytes: number): Vectors {
    if (cell === "float64")
      return bytes === 8
        ? cells[0]
        : [0, 1].flatMap((half) => pairedUp(cells[0][half], cells[1][half]));
    const packed = this.#packed(cell, cells);
    return bytes <= 4
      ? packed
      : bytes === 8
        ? interleaved(packed[0], packed[1])
        : this.#transposed(packed);
  }
}

/** The first halves of two vectors, and their second halves. */
const pairedUp = (a: string, b: string): string[] => [
  shuffle([0, 1, 4, 5], a, b),
  shuffle([2, 3, 6, 7], a, b),
];
