import { add, canCast, DTypeError, finfo, iinfo, isdtype, resultType } from "../../../index.js";
import type { Case } from "../../case.js";
import {
  ALL_DTYPES,
  bitsOf,
  epsilonOf,
  INTEGERS,
  leastNormalOf,
  rangeOf,
  stored,
} from "../../numbers.js";

/** NumPy's safe casts, from each of `ALL_DTYPES` to each. */
const SAFE = [
  "11111111111111",
  "01111000011111",
  "00111000001111",
  "00011000000101",
  "00001000000101",
  "00111111111111",
  "00011011101111",
  "00001001100101",
  "00000000100101",
  "00000000011111",
  "00000000001111",
  "00000000000101",
  "00000000000011",
  "00000000000001",
];

export const dtypeQueryCases: Case[] = [
  {
    name: "dtypes: finfo and iinfo give the limits",
    run(t) {
      const greatest = {
        float16: 65504,
        float32: 3.4028234663852886e38,
        float64: Number.MAX_VALUE,
      };
      for (const dtype of ["float16", "float32", "float64"] as const) {
        const [eps, max, smallestNormal] = [
          epsilonOf(dtype),
          greatest[dtype],
          leastNormalOf(dtype),
        ];
        const rest = { min: -max, smallestNormal, smallestSubnormal: smallestNormal * eps };
        t.equal(finfo(dtype), { dtype, bits: bitsOf(dtype), eps, max, ...rest });
      }
      t.equal(finfo(t.device.empty(0, { dtype: "complex64" })), finfo("float32"));
      for (const dtype of INTEGERS) {
        const [min, max] = rangeOf(dtype).map((end) => stored(end, dtype));
        t.equal(iinfo(dtype), { dtype, bits: bitsOf(dtype), min, max });
      }
      t.throws(DTypeError, /finfo: int8 .*iinfo/, () => finfo("int8" as never));
      t.throws(DTypeError, /iinfo: bool/, () => iinfo("bool" as never));
    },
  },
  {
    name: "dtypes: resultType agrees with add, and canCast and isdtype with NumPy",
    run(t) {
      const dtypes = ["bool", "int8", "uint32", "float16", "complex64"] as const;
      const arrays = dtypes.map((dtype) => t.device.empty(0, { dtype }));
      for (const a of arrays) {
        for (const b of [...arrays, 1, 1n, true, { re: 0, im: 1 }])
          t.equal(resultType(a.dtype, b), add(a, b).dtype);
      }
      t.equal(resultType("int64", "uint64", "float32"), "float32");
      t.throws(DTypeError, /resultType: no dtype holds/, () => resultType("int64", "uint64"));
      t.throws(DTypeError, /resultType: 2.5 does not fit/, () => resultType("int32", 2.5));

      t.equal(
        ALL_DTYPES.map((from) => ALL_DTYPES.map((to) => Number(canCast(from, to))).join("")),
        SAFE,
      );
      const castings = ["no", "equiv", "safe", "same_kind", "unsafe"] as const;
      t.equal(
        castings.filter((casting) => canCast("int64", "int8", { casting })),
        castings.slice(3),
      );
      t.equal(
        castings.filter((casting) => canCast("int8", "uint64", { casting })),
        ["unsafe"],
      );

      t.equal(
        dtypes.filter((dtype) => isdtype(dtype, "integral")),
        ["int8", "uint32"],
      );
      t.equal(
        dtypes.filter((dtype) => isdtype(dtype, ["bool", "real floating"])),
        ["bool", "float16"],
      );
      t.equal(
        dtypes.filter((dtype) => isdtype(dtype, "numeric")),
        dtypes.slice(1),
      );
    },
  },
];
