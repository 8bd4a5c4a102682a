// Expressions, as one scalar or as a vector of four lanes.
import type {
  Constant,
  Expression,
  Local,
  MachineType,
  Operation,
  Operator,
} from "@gpuarray/core/backend";
import { LANES, type Lanes } from "./lanes.js";
import { filled, scalarPattern, vectorOperation } from "./operators.js";
import { get, integer, laneOf, scalarType, shapeOf, vectorTypes, words } from "./writer.js";
import type { SlotType, Vectors, Writer } from "./writer.js";

export const operation = (
  operator: Operator,
  type: MachineType,
  ...operands: Expression[]
): Operation => ({
  kind: "operation",
  type,
  operator,
  operands,
});

const floatBits = (x: number): number[] => [...new Int32Array(Float64Array.of(x).buffer)];

function bitsOf({ type, value }: Constant): number[] {
  if (type === "float64") return floatBits(Number(value));
  if (type === "float32") return [...new Int32Array(Float32Array.of(Number(value)).buffer)];
  return [type === "bool" ? -Number(value) : Number(value)];
}

function literal({ type, value }: Constant): string {
  const x = Number(value);
  if (!type.startsWith("float")) return integer(x);
  const text = Number.isNaN(x)
    ? "nan"
    : Object.is(x, -0)
      ? "-0"
      : String(x).replace("Infinity", "inf");
  return `(${scalarType(type)}.const ${text})`;
}

/** SIMD divides no integers, but float64 holds their quotients exactly. */
function quotient(type: MachineType, operands: readonly Expression[]): Operation {
  const wide = operands.map((x) => operation("cast", "float64", x));
  return operation("cast", type, operation("div", "float64", ...wide));
}

export class Values {
  readonly #slots = new Map<Local, readonly string[]>();

  constructor(
    readonly writer: Writer,
    readonly lanes: Lanes,
    /** Gives a scalar that is in no local just now. */
    private readonly elsewhere?: (local: Local) => string,
  ) {}

  /** A local with a pattern is held as its first lane. */
  typesOf(local: Expression): SlotType[] {
    return this.lanes.patternOf(local) ? [scalarType(local.type)] : vectorTypes(local.type);
  }

  slotsOf(local: Local): readonly string[] {
    return this.#slots.get(local) as readonly string[];
  }

  declare(
    local: Local,
    slots = this.typesOf(local).map((type) => this.writer.take(type)),
  ): readonly string[] {
    this.#slots.set(local, slots);
    return slots;
  }

  define(local: Local, parts: readonly string[]): void {
    this.declare(local).forEach((slot, i) => this.writer.set(slot, parts[i]));
  }

  forget(local: Local): void {
    this.writer.release(this.slotsOf(local));
    this.#slots.delete(local);
  }

  /** `x`, in the form in which `local` is held. */
  heldAs(local: Local, x: Expression): readonly string[] {
    return this.lanes.patternOf(local) ? [this.scalar(x)] : this.vector(x);
  }

  /** The first lane of an expression that has a pattern. */
  scalar(x: Expression): string {
    if (x.kind === "constant") return literal(x);
    if (x.kind === "local")
      return this.#slots.has(x) ? get(this.slotsOf(x)[0]) : (this.elsewhere?.(x) as string);
    if (x.kind !== "operation") return get(`$${x.name}`);
    return this.applied(
      x,
      x.operands.map((operand) => this.scalar(operand)),
    );
  }

  /** An operation on given scalars. */
  applied(x: Operation, operands: readonly string[]): string {
    return filled(scalarPattern(x), operands, (i) =>
      this.writer.pin(operands[i], scalarType(x.operands[i].type)),
    );
  }

  vector(x: Expression): Vectors {
    const pattern = this.lanes.patternOf(x);
    if (x.kind === "constant") {
      const bits = bitsOf(x);
      return vectorTypes(x.type).map(() => words(...LANES.map((lane) => bits[lane % bits.length])));
    }
    if (pattern) {
      const first =
        x.type === "bool" ? `(i32.sub ${integer(0)} ${this.scalar(x)})` : this.scalar(x);
      const splat = `(${shapeOf(x.type)}.splat ${first})`;
      if (x.type === "float64") return Array<string>(2).fill(this.writer.pin(splat));
      if (this.lanes.isUniform(x)) return [splat];
      const { offsets, factor } = pattern;
      const steps = factor
        ? `(i32x4.mul ${words(...offsets)} ${this.vector(factor)[0]})`
        : words(...offsets);
      return [`(i32x4.add ${splat} ${steps})`];
    }
    return x.kind === "operation" ? this.#operation(x) : this.slotsOf(x as Local).map(get);
  }

  /** The scalar in each lane, for what SIMD has no instruction for. */
  eachLane(x: Expression): string[] {
    if (this.lanes.isUniform(x))
      return Array<string>(4).fill(this.writer.pin(this.scalar(x), scalarType(x.type)));
    const vectors = this.vector(x).map((part) => this.writer.pin(part));
    return LANES.map((lane) => laneOf(x.type, vectors, lane));
  }

  #operation(x: Operation): Vectors {
    const { operator, type, operands } = x;
    const [a, b] = operands;
    const isShift = operator === "shl" || operator === "shr";
    if (operator === "leadingZeros" || (isShift && !this.lanes.isUniform(b))) {
      const each = operands.map((operand) => this.eachLane(operand));
      const results = LANES.map((lane) =>
        this.applied(
          x,
          each.map((own) => own[lane]),
        ),
      );
      return [
        results.reduce(
          (all, own, lane) => `(i32x4.replace_lane ${lane} ${all} ${own})`,
          words(0, 0, 0, 0),
        ),
      ];
    }
    if (operator === "div" && !type.startsWith("float"))
      return this.#operation(quotient(type, operands));
    if (operator === "rem")
      return this.#operation(
        operation("sub", type, a, operation("mul", type, quotient(type, operands), b)),
      );
    const values = operands.map((operand, i) =>
      isShift && i === 1 ? [this.scalar(operand)] : this.vector(operand),
    );
    return vectorOperation(x, values, (value) => this.writer.pin(value));
  }
}
