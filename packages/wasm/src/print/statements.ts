// Statements. Where lanes part ways, each way runs in turn, under a mask of the lanes that take it.
import { breaksOut, flatten, localsRead, localsWritten } from "@gpuarray/core/backend";
import type {
  Block,
  Call,
  Local,
  PureFunction,
  Statement,
  StatementOf,
} from "@gpuarray/core/backend";
import { printAtomic } from "./atomics.js";
import { LANES, type Lanes } from "./lanes.js";
import { Accesses } from "./memory.js";
import { ALL_LANES, blend } from "./operators.js";
import { operation, Values } from "./values.js";
import { get, integer, shuffle, type Writer } from "./writer.js";

/** Code that runs for some lanes, at least one. Without a mask, that is all of them. */
export interface Region {
  /** The local that holds it. */
  readonly mask?: string;
  /** The label after it. */
  readonly end?: string;
}

/** The region of a loop's body, and the label after the loop. */
type Loop = readonly [Region, exit: string];

export type Counting = Pick<StatementOf<"for">, "local" | "start" | "stop" | "step">;

const isEmpty = (mask: string): string => `(i32.eqz (v128.any_true ${get(mask)}))`;

/** For each statement of a block, the locals of the block that it is the last to use. */
function lastUses(block: Block<Call>, kept: readonly Local[]): Local[][] {
  const last = new Map<Local, number>();
  for (const [i, statement] of block.entries()) {
    if (statement.kind !== "assign" && statement.kind !== "for")
      for (const local of localsWritten(statement)) last.set(local, i);
    for (const inner of flatten([statement]))
      for (const local of [...localsRead(inner), ...localsWritten(inner)])
        if (last.has(local)) last.set(local, i);
  }
  const done = block.map((): Local[] => []);
  for (const local of kept) last.delete(local);
  for (const [local, i] of last) done[i].push(local);
  return done;
}

export class Statements {
  readonly values: Values;
  readonly #accesses: Accesses;

  constructor(
    private readonly writer: Writer,
    private readonly lanes: Lanes,
    /** Gives the name of a function's scalar or vector form. */
    private readonly nameOf: (callee: PureFunction, isVector: boolean) => string,
    elsewhere?: (local: Local) => string,
  ) {
    this.values = new Values(writer, lanes, elsewhere);
    this.#accesses = new Accesses(this.values);
  }

  /** The locals in `kept` are still there afterwards. */
  block(block: Block<Call>, region: Region, loop?: Loop, kept: readonly Local[] = []): void {
    const done = lastUses(block, kept);
    for (const [i, statement] of block.entries()) {
      this.writer.scoped(() => this.#statement(statement, region, loop));
      for (const local of done[i]) this.values.forget(local);
    }
  }

  /** A loop, perhaps with a counter. With a mask of its own, it goes on while any lane does. */
  loop(
    counting: Counting | undefined,
    own: string | undefined,
    body: (exit: string) => void,
  ): void {
    const { writer, values } = this;
    const [exit, top] = [writer.label("exit"), writer.label("top")];
    if (counting) values.define(counting.local, values.heldAs(counting.local, counting.start));
    const goesOn = (): string => {
      const test = counting && operation("lt", "bool", counting.local, counting.stop);
      if (!test || this.lanes.isUniform(test)) return test ? values.scalar(test) : integer(1);
      writer.set(own as string, `(v128.and ${get(own as string)} ${values.vector(test)[0]})`);
      return `(v128.any_true ${get(own as string)})`;
    };
    const pass = (): void => {
      body(exit);
      if (counting) {
        const { local, step } = counting;
        const [next] = values.heldAs(local, operation("add", local.type, local, step));
        writer.set(values.slotsOf(local)[0], next);
      }
      writer.line(`(br_if ${top} ${goesOn()})`);
    };
    // V8 moves what is constant out of a loop only if the test comes last.
    writer.nest(`(if ${exit} ${goesOn()} (then (loop ${top}`, pass, ")))");
    if (counting) values.forget(counting.local);
  }

  /** Keeps the lanes of a mask that are in `lanes`, and goes to `label` if that leaves none. */
  #narrow(mask: string, lanes: string, label: string | undefined): void {
    this.writer.set(mask, `(v128.and ${get(mask)} ${lanes})`);
    this.writer.line(`(br_if ${label} ${isEmpty(mask)})`);
  }

  #statement(s: Statement<Call>, region: Region, loop?: Loop): void {
    const { writer, values } = this;
    const mask = region.mask && get(region.mask);
    switch (s.kind) {
      case "let":
        return values.define(s.local, values.heldAs(s.local, s.value));
      case "assign":
        return this.#assign(s, this.lanes.partial.has(s) ? mask : undefined);
      case "load":
        return this.#accesses.load(s, mask);
      case "store":
        return this.#accesses.store(s, mask);
      case "atomic":
        return printAtomic(values, s, mask);
      case "shuffle":
        return this.#shuffle(s);
      case "call":
        return this.#call(s, mask);
      case "if":
        return this.#branch(s, region, loop);
      case "for":
      case "loop": {
        const own = this.lanes.divergent.has(s)
          ? writer.temporary("v128", mask ?? ALL_LANES)
          : undefined;
        const inner = own ? { mask: own } : { ...region };
        return this.loop(s.kind === "for" ? s : undefined, own, (exit) =>
          this.block(s.body, inner, [inner, exit]),
        );
      }
      case "break": {
        const [whole, exit] = loop as Loop;
        if (region !== whole) this.#narrow(whole.mask as string, `(v128.not ${mask})`, exit);
        return writer.line(`(br ${region === whole ? exit : region.end})`);
      }
      case "barrier":
        // Those that are left are in a group of one vector, whose lanes keep in step.
        return;
    }
  }

  #assign({ local, value }: StatementOf<"assign">, mask: string | undefined): void {
    const slots = this.values.slotsOf(local);
    const given = this.values.heldAs(local, value);
    const parts = mask ? blend(mask, given, slots.map(get)) : given;
    // The second half may be computed from the first one's old value.
    const settled = parts.length > 1 ? parts.map((part) => this.writer.pin(part)) : parts;
    slots.forEach((slot, i) => this.writer.set(slot, settled[i]));
  }

  #shuffle({ local, value, mask }: StatementOf<"shuffle">): void {
    const parts = this.values.vector(value).map((part) => this.writer.pin(part));
    const picks = LANES.map((lane) => lane ^ mask);
    const wide = [picks.slice(0, 2), picks.slice(2)].map((pair) =>
      pair.flatMap((lane) => [2 * lane, 2 * lane + 1]),
    );
    const [first, second = first] = parts;
    this.values.define(
      local,
      (parts.length > 1 ? wide : [picks]).map((own) => shuffle(own, first, second)),
    );
  }

  #call({ callee, operands, locals }: Call, mask: string | undefined): void {
    const { values } = this;
    const isVector = !values.lanes.patternOf(locals[0]);
    const given = isVector
      ? [...operands.flatMap((x) => values.vector(x)), mask ?? ALL_LANES]
      : operands.map((x) => values.scalar(x));
    this.writer.line(`(call ${this.nameOf(callee, isVector)} ${given.join(" ")})`);
    for (const slot of locals.flatMap((local) => values.declare(local)).reverse())
      this.writer.line(`(local.set ${slot})`);
  }

  #branch(s: Extract<Statement<Call>, { kind: "if" }>, region: Region, loop?: Loop): void {
    const { writer, values } = this;
    if (!this.lanes.divergent.has(s)) {
      const [body, otherwise] = [s.body, s.otherwise].map(
        (way) => () => this.block(way, region, loop),
      );
      return writer.branch(values.scalar(s.condition), body, otherwise);
    }
    const chosen = writer.pin(values.vector(s.condition)[0]);
    const ways = [
      [s.body, chosen],
      [s.otherwise, `(v128.not ${chosen})`],
    ] as const;
    // Both masks come first, since one way may change what the condition was computed from.
    const masked = ways
      .filter(([body]) => body.length > 0)
      .map(
        ([body, lanes]) =>
          [
            body,
            writer.temporary(
              "v128",
              region.mask ? `(v128.and ${get(region.mask)} ${lanes})` : lanes,
            ),
          ] as const,
      );
    for (const [body, mask] of masked) {
      const end = writer.label("end");
      writer.nest(`(block ${end} (br_if ${end} ${isEmpty(mask)})`, () =>
        this.block(body, { mask, end }, loop),
      );
    }
    if (loop && region !== loop[0] && breaksOut(s))
      this.#narrow(region.mask as string, get(loop[0].mask as string), region.end);
  }
}
