import {
  flatten,
  floatBits,
  floatLiteral,
  indent,
  Printer,
  type Extension,
  type Constant,
  type Kernel,
  type Patterns,
  type PureFunction,
} from "@gpuarray/core/backend";
import { FLOAT_HELPERS, NVIDIA_FLOAT_HELPERS } from "./float-helpers.js";
import { FRAGMENT_DIRECTIVES, printFragment } from "./fragments.js";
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
  exp: "exponential($0)",
  isNan: "is_nan($0)",
  "neg:float32": "negate($0)",
  "div:float32": "divide($0, $1)",
  "eq:float32": "($0 == $1) & ordered($0, $1)",
  "ne:float32": "($0 != $1) | !ordered($0, $1)",
  "lt:float32": "($0 < $1) & ordered($0, $1)",
  "le:float32": "($0 <= $1) & ordered($0, $1)",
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

/** Several results come back as a struct. */
function define(
  { name, parameters, results }: PureFunction,
  body: string[],
  values: string[],
): string[] {
  const list = parameters.map(({ name, type }) => `${name}: ${TYPES[type]}`).join(", ");
  const returning = (type: string, value: string): string[] => [
    `fn ${name}(${list}) -> ${type} {`,
    ...indent([...body, `return ${value};`]),
    "}",
  ];
  if (results.length === 1) return returning(TYPES[results[0].type], values[0]);
  const struct = `${name}_results`;
  return [
    `struct ${struct} { ${results.map(({ type }, i) => `r${i}: ${TYPES[type]}`).join(", ")} }`,
    ...returning(struct, `${struct}(${values.join(", ")})`),
  ];
}

export function printWgsl(
  kernel: Kernel<Extension>,
  { hasImmediateArguments = false, hasNvidiaDriver = false } = {},
): string {
  if (kernel.verbatim) return printRaw(kernel, kernel.verbatim, hasImmediateArguments);
  const memory = new MemoryTypes(kernel);
  const printer = new Printer({
    operators: OPERATORS,
    helpers: { ...(hasNvidiaDriver ? NVIDIA_FLOAT_HELPERS : FLOAT_HELPERS), ...memory.helpers },
    barrier: "workgroupBarrier();",
    unroll: "by copying",
    bufferBarrier: "storageBarrier(); workgroupBarrier();",
    constant: printConstant,
    parameter: ({ name }) => `args.${name}`,
    builtin: ({ name }) => BUILTINS[name],
    declare: ({ name, isMutable }, value) => `${isMutable ? "var" : "let"} ${name} = ${value}`,
    define,
    unpack: (locals, call) => [
      `let ${locals[0].name}_results = ${call};`,
      ...locals.map(({ name }, i) => `let ${name} = ${locals[0].name}_results.r${i};`),
    ],
    load: memory.load,
    store: memory.store,
    atomic: memory.atomic,
    fragment: printFragment,
    shuffle: ({ local, mask }, value) =>
      local.type === "bool"
        ? `bool(subgroupShuffleXor(u32(${value}), ${mask}u))`
        : `subgroupShuffleXor(${value}, ${mask}u)`,
  });
  const kinds = new Set(flatten(kernel.body).map(({ kind }) => kind));
  const { directives, inputs, thread } =
    kinds.has("shuffle") || kinds.has("fragment") ? BY_SUBGROUP : BY_INVOCATION;
  return (
    directives +
    (kinds.has("fragment") ? FRAGMENT_DIRECTIVES : "") +
    printer.file([
      ...printer.functions(kernel.body),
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
