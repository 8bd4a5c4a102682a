// A kernel as a module of WebAssembly text. Its one export runs a range of groups.
import { localsRead, splitAtBarriers } from "@gpuarray/core/backend";
import type {
  Call,
  Kernel,
  Local,
  KernelPiece,
  PureFunction,
  ThreadStretch,
} from "@gpuarray/core/backend";
import { LANES, Lanes } from "./lanes.js";
import { bytesOf } from "./memory.js";
import { Statements, type Region } from "./statements.js";
import { get, integer, scalarType, vectorTypes, words, Writer, type SlotType } from "./writer.js";

/** The start of a worker's scratch takes the stores of idle lanes. */
const FIRST_SHARED = 16;

const BYTES: Readonly<Record<SlotType, number>> = { i32: 4, f32: 4, f64: 8, v128: 16 };

const aligned = (bytes: number): number => Math.ceil(bytes / 16) * 16;

/** Each function that a module calls, in the forms that it calls it in. */
class Functions {
  readonly texts = new Map<string, string>();

  readonly nameOf = (callee: PureFunction, isVector: boolean): string => {
    const name = `$${callee.name}${isVector ? "_x4" : ""}`;
    if (!this.texts.has(name)) this.texts.set(name, this.#print(name, callee, isVector));
    return name;
  };

  #print(name: string, { parameters, body, results }: PureFunction, isVector: boolean): string {
    const writer = new Writer();
    const statements = new Statements(writer, new Lanes(body, isVector, parameters), this.nameOf);
    const { values } = statements;
    const declared = parameters.flatMap((local) => {
      const types = values.typesOf(local);
      const slots = values.declare(
        local,
        types.map((_, i) => `$${local.name}_${i}`),
      );
      return slots.map((slot, i) => `(param ${slot} ${types[i]})`);
    });
    const kept = results.flatMap((value) =>
      localsRead({ kind: "let", local: value as Local, value }),
    );
    statements.block(body, isVector ? { mask: "$mask" } : {}, undefined, kept);
    writer.line(results.flatMap((x) => (isVector ? values.vector(x) : values.scalar(x))).join(" "));
    const types = results.flatMap(({ type }) => (isVector ? vectorTypes(type) : scalarType(type)));
    const mask = isVector ? ["(param $mask v128)"] : [];
    return writer.finish([name, ...declared, ...mask, `(result ${types.join(" ")})`].join(" "));
  }
}

class KernelPrinter {
  readonly writer = new Writer();
  readonly functions = new Functions();
  scratchBytes = FIRST_SHARED;
  readonly #statements: Statements;
  /** Where each carried local lies in the record of one vector of threads. */
  readonly #places = new Map<Local, number[]>();
  #records = { start: 0, bytes: 0 };

  constructor(private readonly kernel: Kernel<Call>) {
    const lanes = new Lanes(kernel.body, kernel.groupSize > 1);
    this.#statements = new Statements(this.writer, lanes, this.functions.nameOf, (local) =>
      this.#ofFirstThreads(local),
    );
  }

  /** Gives the locals that have names of their own. */
  print(): string[] {
    const { writer, kernel } = this;
    const { buffers, parameters, shared } = kernel;
    const argumentsAt = aligned(4 * buffers.length);
    const named: (readonly [name: string, type: SlotType, value: string])[] = [
      ...buffers.map(
        ({ name }, i) => [name, "i32", `(i32.load offset=${4 * i} ${get("$launch")})`] as const,
      ),
      ...parameters.map(({ name, type, byteOffset }) => {
        const own = scalarType(type);
        return [
          name,
          own,
          `(${own}.load offset=${argumentsAt + byteOffset} ${get("$launch")})`,
        ] as const;
      }),
      ...shared.map(
        ({ name, cell, length }) =>
          [name, "i32", this.#inScratch(this.#reserve(length * bytesOf(cell)))] as const,
      ),
    ];
    for (const [name, , value] of named) writer.set(`$${name}`, value);
    writer.nest("(loop $groups", () => {
      this.#group();
      writer.set("$groupX", `(i32.add ${get("$groupX")} ${integer(1)})`);
      writer.line(`(br_if $groups (i32.lt_u ${get("$groupX")} ${get("$lastX")}))`);
    });
    return [...named, ["thread", "i32"], ["record", "i32"]].map(
      ([name, type]) => `(local $${name} ${type})`,
    );
  }

  #reserve(bytes: number): number {
    const start = this.scratchBytes;
    this.scratchBytes += aligned(bytes);
    return start;
  }

  #inScratch(offset: number): string {
    return `(i32.add ${get("$scratch")} ${integer(offset)})`;
  }

  #group(): void {
    const { body, groupSize } = this.kernel;
    if (groupSize <= LANES.length) return this.#statements.block(body, this.#region());
    const { pieces, carried } = splitAtBarriers(body);
    let bytes = 0;
    const place = (type: SlotType): number =>
      (bytes = Math.ceil(bytes / BYTES[type] + 1) * BYTES[type]) - BYTES[type];
    for (const local of carried)
      this.#places.set(local, this.#statements.values.typesOf(local).map(place));
    bytes = aligned(bytes);
    this.#records = { start: this.#reserve(bytes * Math.ceil(groupSize / LANES.length)), bytes };
    this.#pieces(pieces);
  }

  /** The last vector of a group may have lanes to spare. */
  #region(): Region {
    const { groupSize } = this.kernel;
    if (groupSize === 1 || groupSize % LANES.length === 0) return {};
    const left = `(i32x4.splat (i32.sub ${integer(groupSize)} ${get("$thread")}))`;
    return { mask: this.writer.temporary("v128", `(i32x4.lt_s ${words(...LANES)} ${left})`) };
  }

  #recall(local: Local, record: string): void {
    const { values } = this.#statements;
    const places = this.#places.get(local) as number[];
    values.define(
      local,
      values.typesOf(local).map((type, i) => `(${type}.load offset=${places[i]} ${record})`),
    );
  }

  #stretch({ body, inherits, leaves }: ThreadStretch): void {
    const { writer } = this;
    const { values } = this.#statements;
    const next = writer.label("threads");
    writer.set("$thread", integer(0));
    writer.set("$record", this.#inScratch(this.#records.start));
    writer.nest(`(loop ${next}`, () => {
      for (const local of inherits) this.#recall(local, get("$record"));
      writer.scoped(() => this.#statements.block(body, this.#region(), undefined, leaves));
      for (const local of leaves) {
        const [places, types] = [this.#places.get(local) as number[], values.typesOf(local)];
        values
          .slotsOf(local)
          .forEach((slot, i) =>
            writer.line(`(${types[i]}.store offset=${places[i]} ${get("$record")} ${get(slot)})`),
          );
      }
      for (const local of new Set([...inherits, ...leaves])) values.forget(local);
      writer.set("$record", `(i32.add ${get("$record")} ${integer(this.#records.bytes)})`);
      writer.set("$thread", `(i32.add ${get("$thread")} ${integer(LANES.length)})`);
      writer.line(`(br_if ${next} (i32.lt_u ${get("$thread")} ${integer(this.kernel.groupSize)}))`);
    });
  }

  #pieces(pieces: readonly KernelPiece[], exit?: string): void {
    for (const piece of pieces) this.writer.scoped(() => this.#piece(piece, exit));
  }

  #piece(piece: KernelPiece, exit?: string): void {
    const { writer } = this;
    if (piece.kind === "stretch") return this.#stretch(piece);
    if (piece.kind === "break") return writer.line(`(br ${exit})`);
    if (piece.kind !== "if") {
      const counting = piece.kind === "for" ? piece : undefined;
      return this.#statements.loop(counting, undefined, (own) => this.#pieces(piece.body, own));
    }
    const [body, otherwise] = [piece.body, piece.otherwise].map(
      (way) => () => this.#pieces(way, exit),
    );
    writer.branch(this.#statements.values.scalar(piece.condition), body, otherwise);
  }

  /** Outside a stretch, the first threads speak for the group. */
  #ofFirstThreads(local: Local): string {
    const [place] = this.#places.get(local) as number[];
    return `(${scalarType(local.type)}.load offset=${this.#records.start + place} ${get("$scratch")})`;
  }
}

/**
 * `run(launch, scratch, groupX, lastX, groupY)` runs the groups from `groupX` up to `lastX`. At `launch`
 * lie the buffers' addresses, and from the next multiple of 16 bytes the arguments.
 */
export function printModule(kernel: Kernel<Call>, isShared: boolean): string {
  const printer = new KernelPrinter(kernel);
  const parameters = ["launch", "scratch", "groupX", "lastX", "groupY"].map(
    (name) => `(param $${name} i32)`,
  );
  const signature = [`$${kernel.name} (export "run")`, ...parameters, ...printer.print()];
  return [
    `;; scratch ${printer.scratchBytes}`,
    `(import "env" "memory" (memory 1 65536${isShared ? " shared" : ""}))`,
    ...printer.functions.texts.values(),
    printer.writer.finish(signature.join(" ")),
  ].join("\n");
}

/** How many bytes a printed module needs for each worker. */
export const scratchBytesOf = (source: string): number => Number(/\d+/.exec(source)?.[0]);
