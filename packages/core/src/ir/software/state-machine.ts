// Some statements as a state machine: a loop that runs one step of them, and then the call that the
// step has asked for. So each function is called from one place, and a driver inlines it only once.
import { wrapped } from "../fold.js";
import type { Block, Constant, Expression, Extension, Local, MachineType } from "../nodes.js";
import type { Call, Operator, PureFunction, Statement } from "../nodes.js";
import {
  breaksOut,
  flatten,
  localsRead,
  localsWritten,
  mapBlocks,
  mapExpressions,
} from "../walk.js";

type Step = Statement<Extension>[];

/** The number of a step, which may be known only later. */
type Label = { -readonly [K in keyof Constant]: Constant[K] };

const labelOf = (value = 0): Label => ({ kind: "constant", type: "int32", value });

const compute = (operator: Operator, type: MachineType, ...operands: Expression[]): Expression => ({
  kind: "operation",
  type,
  operator,
  operands,
});

const assign = (local: Local, value: Expression): Statement<Extension> => ({
  kind: "assign",
  local,
  value,
});

const branch = (
  condition: Expression,
  body: Block<Extension>,
  otherwise: Block<Extension> = [],
): Statement<Extension> => ({ kind: "if", condition, body, otherwise });

export class StateMachine {
  readonly #variables: Local[] = [];
  readonly #steps: Step[] = [[]];
  /** The first and last step of each loop. */
  readonly #loops: (readonly [first: number, last: number])[] = [];
  /** What all the calls take and give, by type and position. */
  readonly #ports = new Map<string, Local>();
  readonly #next: Local;
  readonly #asked: Local;

  constructor(
    private readonly callees: readonly PureFunction[],
    private readonly newName: () => string,
  ) {
    [this.#next, this.#asked] = [this.#variable("int32"), this.#variable("int32")];
  }

  /** What does the same as `block`, and then declares those of its locals that are `kept`. */
  build(block: Block<Extension>, kept: readonly Local[]): Block<Extension> {
    this.#cut(block);
    const slots = this.#slotsFor(kept);
    const steps = this.#steps.map((step) => inSlots(step, slots));
    const now: Local = { kind: "local", type: "int32", name: this.newName(), isMutable: false };
    const choose = (first: number, stop: number): Block<Extension> => {
      const middle = (first + stop) >> 1;
      if (middle === first) return steps[first];
      return [
        branch(
          compute("lt", "bool", now, labelOf(middle)),
          choose(first, middle),
          choose(middle, stop),
        ),
      ];
    };
    const body: Block<Extension> = [
      { kind: "let", local: now, value: this.#next },
      branch(compute("eq", "bool", now, labelOf(steps.length)), [{ kind: "break" }]),
      assign(this.#next, compute("add", "int32", now, labelOf(1))),
      assign(this.#asked, labelOf(-1)),
      ...choose(0, steps.length),
      ...this.callees.map((callee, i) =>
        branch(compute("eq", "bool", this.#asked, labelOf(i)), this.#calling(callee)),
      ),
    ];
    const declare = (local: Local, value: Expression): Statement<Extension> => ({
      kind: "let",
      local,
      value,
    });
    const zeroOf = (type: MachineType): Constant =>
      type === "float32" ? { kind: "constant", type, value: 0 } : wrapped(type, 0n);
    return [
      ...this.#variables.map((local) => declare(local, zeroOf(local.type))),
      { kind: "loop", body },
      ...kept.map((local) => declare(local, slots.get(local) as Local)),
    ];
  }

  #variable(type: MachineType): Local {
    const local: Local = { kind: "local", type, name: this.newName(), isMutable: true };
    this.#variables.push(local);
    return local;
  }

  /** Results replace the operands. */
  #port({ type }: Expression, position: number): Local {
    const key = `${type} ${position}`;
    if (!this.#ports.has(key)) this.#ports.set(key, this.#variable(type));
    return this.#ports.get(key) as Local;
  }

  #calling(callee: PureFunction): Block<Extension> {
    const locals = callee.results.map(({ type }): Local => ({
      kind: "local",
      type,
      name: this.newName(),
      isMutable: false,
    }));
    const operands = callee.parameters.map((own, i) => this.#port(own, i));
    return [
      { kind: "call", callee, operands, locals },
      ...locals.map((local, i) => assign(this.#port(local, i), local)),
    ];
  }

  #add(...statements: Step): void {
    this.#steps[this.#steps.length - 1].push(...statements);
  }

  #start(label = labelOf()): void {
    label.value = this.#steps.push([]) - 1;
  }

  /** Ends the step. The next is `label`, unless `goesOn`. */
  #jump(label: Label, goesOn?: Expression): void {
    this.#add(
      assign(this.#next, goesOn ? compute("select", "int32", goesOn, this.#next, label) : label),
    );
  }

  readonly #isShared = (s: Statement<Extension>): s is Call =>
    s.kind === "call" && this.callees.includes(s.callee);

  #cut(block: Block<Extension>, exit?: Label): void {
    for (const s of block) {
      const [middle, end] = [labelOf(), labelOf()];
      if (!breaksOut(s) && !flatten([s]).some(this.#isShared)) {
        this.#add(s);
      } else if (s.kind === "call") {
        this.#add(
          ...s.operands.map((x, i) => assign(this.#port(x, i), x)),
          assign(this.#asked, labelOf(this.callees.indexOf(s.callee))),
        );
        this.#start();
        s.locals.forEach((local, i) =>
          this.#add({ kind: "let", local, value: this.#port(local, i) }),
        );
      } else if (s.kind === "if") {
        this.#jump(middle, s.condition);
        this.#start();
        this.#cut(s.body, exit);
        if (s.otherwise.length > 0) this.#jump(end);
        this.#start(middle);
        this.#cut(s.otherwise, exit);
        if (s.otherwise.length > 0) this.#start(end);
      } else if (s.kind === "for" || s.kind === "loop") {
        if (s.kind === "for") this.#add({ kind: "let", local: s.local, value: s.start });
        this.#start(middle);
        if (s.kind === "for") this.#jump(end, compute("lt", "bool", s.local, s.stop));
        if (s.kind === "for") this.#start();
        this.#cut(s.body, end);
        if (s.kind === "for")
          this.#add(assign(s.local, compute("add", s.local.type, s.local, s.step)));
        this.#jump(middle);
        this.#loops.push([middle.value as number, this.#steps.length - 1]);
        this.#start(end);
      } else {
        this.#jump(exit as Label);
        this.#start();
      }
    }
  }

  /** A variable for each local that outlives its step. Every variable takes a register throughout, so they are reused. */
  #slotsFor(kept: readonly Local[]): Map<Local, Local> {
    const lives = new Map<Local, { first: number; last: number }>();
    for (const [i, step] of this.#steps.entries()) {
      for (const s of flatten(step)) {
        if (s.kind !== "assign")
          for (const local of localsWritten(s)) lives.set(local, { first: i, last: i });
        for (const local of [...localsRead(s), ...localsWritten(s)])
          Object.assign(lives.get(local) ?? {}, { last: i });
      }
    }
    for (const local of kept) Object.assign(lives.get(local) ?? {}, { last: Infinity });
    const [slots, busyUntil] = [new Map<Local, Local>(), new Map<Local, number>()];
    for (const [local, { first, last }] of lives) {
      if (first === last) continue;
      const around = this.#loops.filter(([top]) => first < top && top <= last);
      const free = [...busyUntil].find(
        ([slot, until]) => slot.type === local.type && until < first,
      );
      const slot = free?.[0] ?? this.#variable(local.type);
      slots.set(local, slot);
      busyUntil.set(slot, Math.max(last, ...around.map(([, bottom]) => bottom)));
    }
    return slots;
  }
}

function inSlots(block: Block<Extension>, slots: ReadonlyMap<Expression, Local>): Block<Extension> {
  const read = (x: Expression): Expression =>
    x.kind === "operation" ? { ...x, operands: x.operands.map(read) } : (slots.get(x) ?? x);
  return block.flatMap((original) => {
    const s = mapBlocks(mapExpressions(original, read), (inner) => inSlots(inner, slots));
    if ((s.kind === "let" || s.kind === "assign") && slots.has(s.local))
      return [assign(slots.get(s.local) as Local, s.value)];
    const declared = localsWritten(s).filter((local) => slots.has(local));
    return [s, ...declared.map((local) => assign(slots.get(local) as Local, local))];
  });
}
