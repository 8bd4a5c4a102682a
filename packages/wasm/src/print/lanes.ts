// Four neighbouring threads run as the lanes of a vector. This finds what they agree on, which stays
// scalar, and where they part ways, which needs a mask.
import { localsWritten } from "@gpuarray/core/backend";
import type {
  Block,
  Call,
  Expression,
  Local,
  Operation,
  Parameter,
  Statement,
} from "@gpuarray/core/backend";

export const LANES = [0, 1, 2, 3] as const;

/** A value that the first lane's tells for all: each other lane has that plus its offset. */
export interface Pattern {
  readonly offsets: readonly number[];
  /** How many low bits of the first lane's value are known to be 0. */
  readonly zeros: number;
  readonly isNatural?: boolean;
  /** An argument of the launch that the offsets are multiplied by, such as a stride. */
  readonly factor?: Parameter;
}

const SAME: Pattern = { offsets: [0, 0, 0, 0], zeros: 0 };

/** An idle lane loads what its offset says, so those must stay within the margins around the heap. */
export const LARGEST_OFFSET = 4096;

const isFlat = (pattern: Pattern | undefined): boolean =>
  pattern !== undefined && pattern.offsets.every((offset) => offset === 0);

const zerosOf = (n: number): number => (n === 0 ? 32 : 31 - Math.clz32(n & -n));

/** Whether the offsets lie in low bits that are 0, so that adding them carries nothing. */
const isAligned = ({ offsets, factor }: Pattern, zeros: number): boolean =>
  !factor && offsets.every((offset) => offset >= 0 && offset < 2 ** zeros);

const scaled = ({ offsets, zeros, factor }: Pattern, by: number): Pattern => ({
  offsets: offsets.map((offset) => offset * by),
  zeros: Math.min(32, zeros + zerosOf(by)),
  factor,
});

function times(a: Pattern, by: Expression): Pattern | undefined {
  if (by.kind === "constant") return scaled(a, Number(by.value) | 0);
  return by.kind === "parameter" && !a.factor && !isFlat(a)
    ? { ...scaled(a, 1), factor: by }
    : undefined;
}

function plus(a: Pattern, b: Pattern): Pattern | undefined {
  if (a.factor !== b.factor && !isFlat(a) && !isFlat(b)) return undefined;
  const offsets = LANES.map((i) => a.offsets[i] + b.offsets[i]);
  return { offsets, zeros: Math.min(a.zeros, b.zeros), factor: isFlat(a) ? b.factor : a.factor };
}

function shifted(a: Pattern, bits: number): Pattern | undefined {
  const offsets = a.offsets.map((offset) => offset >> bits);
  return isAligned(a, a.zeros) ? { ...a, offsets, zeros: Math.max(0, a.zeros - bits) } : undefined;
}

function masked(a: Pattern, mask: number): Pattern | undefined {
  const zeros = mask >>> 0 < 2 ** a.zeros ? 32 : Math.max(a.zeros, zerosOf(mask));
  return isAligned(a, a.zeros)
    ? { ...a, offsets: a.offsets.map((offset) => offset & mask), zeros }
    : undefined;
}

/** Whether `a < b` is the same in every lane. */
const compareAlike = (a: Pattern, b: Pattern): boolean =>
  isFlat(b) && isAligned(a, Math.min(a.zeros, b.zeros));

function ofIntegers(
  { operator, operands }: Operation,
  a: Pattern,
  b: Pattern,
): Pattern | undefined {
  const right = operands[1]?.kind === "constant" ? Number(operands[1].value) | 0 : undefined;
  const bits = right !== undefined && a.isNatural && right > 0 ? Math.log2(right) : NaN;
  switch (operator) {
    case "add":
      return plus(a, b);
    case "sub":
      return plus(a, scaled(b, -1));
    case "mul":
      return times(a, operands[1]) ?? times(b, operands[0]);
    case "shl":
      return right === undefined ? undefined : scaled(a, 2 ** right);
    case "shr":
      return right === undefined ? undefined : shifted(a, right);
    case "and":
      return right === undefined ? undefined : masked(a, right);
    case "div":
      return Number.isInteger(bits) ? shifted(a, bits) : undefined;
    case "rem":
      return Number.isInteger(bits) ? masked(a, 2 ** bits - 1) : undefined;
    case "lt":
      return compareAlike(a, b) ? SAME : undefined;
    default:
      return undefined;
  }
}

const isInteger = ({ type }: Expression): boolean => type === "int32" || type === "uint32";

export class Lanes {
  /** The branches and loops that some lanes may skip or leave early. */
  readonly divergent = new Set<Statement<Call>>();
  /** The assignments that must leave idle lanes as they are. */
  readonly partial = new Set<Statement<Call>>();
  readonly #varying: Set<Local>;
  readonly #patterns = new Map<Expression, Pattern | undefined>();
  /** For each mutable local, the branch or loop under whose mask it was declared. */
  readonly #homes = new Map<Local, object>();

  /** Without `isVector`, there is one thread, and all is scalar. */
  constructor(
    body: Block<Call>,
    private readonly isVector: boolean,
    varying: readonly Local[] = [],
  ) {
    this.#varying = new Set(varying);
    for (let found = -1; isVector && found < this.#varying.size + this.divergent.size;) {
      found = this.#varying.size + this.divergent.size;
      this.#patterns.clear();
      this.#visit(body, body);
    }
  }

  /** Undefined if each lane has a value of its own. */
  patternOf(x: Expression): Pattern | undefined {
    if (!this.isVector) return SAME;
    if (x.kind === "constant")
      return isInteger(x) ? { ...SAME, zeros: zerosOf(Number(x.value)) } : SAME;
    if (x.kind === "builtin" && x.name === "thread")
      return { offsets: LANES, zeros: 2, isNatural: true };
    if (x.kind === "local")
      return this.#varying.has(x) ? undefined : (this.#patterns.get(x) ?? SAME);
    if (x.kind !== "operation") return SAME;
    if (!this.#patterns.has(x)) this.#patterns.set(x, this.#ofOperation(x));
    return this.#patterns.get(x);
  }

  isUniform(x: Expression): boolean {
    return isFlat(this.patternOf(x));
  }

  #ofOperation(x: Operation): Pattern | undefined {
    const patterns = x.operands.map((operand) => this.patternOf(operand));
    const [a, b] = patterns;
    const areIntegers = x.operands.every(isInteger);
    if (x.operator === "cast" && areIntegers && isInteger(x)) return a;
    const pattern = a && b && areIntegers ? ofIntegers(x, a, b) : undefined;
    if (pattern?.offsets.every((offset) => Math.abs(offset) <= LARGEST_OFFSET)) return pattern;
    return patterns.every(isFlat) ? SAME : undefined;
  }

  #declare(local: Local, pattern: Pattern | undefined, region: object): void {
    this.#homes.set(local, region);
    if (!pattern || (local.isMutable && !isFlat(pattern))) this.#varying.add(local);
    else this.#patterns.set(local, local.isMutable ? SAME : pattern);
  }

  /** `region` stands for the mask in force, and `loop` has the one that a `break` leaves. */
  #visit(
    block: Block<Call>,
    region: object,
    loop?: readonly [Statement<Call>, region: object],
  ): void {
    for (const s of block) {
      if (s.kind === "let") {
        this.#declare(s.local, this.patternOf(s.value), region);
      } else if (s.kind === "assign") {
        if (this.#homes.get(s.local) !== region) this.partial.add(s);
        if (this.partial.has(s) || !this.isUniform(s.value)) this.#varying.add(s.local);
      } else if (s.kind === "if") {
        if (!this.isUniform(s.condition)) this.divergent.add(s);
        for (const inner of [s.body, s.otherwise])
          this.#visit(inner, this.divergent.has(s) ? inner : region, loop);
      } else if (s.kind === "for" || s.kind === "loop") {
        if (s.kind === "for") this.#count(s);
        const own = this.divergent.has(s) ? s : region;
        this.#visit(s.body, own, [s, own]);
      } else if (s.kind === "break") {
        if (loop && loop[1] !== region) this.divergent.add(loop[0]);
      } else {
        for (const local of localsWritten(s))
          this.#declare(local, this.#givesOneValue(s) ? SAME : undefined, region);
      }
    }
  }

  #count(s: Extract<Statement<Call>, { kind: "for" }>): void {
    const [start, stop, step] = [s.start, s.stop, s.step].map((bound) => this.patternOf(bound));
    const counter = start && step && isFlat(step) ? plus(start, step) : undefined;
    if (counter) this.#patterns.set(s.local, counter);
    else this.#varying.add(s.local);
    if (!counter || !stop || !compareAlike(counter, stop)) this.divergent.add(s);
  }

  #givesOneValue(s: Statement<Call>): boolean {
    if (s.kind === "call") return s.operands.every((operand) => this.isUniform(operand));
    if (s.kind !== "load" || !this.isUniform(s.index)) return false;
    // A staged float is there for vector arithmetic, and one instruction loads it into every lane.
    return (
      s.isUniform === true || s.memory.space === "buffer" || !s.memory.cell.startsWith("float")
    );
  }
}
