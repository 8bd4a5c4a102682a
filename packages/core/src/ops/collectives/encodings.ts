// How each dtype travels, so that a library with few dtypes still gives NumPy's answers.
import type { ReduceOp, WireDType } from "../../backend/collectives.js";
import { isComplex, isFloat, itemSize, type DType } from "../../dtype/dtypes.js";
import { DTypeError } from "../../errors.js";
import { constant } from "../../ir/machine.js";
import { bitsOfFloat, floatOfBits, isNan, signBit } from "../../ir/maths/bits.js";
import type { Value } from "../../ir/value.js";
import type { Extreme } from "../../kernels/extremes.js";
import { variants } from "../../kernels/variants.js";

export interface Encoding {
  /** What the backend takes the bytes for. */
  readonly wire: WireDType;
  /** Between an element and one of the wire's. Without this, its bytes travel as they are. */
  readonly conversion?: {
    readonly encode: (values: Value[]) => Value[];
    readonly decode: (values: Value[]) => Value[];
  };
}

const widening = (dtype: DType, wire: WireDType): Encoding => ({
  wire,
  conversion: { encode: (values) => values, decode: ([x]) => [x.astype(dtype)] },
});

/** Libraries drop NaN from a minimum, so floats travel as integers in whose order NaN wins. */
function ordering(dtype: DType, extreme: Extreme): Encoding {
  const wire = dtype === "float64" ? "uint64" : "uint32";
  const sign = 1n << BigInt(8 * itemSize(wire) - 1);
  const encode = ([element]: Value[]): Value[] => {
    const x = dtype === "float16" ? element.astype("float32") : element;
    const key = signBit(x).select(bitsOfFloat(x).not(), bitsOfFloat(x).or(sign));
    // Both ends of the integers decode to NaN.
    return [isNan(x).select(constant(extreme === "min" ? 0n : 2n * sign - 1n, wire), key)];
  };
  const decode = ([key]: Value[]): Value[] => [
    floatOfBits(key.ge(sign).select(key.xor(sign), key.not())).astype(dtype),
  ];
  return { wire, conversion: { encode, decode } };
}

const reducing = variants((dtype: DType) =>
  variants((op: ReduceOp): Encoding => {
    if (isFloat(dtype) && (op === "min" || op === "max")) return ordering(dtype, op);
    switch (dtype) {
      case "bool":
        return { wire: "uint8" };
      case "int16":
      case "uint16":
        return widening(dtype, "int32");
      case "float16":
        return widening(dtype, "float32");
      case "complex64":
        return { wire: "float32" };
      case "complex128":
        return { wire: "float64" };
      default:
        return { wire: dtype };
    }
  }),
);

/** For elements that `op` is to combine, or that are only moved if there is none. */
export function encodingFor(operation: string, dtype: DType, op: ReduceOp | undefined): Encoding {
  if (!op) return { wire: "uint8" };
  if (dtype === "bool" && op === "sum") {
    throw new DTypeError(
      `${operation}: a sum does not fit in bool. Count with astype("int32"), or use op "max" for any.`,
    );
  }
  if (isComplex(dtype) && op !== "sum") {
    throw new DTypeError(
      `${operation}: ranks can only sum ${dtype}. Use ${op}(communicator.allGather(x), { axis: 0 }).`,
    );
  }
  return reducing(dtype)(op);
}
