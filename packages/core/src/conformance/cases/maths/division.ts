import { DTypeError, floorDivide, fmod, remainder, type DType } from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray } from "../../host-array.js";
import { bitsOf, epsilonOf, FLOATS, INTEGERS } from "../../numbers.js";
import { pairsOf } from "../../samples.js";
import { argumentsFor } from "./real-functions.js";

function flooredQuotient(a: bigint, b: bigint): bigint {
  const quotient = a / b;
  return quotient * b !== a && a < 0n !== b < 0n ? quotient - 1n : quotient;
}

const INTEGER_ORACLES = [
  ["floorDivide", floorDivide, flooredQuotient],
  ["remainder", remainder, (a: bigint, b: bigint) => a - b * flooredQuotient(a, b)],
  ["fmod", fmod, (a: bigint, b: bigint) => a % b],
] as const;

/** A finite float times 2^1074, which is always whole. */
function scaled(x: number): bigint {
  let doublings = 0;
  for (; !Number.isInteger(x); x *= 2) doublings++;
  return BigInt(x) << BigInt(1074 - doublings);
}

function floatQuotient(a: number, b: number): number {
  if (a === 0 || b === 0 || Number.isNaN(a / b)) return a / b;
  if (!Number.isFinite(a)) return NaN;
  if (!Number.isFinite(b)) return a < 0 === b < 0 ? 0 : -1;
  return Number(flooredQuotient(scaled(a), scaled(b)));
}

function floatRemainder(a: number, b: number): number {
  const rest = a % b;
  if (rest === 0) return b < 0 ? -0 : 0;
  return rest < 0 === b < 0 ? rest : rest + b;
}

/** Quotients this large are no longer found exactly, in NumPy either. */
const exactBelow = (dtype: DType): number =>
  bitsOf(dtype) === 16 ? Infinity : 0.25 / epsilonOf(dtype);

export const cases: Case[] = [
  ...forDTypes(INTEGERS, ["int32", "int64"], (dtype) => ({
    name: "maths: integer division rounds down, and gives 0 for a divisor of 0",
    async run(t) {
      const inputs = pairsOf(t, dtype) as HostArray<number | bigint>[];
      await t.expectFormulas(
        inputs,
        INTEGER_ORACLES.map(([label, traced, oracle]) => ({
          label,
          traced,
          expected: HostArray.zip(dtype, inputs, (a, b) =>
            BigInt(b) === 0n ? 0n : oracle(BigInt(a), BigInt(b)),
          ),
        })),
      );
    },
  })),
  ...forDTypes(FLOATS, ["float32"], (dtype) => ({
    name: "maths: float remainders are exact, and quotients round down",
    async run(t) {
      const inputs = argumentsFor(t.random, dtype, 2000, !t.device.info.features.flushesSubnormals);
      const exact = (oracle: (a: number, b: number) => number): HostArray<number> =>
        HostArray.zip(dtype, inputs, oracle);
      const quotients = exact(floatQuotient);
      const absolute = quotients.map((q) =>
        Math.abs(q) < exactBelow(dtype) ? 0 : 2 * epsilonOf(dtype) * Math.abs(q),
      );
      await t.expectFormulas(
        inputs,
        [
          { label: "fmod", traced: fmod, expected: exact((a, b) => a % b) },
          { label: "remainder", traced: remainder, expected: exact(floatRemainder) },
          { label: "floorDivide", traced: floorDivide, expected: quotients, absolute },
        ].map((formula) => ({ ...formula, signedZeros: true })),
      );
    },
  })),
  {
    name: "maths: -1 by 3 is -1 with 2 left over",
    async run(t) {
      const x = t.device.array([-1], { dtype: "int32" });
      await t.expect(remainder(x, 3), HostArray.vector("int32", [2]));
      await t.expect(floorDivide(x, 3), HostArray.vector("int32", [-1]));
    },
  },
  {
    name: "maths: bools divide as int8, and complex numbers not at all",
    tier: "full",
    async run(t) {
      const [a, b] = [t.device.array([true, true, false]), t.device.array([true, false, true])];
      await t.expect(floorDivide(a, b), HostArray.vector("int8", [1, 0, 0]));
      await t.expect(remainder(a, b), HostArray.vector("int8", [0, 0, 0]));
      const z = t.device.array([{ re: 1, im: 2 }]);
      t.throws(DTypeError, /remainder is not defined for complex64/, () => remainder(z, 2));
    },
  },
];
