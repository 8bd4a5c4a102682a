import {
  flatten,
  floatBits,
  floatLiteral,
  indent,
  Printer,
  type Constant,
  type Kernel,
  type Patterns,
} from "@gpuarray/core/backend";
import { MemoryTypes, TYPES } from "./memory-types.js";
import { printBindings } from "./print-bindings.js";
import { printRaw } from "./print-raw.js";

const OPERATORS: Patterns = {
  select: "select($2, $1, $0)",
  cast: ({ type }) => `${TYPES[type]}($0)`,
  "cast:uint32": ({ type }) => (type === "float32" ? "from_word($0)" : `${TYPES[type]}($0)`),
  bitcast: ({ type }) => `bitcast<${TYPES[type]}>($0)`,
  "shl:int32": "$0 << u32($1)",
  "shr:int32": "$0 >> u32($1)",
  "and:bool": "$0 & $1",
  "or:bool": "$0 | $1",
  leadingZeros: "countLeadingZeros($0)",
  mulAdd: "fma($0, $1, $2)",
  rint: "round($0)",
  sqrt: "square_root($0)",
  isNan: "is_nan($0)",
  "neg:float32": "negate($0)",
  "div:float32": "divide($0, $1)",
  "eq:float32": "($0 == $1) & ordered($0, $1)",
  "ne:float32": "($0 != $1) | !ordered($0, $1)",
  "lt:float32": "($0 < $1) & ordered($0, $1)",
  "le:float32": "($0 <= $1) & ordered($0, $1)",
};

// WGSL may assume that NaN, infinity and -0 never occur, so whatever depends on them uses bits.
const HELPERS = {
  from_bits: "fn from_bits(bits: u32) -> f32 { return bitcast<f32>(bits); }",
  // A conversion may round either way, but each half converts exactly and a sum rounds to nearest.
  from_word: "fn from_word(x: u32) -> f32 { return f32(x >> 16) * 65536.0 + f32(x & 0xffff); }",
  magnitude_bits: "fn magnitude_bits(x: f32) -> u32 { return bitcast<u32>(x) & 0x7fffffffu; }",
  is_nan: "fn is_nan(x: f32) -> bool { return magnitude_bits(x) > 0x7f800000u; }",
  is_normal: "fn is_normal(x: f32) -> bool { return magnitude_bits(x) - 0x800000u < 0x7f000000u; }",
  ordered: "fn ordered(a: f32, b: f32) -> bool { return !(is_nan(a) | is_nan(b)); }",
  negate: "fn negate(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) ^ 0x80000000u); }",
  significand:
    "fn significand(x: f32) -> u32 { return (bitcast<u32>(x) & 0x7fffffu) | 0x800000u; }",
  // q + step · (x - q·y) / y, for normal numbers. Not every fma is fused, but in integers the
  // residual is exact: it is small, so the bits that the products lose cancel.
  newton: `fn newton(q: f32, x: f32, y: f32, step: f32) -> f32 {
  let shift = 150u + (magnitude_bits(x) >> 23) - (magnitude_bits(q) >> 23) - (magnitude_bits(y) >> 23);
  let residual = bitcast<i32>((significand(x) << shift) - significand(q) * significand(y));
  // The bits of the significand as a float.
  let whole = significand(q) + 0x4a800000u;
  let moved = from_bits(whole) + step * f32(residual) / from_bits(significand(y) + 0x4a800000u);
  return from_bits(bitcast<u32>(q) + bitcast<u32>(moved) - whole);
}`,
  // The built-in ones may be 2.5 ULP out. A Newton step makes 6 / 3 and √9 exact.
  divide: `fn divide(a: f32, b: f32) -> f32 {
  // The reciprocal of a huge divisor would be flushed to zero.
  let scale = select(1.0, 0.25, magnitude_bits(b) > 0x7e000000u);
  let x = a * scale;
  let y = b * scale;
  let q = x / y;
  let refined = newton(q, x, y, 1.0);
  // Division by zero is undefined, and a compiler that sees one takes that at its word.
  let sign = (bitcast<u32>(a) ^ bitcast<u32>(b)) & 0x80000000u;
  let by_zero = select(0x7f800000u | sign, 0x7fc00000u, (magnitude_bits(a) == 0u) | is_nan(a));
  let result = select(q, refined, is_normal(x) & is_normal(y) & is_normal(q) & is_normal(refined));
  return select(result, from_bits(by_zero), magnitude_bits(b) == 0u);
}`,
  square_root: `fn square_root(x: f32) -> f32 {
  let root = sqrt(x);
  let refined = newton(root, x, root, 0.5);
  let is_negative = bitcast<u32>(x) >= 0x80800000u;
  let special = select(select(root, x, magnitude_bits(x) >= 0x7f800000u), from_bits(0x7fc00000u), is_negative);
  return select(special, refined, is_normal(x) & is_normal(refined) & !is_negative);
}`,
};

const BUILTINS = { thread: "thread_id", groupX: "i32(group_id.x)", groupY: "i32(group_id.y)" };

const BY_INVOCATION = {
  directives: "",
  inputs: ["@builtin(local_invocation_index) thread_index: u32,"],
  thread: "thread_index",
};

/** WGSL does not promise that neighbouring invocations share a subgroup. */
const BY_SUBGROUP = {
  directives: "enable subgroups;\n\n",
  inputs: [
    "@builtin(subgroup_id) subgroup: u32,",
    "@builtin(subgroup_size) lanes: u32,",
    "@builtin(subgroup_invocation_id) lane: u32,",
  ],
  thread: "subgroup * lanes + lane",
};

function printConstant({ type, value }: Constant): string {
  if (type === "bool") return String(value);
  if (type === "uint32") return `${value}u`;
  if (type === "int32") return value === -(2 ** 31) ? `i32(${value})` : `${value}i`;
  const hasLiteral = Number.isFinite(value) && !Object.is(value, -0);
  // Nine digits of the largest float32 round up, and WGSL would reject them.
  if (!hasLiteral || Math.abs(Number(value)) > 3.4e38)
    return `from_bits(${floatBits(Number(value))})`;
  return `${floatLiteral(Number(value), true)}f`;
}

export function printWgsl(kernel: Kernel, hasImmediateArguments = false): string {
  if (kernel.verbatim) return printRaw(kernel, kernel.verbatim, hasImmediateArguments);
  const memory = new MemoryTypes(kernel);
  const printer = new Printer({
    operators: OPERATORS,
    helpers: { ...HELPERS, ...memory.helpers },
    barrier: "workgroupBarrier();",
    unroll: "by copying",
    bufferBarrier: "storageBarrier(); workgroupBarrier();",
    constant: printConstant,
    parameter: ({ name }) => `args.${name}`,
    builtin: ({ name }) => BUILTINS[name],
    declare: ({ name, isMutable }, value) => `${isMutable ? "var" : "let"} ${name} = ${value}`,
    load: memory.load,
    store: memory.store,
    atomic: memory.atomic,
    shuffle: ({ local, mask }, value) =>
      local.type === "bool"
        ? `bool(subgroupShuffleXor(u32(${value}), ${mask}u))`
        : `subgroupShuffleXor(${value}, ${mask}u)`,
  });
  const shuffles = flatten(kernel.body).some(({ kind }) => kind === "shuffle");
  const { directives, inputs, thread } = shuffles ? BY_SUBGROUP : BY_INVOCATION;
  return (
    directives +
    printer.file([
      ...printBindings(
        kernel,
        hasImmediateArguments,
        (buffer) => `${buffer.name}: ${memory.typeOf(buffer)}`,
      ),
      ...kernel.shared.map((shared) => `var<workgroup> ${shared.name}: ${memory.typeOf(shared)};`),
      "",
      `@compute @workgroup_size(${kernel.groupSize})`,
      `fn ${kernel.name}(`,
      "  @builtin(workgroup_id) group_id: vec3u,",
      ...indent(inputs),
      ") {",
      ...indent([`let thread_id = i32(${thread});`, ...printer.block(kernel.body)]),
      "}",
    ])
  );
}
