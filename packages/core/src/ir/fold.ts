// Constant folding. It lets generic code, such as a guarded shift or a strided address, cost
// nothing when its operands are known, and spares WGSL constant overflows, which it rejects.
import { toNumber } from "../dtype/scalars.js";
import type { Constant, Expression, MachineType, Operator } from "./nodes.js";

const isFloatType = (type: MachineType): boolean => type === "float32" || type === "float64";

/** The constant of an integer or bool type that `value` wraps to. */
export function wrapped(type: MachineType, value: bigint): Constant {
  if (type === "bool") return { kind: "constant", type, value: (value & 1n) === 1n };
  const bits = type.endsWith("64") ? 64 : 32;
  const cut = type.startsWith("u") ? BigInt.asUintN(bits, value) : BigInt.asIntN(bits, value);
  return { kind: "constant", type, value: bits === 64 ? cut : Number(cut) };
}

const EVALUATE: Partial<Record<Operator, (a: bigint, b: bigint) => bigint | boolean>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => (b === 0n ? 0n : a / b),
  rem: (a, b) => (b === 0n ? 0n : a % b),
  neg: (a) => -a,
  min: (a, b) => (a < b ? a : b),
  max: (a, b) => (a < b ? b : a),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  not: (a) => ~a,
  shl: (a, b) => a << (b & 63n),
  shr: (a, b) => a >> (b & 63n),
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  cast: (a) => a,
  leadingZeros: (a) => BigInt(Math.clz32(Number(a))),
};

const words = new DataView(new ArrayBuffer(8));

const EVALUATE_FLOAT: Partial<Record<Operator, (...operands: number[]) => number | boolean>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  mulAdd: (a, b, c) => a * b + c,
  neg: (a) => -a,
  abs: Math.abs,
  sqrt: Math.sqrt,
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  rint: (a) => (Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a)),
  isNan: Number.isNaN,
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  cast: (a) => a,
  lowWord: (a) => (words.setFloat64(0, a), words.getUint32(4)),
  highWord: (a) => (words.setFloat64(0, a), words.getUint32(0)),
};

function foldFloats(
  operator: Operator,
  type: MachineType,
  operands: Constant[],
): Constant | undefined {
  const numbers = operands.map(({ value }) => toNumber(value, type));
  let value = EVALUATE_FLOAT[operator]?.(...numbers);
  if (operator === "bitcast" && type === "uint32") {
    value = (words.setFloat32(0, numbers[0]), words.getUint32(0));
  } else if (operator === "bitcast") {
    value = (words.setUint32(0, numbers[0]), words.getFloat32(0));
  }
  if (value === undefined) return undefined;
  if (!isFloatType(type))
    return wrapped(type, BigInt(Number.isFinite(Number(value)) ? Math.trunc(Number(value)) : 0));
  return { kind: "constant", type, value: type === "float32" ? Math.fround(Number(value)) : value };
}

/** For each operator, the right operand that changes nothing and the one that decides the result. */
const SPECIAL: Partial<
  Record<Operator, { neutral?: bigint; absorbing?: bigint; commutes?: true }>
> = {
  add: { neutral: 0n, commutes: true },
  sub: { neutral: 0n },
  mul: { neutral: 1n, absorbing: 0n, commutes: true },
  div: { neutral: 1n },
  and: { neutral: -1n, absorbing: 0n, commutes: true },
  or: { neutral: 0n, absorbing: -1n, commutes: true },
  xor: { neutral: 0n, commutes: true },
  shl: { neutral: 0n },
  shr: { neutral: 0n },
};

const is = (expression: Expression, value: bigint | undefined): boolean =>
  value !== undefined &&
  expression.kind === "constant" &&
  expression.value === wrapped(expression.type, value).value;

/** An existing expression or a constant that equals the operation, if there is one. */
export function fold(
  operator: Operator,
  type: MachineType,
  operands: readonly Expression[],
): Expression | undefined {
  const [a, b, c] = operands;
  if (operator === "select" && a.kind === "constant") return a.value ? b : c;
  if (operator === "select" && b === c) return b;
  if (operator === "cast" && a.type === type) return a;
  const constants = operands.filter((operand) => operand.kind === "constant");
  const isKnown = constants.length === operands.length;
  if (isFloatType(type) || isFloatType(a.type)) {
    return isKnown ? foldFloats(operator, type, constants) : undefined;
  }

  const evaluate = EVALUATE[operator];
  if (evaluate && isKnown) {
    const [x, y] = constants.map((operand) => BigInt(operand.value));
    return wrapped(type, BigInt(evaluate(x, y)));
  }
  if (operator === "rem" && is(b, 1n)) return wrapped(type, 0n);
  const special = SPECIAL[operator];
  if (!special) return undefined;
  const [other, known] = special.commutes && a.kind === "constant" ? [b, a] : [a, b];
  if (is(known, special.neutral)) return other;
  return is(known, special.absorbing) ? known : undefined;
}
