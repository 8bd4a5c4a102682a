// The instructions for each operator, by the type of its first operand.
import type { MachineType, Operation, Operator } from "@gpuarray/core/backend";
import { scalarType, shapeOf, shuffle, words, type Vectors } from "./writer.js";

/** In a pattern, `$0` is the first operand, `T` the name of its type, and `S` its sign: `s` or `u`. */
type Patterns = Partial<Record<Operator | `${Operator}:${"float" | "bool"}`, string>>;

const named = (instructions: Record<string, string>, operands: string): Patterns =>
  Object.fromEntries(
    Object.entries(instructions).map(([key, name]) => [key, `(T.${name} ${operands})`]),
  );

const COMMON: Patterns = {
  ...named(
    { add: "add", sub: "sub", mul: "mul", eq: "eq", ne: "ne", lt: "lt_S", le: "le_S" },
    "$0 $1",
  ),
  ...named(
    { "div:float": "div", "lt:float": "lt", "le:float": "le", shl: "shl", shr: "shr_S" },
    "$0 $1",
  ),
  ...named({ "neg:float": "neg", abs: "abs", sqrt: "sqrt", floor: "floor", ceil: "ceil" }, "$0"),
  ...named({ trunc: "trunc", rint: "nearest" }, "$0"),
  mulAdd: "(T.add (T.mul $0 $1) $2)",
  isNan: "(T.ne $0 $0)",
};

/** Division traps where other hardware gives some number that is never used. */
const DIVISOR =
  "(select (i32.const 1) $1 (i32.or (i32.eqz $1) (i32.and (i32.eq $1 (i32.const -1)) (i32.eq $0 (i32.const 0x80000000)))))";

const SCALAR: Patterns = {
  ...COMMON,
  ...named({ and: "and", or: "or", xor: "xor", "min:float": "min", "max:float": "max" }, "$0 $1"),
  neg: "(i32.sub (i32.const 0) $0)",
  not: "(i32.xor $0 (i32.const -1))",
  "not:bool": "(i32.eqz $0)",
  min: "(select $0 $1 (i32.lt_S $0 $1))",
  max: "(select $0 $1 (i32.gt_S $0 $1))",
  leadingZeros: "(i32.clz $0)",
  select: "(select $1 $2 $0)",
  mulHigh:
    "(i32.wrap_i64 (i64.shr_u (i64.mul (i64.extend_i32_u $0) (i64.extend_i32_u $1)) (i64.const 32)))",
  bitcast: "(f32.reinterpret_i32 $0)",
  "bitcast:float": "(i32.reinterpret_f32 $0)",
  lowWord: "(i32.wrap_i64 (i64.reinterpret_f64 $0))",
  highWord: "(i32.wrap_i64 (i64.shr_u (i64.reinterpret_f64 $0) (i64.const 32)))",
  fromWords:
    "(f64.reinterpret_i64 (i64.or (i64.extend_i32_u $0) (i64.shl (i64.extend_i32_u $1) (i64.const 32))))",
};

const [EVEN, ODD] = [
  [0, 2, 4, 6],
  [1, 3, 5, 7],
];

/** Shifts take one count for all lanes. */
const VECTOR: Patterns = {
  ...COMMON,
  and: "(v128.and $0 $1)",
  or: "(v128.or $0 $1)",
  xor: "(v128.xor $0 $1)",
  not: "(v128.not $0)",
  neg: "(i32x4.neg $0)",
  min: "(i32x4.min_S $0 $1)",
  max: "(i32x4.max_S $0 $1)",
  mulHigh: shuffle(ODD, "(i64x2.extmul_low_i32x4_u $0 $1)", "(i64x2.extmul_high_i32x4_u $0 $1)"),
  bitcast: "$0",
};

const isFloat = (type: MachineType): boolean => type.startsWith("float");
const signOf = (type: MachineType): string => (type === "int32" ? "s" : "u");

function patternIn(
  patterns: Patterns,
  operator: Operator,
  type: MachineType,
  name: string,
): string | undefined {
  const kind = isFloat(type) ? "float" : type === "bool" ? "bool" : undefined;
  const pattern = (kind && patterns[`${operator}:${kind}`]) ?? patterns[operator];
  return pattern?.replaceAll("T.", `${name}.`).replaceAll("_S", `_${signOf(type)}`);
}

function scalarCast(from: MachineType, to: MachineType): string {
  const [source, target] = [scalarType(from), scalarType(to)];
  if (source === target) return "$0";
  if (!isFloat(to)) return `(i32.trunc_sat_${source}_${signOf(to)} $0)`;
  if (!isFloat(from)) return `(${target}.convert_i32_${signOf(from)} $0)`;
  return to === "float64" ? "(f64.promote_f32 $0)" : "(f32.demote_f64 $0)";
}

/** The pattern for one value of each operand. */
export function scalarPattern({ operator, type, operands }: Operation): string {
  const from = operands[0].type;
  if (operator === "cast") return scalarCast(from, type);
  if (!isFloat(from) && (operator === "div" || operator === "rem"))
    return `(i32.${operator}_${signOf(from)} $0 ${from === "int32" ? DIVISOR : "(select $1 (i32.const 1) $1)"})`;
  return patternIn(SCALAR, operator, from, scalarType(from)) as string;
}

/** Fills in a pattern. `pin` is for operands that it has more than once. */
export function filled(
  pattern: string,
  operands: readonly string[],
  pin: (i: number) => string,
): string {
  const texts = operands.map((text, i) =>
    pattern.indexOf(`$${i}`) < pattern.lastIndexOf(`$${i}`) ? pin(i) : text,
  );
  return pattern.replace(/\$(\d)/g, (_, i: string) => texts[Number(i)]);
}

type Pin = (value: string) => string;

/** The two halves of a vector of words, each at the bottom of a vector. */
const halvesOf = (x: string): string[] => [x, shuffle([2, 3, 2, 3], x, x)];

function vectorCast(from: MachineType, to: MachineType, x: Vectors, pin: Pin): Vectors {
  if (scalarType(from) === scalarType(to)) return x;
  if (to === "float64") {
    const widen = isFloat(from) ? "promote_low_f32x4" : `convert_low_i32x4_${signOf(from)}`;
    return halvesOf(pin(x[0])).map((half) => `(f64x2.${widen} ${half})`);
  }
  if (from !== "float64")
    return [
      isFloat(to)
        ? `(f32x4.convert_i32x4_${signOf(from)} ${x[0]})`
        : `(i32x4.trunc_sat_f32x4_${signOf(to)} ${x[0]})`,
    ];
  const narrow = isFloat(to)
    ? "f32x4.demote_f64x2_zero"
    : `i32x4.trunc_sat_f64x2_${signOf(to)}_zero`;
  return [shuffle([0, 1, 4, 5], `(${narrow} ${x[0]})`, `(${narrow} ${x[1]})`)];
}

/** A word for each lane, beside another, as two vectors of 64-bit lanes. */
export const interleaved = (low: string, high: string): Vectors => [
  shuffle([0, 4, 1, 5], low, high),
  shuffle([2, 6, 3, 7], low, high),
];

/** The low or high word of each of four 64-bit lanes. */
export const wordsOf = ([a, b]: Vectors, which: "low" | "high"): string =>
  shuffle(which === "low" ? EVEN : ODD, a, b);

/** `a` where `mask` is set, and else `b`. */
export function blend(mask: string, a: Vectors, b: Vectors): Vectors {
  const masks = a.length > 1 ? interleaved(mask, mask) : [mask];
  return masks.map((own, i) => `(v128.bitselect ${a[i]} ${b[i]} ${own})`);
}

export const ALL_LANES = /* @__PURE__ */ words(-1, -1, -1, -1);

export function vectorOperation(
  { operator, type, operands }: Operation,
  values: readonly Vectors[],
  pin: Pin,
): Vectors {
  const from = operands[0].type;
  const [x, y, z] = values;
  if (operator === "cast") return vectorCast(from, type, x, pin);
  if (operator === "select") return blend(y.length > 1 ? pin(x[0]) : x[0], y, z);
  if (operator === "fromWords") return interleaved(pin(x[0]), pin(y[0]));
  if (operator === "lowWord" || operator === "highWord")
    return [wordsOf(x, operator === "lowWord" ? "low" : "high")];
  const pattern = patternIn(VECTOR, operator, from, shapeOf(from)) as string;
  const halves = x.map((_, half) => {
    const own = values.map((value) => value[half]);
    return filled(pattern, own, (i) => pin(own[i]));
  });
  return type === "bool" && halves.length > 1 ? [wordsOf(halves, "low")] : halves;
}
