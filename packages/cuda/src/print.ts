import {
  MATH_OPERATORS,
  printC,
  ptxFragments,
  type Extension,
  type CFlavour,
  type Kernel,
  type Target,
} from "@gpuarray/core/backend";

/** NVIDIA lets these be 4 ULP from the rounded float32 result, so over 4 from the exact one. */
const LOOSE: readonly string[] = ["pow", "tan", "acosh"];

const MATHS = MATH_OPERATORS.map((name) =>
  LOOSE.includes(name) ? (`${name}:float64` as const) : name,
);

const ATOMICS = {
  add: "atomicAdd",
  min: "atomicMin",
  max: "atomicMax",
  and: "atomicAnd",
  or: "atomicOr",
  xor: "atomicXor",
  exchange: "atomicExch",
  compareExchange: "atomicCAS",
};

const WIDE_ATOMICS = (Object.keys(ATOMICS) as (keyof typeof ATOMICS)[]).map(
  (operator) => `${operator}:uint64` as const,
);

export const targetFor = (capability: number): Target => ({
  float64: true,
  int64: true,
  narrowCells: true,
  subgroupSize: 32,
  operators: [...MATHS, "mulHigh", "halfToFloat", "floatToHalf"],
  atomics: ["add:float32", ...(capability >= 60 ? ["add:float64" as const] : []), ...WIDE_ATOMICS],
  pointers: true,
  calls: true,
  fragments: ptxFragments(capability),
});

const CUDA: CFlavour = {
  types: {
    bool: "bool",
    uint8: "unsigned char",
    uint16: "unsigned short",
    int32: "int",
    uint32: "unsigned",
    int64: "long long",
    uint64: "unsigned long long",
    float32: "float",
    float64: "double",
  },
  builtins: { thread: "(int)threadIdx.x", groupX: "(int)blockIdx.x", groupY: "(int)blockIdx.y" },
  operators: {
    leadingZeros: "(unsigned)__clz($0)",
    mulHigh: "__umulhi($0, $1)",
    "bitcast:float32": "__float_as_uint($0)",
    "bitcast:uint32": "__uint_as_float($0)",
    lowWord: "(unsigned)__double2loint($0)",
    highWord: "(unsigned)__double2hiint($0)",
    fromWords: "__hiloint2double($1, $0)",
  },
  // NVRTC comes without cuda_fp16.h.
  helpers: {
    Vector: "template <class T, int N> struct alignas(sizeof(T) * N) Vector { T lane[N]; };",
    halfToFloat: `__device__ float halfToFloat(unsigned bits) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"((unsigned short)bits));
  return x;
}`,
    floatToHalf: `__device__ unsigned floatToHalf(float x) {
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}`,
  },
  longSuffix: "ll",
  floatFromBits: "__uint_as_float",
  spaces: { buffer: "", shared: "__shared__ ", sharedPointer: "" },
  sharedAddress: (cell) => `(unsigned)__cvta_generic_to_shared(&${cell})`,
  restrict: "__restrict__",
  functionPrefix: "static __device__ ",
  vector: {
    type: (element, width) => `Vector<${element}, ${width}>`,
    lane: (index) => `.lane[${index}]`,
    literal: (type, lanes) => `${type}{{${lanes}}}`,
  },
  barrier: "__syncthreads();",
  atomic: (operator) => ATOMICS[operator],
  shuffle: ({ mask }, value) => `__shfl_xor_sync(0xffffffffu, ${value}, ${mask})`,
  signature: ({ name, groupSize, residentGroups }) => {
    // Every GPU can hold 16 groups on a core.
    const bounds = residentGroups ? `${groupSize}, ${Math.min(residentGroups, 16)}` : groupSize;
    return `extern "C" __global__ void __launch_bounds__(${bounds}) ${name}`;
  },
};

export const printCuda = (kernel: Kernel<Extension>): string => printC(kernel, CUDA);
