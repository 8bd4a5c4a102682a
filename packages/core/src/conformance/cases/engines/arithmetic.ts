// The methods of traced values, which all other operations are made of, in every dtype.
import { DTypeError, type Complex, type DType, type Value } from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray } from "../../host-array.js";
import {
  bitsOf,
  COMPLEXES,
  FLOATS,
  INTEGERS,
  magnitude,
  minus,
  plus,
  rangeOf,
  times,
} from "../../numbers.js";
import { edgesOf, pairsOf } from "../../samples.js";
import type { Formula } from "../../trial.js";

type Real = number | bigint | boolean;
type Method = Exclude<
  keyof Value,
  "dtype" | "astype" | "select" | "parts" | "untyped" | "isIndex" | symbol
>;
type Oracles<T> = Partial<Record<Method, (a: T, b: T) => Real | Complex>>;

const COMPARISONS = {
  eq: (a, b) => a <= b && a >= b,
  ne: (a, b) => !(a <= b && a >= b),
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
} satisfies Oracles<Real>;

const formulasFor = <T extends Real | Complex>(
  dtype: DType,
  inputs: readonly HostArray<T>[],
  oracles: Oracles<T>,
  extra: Partial<Formula> = {},
): Formula[] =>
  Object.entries(oracles).map(([method, oracle]) => ({
    label: method,
    traced: (a, b) => a[method as Method](b),
    expected: HostArray.zip(dtype, inputs, oracle),
    ...extra,
  }));

function wrappedPower(base: bigint, exponent: bigint): bigint {
  if (exponent < 0n) return base * base === 1n ? wrappedPower(base, -exponent) : 0n;
  if (exponent === 0n) return 1n;
  return BigInt.asUintN(
    64,
    wrappedPower(BigInt.asUintN(64, base * base), exponent / 2n) * base ** (exponent % 2n),
  );
}

function integerOracles(dtype: DType): Oracles<bigint> {
  const bits = BigInt(bitsOf(dtype));
  const count = (n: bigint): bigint => (n < 0n || n > bits ? bits : n);
  return {
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    mul: (a, b) => a * b,
    neg: (a) => -a,
    abs: (a) => (a < 0n ? -a : a),
    quot: (a, b) => (b === 0n ? 0n : a / b),
    rem: (a, b) => (b === 0n ? 0n : a % b),
    pow: wrappedPower,
    min: (a, b) => (a < b ? a : b),
    max: (a, b) => (a < b ? b : a),
    and: (a, b) => a & b,
    or: (a, b) => a | b,
    xor: (a, b) => a ^ b,
    not: (a) => ~a,
    shl: (a, n) => a << count(n),
    shr: (a, n) => a >> count(n),
  };
}

const complexQuotient = (a: Complex, b: Complex): Complex => {
  const scale = b.re ** 2 + b.im ** 2;
  if (scale === 0) return { re: a.re / 0, im: a.im / 0 };
  return { re: (a.re * b.re + a.im * b.im) / scale, im: (a.im * b.re - a.re * b.im) / scale };
};

export const arithmeticCases: Case[] = [
  ...forDTypes(INTEGERS, ["int8", "int32", "uint32", "int64"], (dtype) => ({
    name: "arithmetic: integers are exact and wrap",
    async run(t) {
      const inputs = pairsOf(t, dtype);
      const exact = inputs.map((input) => input.map((x) => BigInt(x as Real)));
      await t.expectFormulas(inputs, [
        ...formulasFor(dtype, exact, integerOracles(dtype)),
        ...formulasFor("bool", exact, COMPARISONS),
      ]);
    },
  })),
  ...forDTypes(FLOATS, FLOATS, (dtype) => ({
    name: "arithmetic: floats follow IEEE 754",
    async run(t) {
      const inputs = pairsOf(t, dtype) as HostArray<number>[];
      await t.expectFormulas(inputs, [
        ...formulasFor(dtype, inputs, {
          add: (a, b) => a + b,
          sub: (a, b) => a - b,
          mul: (a, b) => a * b,
          min: Math.min,
          max: Math.max,
        }),
        ...formulasFor(dtype, inputs, { neg: (a) => -a, abs: Math.abs }, { signedZeros: true }),
        ...formulasFor(dtype, inputs, { div: (a, b) => a / b }, { ulps: 2 }),
        ...formulasFor<number>("bool", inputs, COMPARISONS),
      ]);
    },
  })),
  ...forDTypes(COMPLEXES, ["complex64"], (dtype) => ({
    name: "arithmetic: complex numbers",
    async run(t) {
      const inputs = pairsOf(t, dtype) as HostArray<Complex>[];
      const isLess = (a: Complex, b: Complex): boolean =>
        a.re < b.re || (a.re === b.re && a.im < b.im);
      await t.expectFormulas(inputs, [
        ...formulasFor<Complex>(dtype, inputs, {
          add: plus,
          sub: minus,
          neg: (a) => times(a, -1),
          max: (a, b) => (isLess(a, b) ? b : a),
        }),
        ...formulasFor<Complex>(dtype, inputs, { mul: times, div: complexQuotient }, { ulps: 4 }),
        ...formulasFor<Complex>(
          dtype === "complex64" ? "float32" : "float64",
          inputs,
          { abs: magnitude },
          { ulps: 4 },
        ),
        ...formulasFor<Complex>("bool", inputs, {
          eq: (a, b) => a.re === b.re && a.im === b.im,
          lt: isLess,
        }),
      ]);
    },
  })),
  {
    name: "arithmetic: bools add as or, multiply as and, and do not subtract",
    async run(t) {
      const inputs = pairsOf(t, "bool", 0) as HostArray<boolean>[];
      const oracles: Oracles<boolean> = {
        ...COMPARISONS,
        add: (a, b) => a || b,
        mul: (a, b) => a && b,
        xor: (a, b) => a !== b,
        not: (a) => !a,
      };
      await t.expectFormulas(inputs, formulasFor("bool", inputs, oracles));
      t.throws(DTypeError, /bool values have no sub/, () => t.array(inputs[0]).sub(true));
    },
  },
  ...forDTypes(INTEGERS, ["int32"], (dtype) => ({
    name: "arithmetic: integers compare exactly with any scalar",
    async run(t) {
      const host = HostArray.vector(dtype, edgesOf(dtype) as Real[]);
      const x = t.array(host);
      const [min, max] = rangeOf(dtype);
      for (const [method, oracle] of Object.entries(COMPARISONS)) {
        for (const scalar of [
          1,
          1.5,
          -0.5,
          NaN,
          Infinity,
          -Infinity,
          1e30,
          Number(max),
          min - 1n,
          min,
          max,
          max + 1n,
        ]) {
          const expected = host.map((element) => oracle(element, scalar), "bool");
          await t.expect(x[method as "eq"](scalar), expected, {
            label: `${method} ${scalar}`,
            inputs: [host],
          });
        }
      }
    },
  })),
  {
    name: "arithmetic: results take NumPy's dtypes, without float64 unasked",
    async run(t) {
      const of = (dtype: DType): ReturnType<typeof t.array> => t.device.empty(0, { dtype });
      const pairs = [
        ["int8", "uint8"],
        ["int32", "uint32"],
        ["int64", "float16"],
        ["bool", "uint16"],
        ["float16", "complex64"],
      ] as const;
      t.equal(
        pairs.map(([a, b]) => of(a).add(of(b)).dtype),
        ["int16", "int64", "float16", "uint16", "complex64"],
      );
      const results = [
        of("int8").add(1),
        of("int64").div(2.5),
        of("bool").mul(2),
        of("float16").mul(1e3),
        of("int32").mul({ re: 0, im: 1 }),
      ];
      t.equal(
        results.map(({ dtype }) => dtype),
        ["int8", "float32", "float32", "float16", "complex64"],
      );
      t.throws(DTypeError, /astype/, () => of("int64").add(of("uint64")));
      await t.holds(
        t.device.array([-1n, 1n]).lt(t.device.array([2n ** 64n - 1n, 1n], { dtype: "uint64" })),
        [true, false],
      );
      await t.holds(t.device.full(5000, 16777217, { dtype: "int32" }).add(2).slice(-1), 16777219);
      await t.holds(t.device.array([6, 1], { dtype: "int32" }).div(3), [2, Math.fround(1 / 3)]);
    },
  },
];
