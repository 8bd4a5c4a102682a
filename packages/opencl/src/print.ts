import { printC, type Extension, type CFlavour, type Kernel } from "@gpuarray/core/backend";
import type { OpenClDevice } from "./devices.js";
import { closeBranches, FULL_RANGE, REFINED_DIVISION } from "./driver-faults.js";

const ATOMICS: Readonly<Record<string, string>> = { exchange: "xchg", compareExchange: "cmpxchg" };

const OPENCL: CFlavour = {
  types: {
    bool: "bool",
    uint8: "uchar",
    uint16: "ushort",
    int32: "int",
    uint32: "uint",
    int64: "long",
    uint64: "ulong",
    float32: "float",
    float64: "double",
  },
  builtins: {
    thread: "(int)get_local_id(0)",
    groupX: "(int)get_group_id(0)",
    groupY: "(int)get_group_id(1)",
  },
  operators: {
    leadingZeros: "clz($0)",
    mulHigh: "mul_hi($0, $1)",
    "bitcast:float32": "as_uint($0)",
    "bitcast:uint32": "as_float($0)",
    lowWord: "(uint)as_ulong($0)",
    highWord: "(uint)(as_ulong($0) >> 32)",
    fromWords: "as_double(upsample($1, $0))",
  },
  helpers: {
    double: "#pragma OPENCL EXTENSION cl_khr_fp64 : enable",
    "atom_(add|xchg|cmpxchg)": "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable",
    // Products are fused only where the kernel asks, so that every backend rounds alike.
    __kernel: "#pragma OPENCL FP_CONTRACT OFF",
    // These need no cl_khr_fp16.
    halfToFloat: `float halfToFloat(uint bits) {
  const ushort cell = (ushort)bits;
  return vload_half(0, (const __private half*)&cell);
}`,
    floatToHalf: `uint floatToHalf(float x) {
  ushort cell;
  vstore_half_rte(x, 0, (__private half*)&cell);
  return cell;
}`,
  },
  longSuffix: "l",
  floatFromBits: "as_float",
  spaces: { buffer: "__global ", shared: "__local ", sharedPointer: "__local " },
  sharedAddress: (cell) => `(uint)(size_t)&${cell}`,
  restrict: "restrict",
  // Left as calls, they would keep PoCL from vectorising across lanes.
  functionPrefix: "static __attribute__((always_inline)) ",
  vector: {
    type: (element, width) => `${element}${width}`,
    lane: (index) => `.s${index.toString(16)}`,
    literal: (type, lanes) => `(${type})(${lanes})`,
  },
  barrier: "barrier(CLK_LOCAL_MEM_FENCE);",
  bufferBarrier: "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
  atomic: (operator, type) =>
    `${type === "uint64" ? "atom" : "atomic"}_${ATOMICS[operator] ?? operator}`,
  signature: ({ name, groupShape }) =>
    `__kernel __attribute__((reqd_work_group_size(${groupShape.join(", ")})))\nvoid ${name}`,
};

export function printOpenCl(
  kernel: Kernel<Extension>,
  { kind, roundsDivision }: OpenClDevice,
): string {
  const isCpu = kind === "cpu";
  const respellings = [
    ...(isCpu ? [FULL_RANGE] : []),
    ...(roundsDivision ? [] : [REFINED_DIVISION]),
  ];
  const flavour = respellings.reduce<CFlavour>(
    (plain, { operators, helpers }) => ({
      ...plain,
      operators: { ...plain.operators, ...operators },
      helpers: { ...plain.helpers, ...helpers },
    }),
    OPENCL,
  );
  return printC(isCpu ? { ...kernel, body: closeBranches(kernel.body) } : kernel, flavour);
}
