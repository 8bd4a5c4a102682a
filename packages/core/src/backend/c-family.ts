// What CUDA C and OpenCL C have in common.
import { itemSize, type DType } from "../dtype/dtypes.js";
import type {
  AtomicOperator,
  Extension,
  CellType,
  Constant,
  Kernel,
  MachineType,
  Memory,
  PureFunction,
  Verbatim,
} from "../ir/nodes.js";
import { flatten, memoriesWritten } from "../ir/walk.js";
import {
  floatBits,
  floatLiteral,
  groupConstants,
  indent,
  Printer,
  type Dialect,
  type Patterns,
} from "./printer.js";
import { printPtx } from "./ptx.js";

/** The spellings in which one C dialect differs from another. */
export interface CFlavour extends Pick<
  Dialect,
  "helpers" | "barrier" | "bufferBarrier" | "shuffle"
> {
  readonly operators: Patterns;
  readonly types: Readonly<Record<MachineType | CellType, string>>;
  readonly builtins: Readonly<Record<"thread" | "groupX" | "groupY", string>>;
  /** The suffix of a signed 64-bit literal. */
  readonly longSuffix: string;
  /** The function that reads a uint32's bits as a float. */
  readonly floatFromBits: string;
  /** What stands before the type of a buffer pointer, a shared array, and a pointer into one. */
  readonly spaces: Readonly<Record<"buffer" | "shared" | "sharedPointer", string>>;
  readonly restrict: string;
  /** The 32-bit address of a shared cell in PTX. Needed only by targets with `ptxFragments`. */
  readonly sharedAddress?: (cell: string) => string;
  /** What stands before the type of a function that the kernel calls. */
  readonly functionPrefix?: string;
  readonly vector: {
    type(element: string, width: number): string;
    lane(index: number): string;
    literal(type: string, lanes: string): string;
  };
  /** The function for an update of `type`. It takes a pointer, then the operands. */
  atomic(operator: AtomicOperator, type: MachineType): string;
  /** Everything before the kernel's parameter list. */
  signature(kernel: Kernel): string;
}

function printConstant({ type, value }: Constant, flavour: CFlavour): string {
  if (typeof value === "boolean") return String(value);
  if (type === "float32" || type === "float64") {
    const isSingle = type === "float32";
    if (Number.isFinite(value))
      return floatLiteral(Number(value), isSingle) + (isSingle ? "f" : "");
    return `${isSingle ? "" : "(double)"}${flavour.floatFromBits}(${floatBits(Number(value))})`;
  }
  const suffix =
    (type.startsWith("u") ? "u" : "") + (itemSize(type) === 8 ? flavour.longSuffix : "");
  // The least integer has no literal: its magnitude alone would take a wider type.
  const isLeast = BigInt(value) === -(1n << BigInt(8 * itemSize(type) - 1));
  return isLeast ? `${BigInt(value) + 1n}${suffix} - 1` : `${value}${suffix}`;
}

/** Several results come back as a struct. */
function define(
  { name, parameters, results }: PureFunction,
  body: string[],
  values: string[],
  { types, functionPrefix = "" }: CFlavour,
): string[] {
  const list = parameters.map(({ type, name }) => `const ${types[type]} ${name}`).join(", ");
  const returning = (type: string, ...last: string[]): string[] => [
    `${functionPrefix}${type} ${name}(${list}) {`,
    ...indent([...body, ...last]),
    "}",
  ];
  if (results.length === 1) return returning(types[results[0].type], `return ${values[0]};`);
  const struct = `${name}_results`;
  return [
    `typedef struct { ${results.map(({ type }, i) => `${types[type]} r${i};`).join(" ")} } ${struct};`,
    ...returning(struct, `const ${struct} results = {${values.join(", ")}};`, "return results;"),
  ];
}

function cDialect(flavour: CFlavour): Dialect {
  const { types, spaces, vector } = flavour;
  const declare: Dialect["declare"] = ({ type, name, isMutable }, value) =>
    `${isMutable ? "" : "const "}${types[type]} ${name} = ${value}`;
  const pointerTo = (memory: Memory, index: string, type: string): string =>
    `(${memory.space === "buffer" ? spaces.buffer : spaces.sharedPointer}${type}*)&${memory.name}[${index}]`;

  return {
    ...flavour,
    operators: {
      cast: ({ type }) => `(${types[type]})$0`,
      abs: "fabs($0)",
      mulAdd: "fma($0, $1, $2)",
      isNan: "$0 != $0",
      ...flavour.operators,
    },
    constant: (constant) => printConstant(constant, flavour),
    parameter: ({ name }) => `args.${name}`,
    builtin: ({ name }) => flavour.builtins[name],
    declare,
    define: (callee, body, values) => define(callee, body, values, flavour),
    unpack: (locals, call, { name }) => [
      `const ${name}_results ${locals[0].name}_results = ${call};`,
      ...locals.map((local, i) => `${declare(local, `${locals[0].name}_results.r${i}`)};`),
    ],
    fragment: (step, index) =>
      printPtx(step, index, flavour.builtins.thread, flavour.sharedAddress),
    unroll: (count) => `#pragma unroll ${count}`,
    load({ locals, memory }, index) {
      if (locals.length === 1) return [`${declare(locals[0], `${memory.name}[${index}]`)};`];
      const type = vector.type(types[memory.cell], locals.length);
      const run = `${locals[0].name}_run`;
      const lanes = locals.map(({ name }, i) => `${name} = ${run}${vector.lane(i)}`);
      return [
        `const ${type} ${run} = *${pointerTo(memory, index, `const ${type}`)};`,
        `const ${types[locals[0].type]} ${lanes.join(", ")};`,
      ];
    },
    store({ memory }, index, values) {
      const cell = types[memory.cell];
      const cells = itemSize(memory.cell) < 4 ? values.map((v) => `(${cell})(${v})`) : values;
      if (cells.length === 1) return [`${memory.name}[${index}] = ${cells[0]};`];
      const type = vector.type(cell, cells.length);
      return [`*${pointerTo(memory, index, type)} = ${vector.literal(type, cells.join(", "))};`];
    },
    atomic({ operator, memory, value: { type } }, index, operands) {
      const pointer =
        type === memory.cell ? `&${memory.name}[${index}]` : pointerTo(memory, index, types[type]);
      return `${flavour.atomic(operator, type)}(${[pointer, ...operands].join(", ")})`;
    },
  };
}

/** C has no float16 of its own, so a raw kernel sees the bits. */
function elementType(dtype: DType, { types }: CFlavour): string {
  const others = { bool: types.uint8, int8: "signed char", int16: "short", float16: types.uint16 };
  return { ...types, ...others, complex64: "float2", complex128: "double2" }[dtype];
}

/** Gives a raw kernel's arguments the names that its body knows. */
function namedArguments({ arrays, scalars }: Verbatim, flavour: CFlavour): string[] {
  return [
    ...arrays.map(({ name, dtype, access, buffer, offset }) => {
      const element = `${access === "read" ? "const " : ""}${elementType(dtype, flavour)}`;
      const type = `${flavour.spaces.buffer}${element}*`;
      return `${type} ${name} = (${type})${buffer.name} + args.${offset.name};`;
    }),
    ...scalars.map(
      ({ name, parameter }) =>
        `const ${flavour.types[parameter.type]} ${name} = args.${parameter.name};`,
    ),
  ];
}

/** The struct of the argument bytes, and the kernel up to its opening brace. */
function opening(kernel: Kernel<Extension>, flavour: CFlavour): string[] {
  const { types, spaces } = flavour;
  const written = memoriesWritten(kernel);
  // A compiler may keep what `restrict` points to in a register, even across a barrier.
  const mayExchange =
    kernel.verbatim !== undefined ||
    flatten(kernel.body).some((s) => s.kind === "barrier" && s.ordersBuffers);
  const pointers = kernel.buffers.map((buffer) => {
    const type = `${spaces.buffer}${written.has(buffer) ? "" : "const "}${types[buffer.cell]}*`;
    const restrict = mayExchange && written.has(buffer) ? "" : ` ${flavour.restrict}`;
    return `${type}${restrict} ${buffer.name},`;
  });
  return [
    "typedef struct {",
    ...indent(kernel.parameters.map(({ type, name }) => `${types[type]} ${name};`)),
    "} Arguments;",
    "",
    `${flavour.signature(kernel as Kernel)}(`,
    ...indent(indent([...pointers, "const Arguments args) {"])),
  ];
}

/** A kernel that takes its buffers, then one struct with the argument bytes. */
export function printC(kernel: Kernel<Extension>, flavour: CFlavour): string {
  const { types, spaces } = flavour;
  const { verbatim } = kernel;
  const printer = new Printer(cDialect(flavour));
  if (verbatim) {
    const own = [...opening(kernel, flavour), ...indent(namedArguments(verbatim, flavour))];
    const constants = groupConstants(kernel).map(([name, value]) => `#define ${name} ${value}`);
    return printer.file([...constants, verbatim.header, ...own, verbatim.body, "}"], own);
  }
  const shared = kernel.shared.map(
    ({ cell, name, length }) =>
      `${spaces.shared}${types[cell]} ${name}[${length}] __attribute__((aligned(16)));`,
  );
  return printer.file([
    ...printer.functions(kernel.body),
    ...opening(kernel, flavour),
    ...indent([...shared, ...printer.block(kernel.body)]),
    "}",
  ]);
}
