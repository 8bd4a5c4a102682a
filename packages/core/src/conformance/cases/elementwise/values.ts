// Signs, parts, classes, logic and bits, on the edges of each dtype and at random.
import * as gpu from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray } from "../../host-array.js";
import {
  ALL_DTYPES,
  bitsOf,
  COMPLEXES,
  conjugated,
  FLOATS,
  INTEGERS,
  isComplex,
  isInexact,
  magnitude,
  toComplex,
  type Element,
} from "../../numbers.js";
import { edgesOf, pairsOf, samplesOf } from "../../samples.js";
import type { Formula } from "../../trial.js";

type Traced = Formula["traced"];

/** Makes formulas of some inputs from a traced function, a result dtype and a plain function. */
const formulasOf =
  <T extends Element>(inputs: readonly HostArray[]) =>
  (label: string, traced: Traced, dtype: gpu.DType, exact: (...x: T[]) => Element): Formula => ({
    label,
    traced,
    expected: HostArray.zip(dtype, inputs as HostArray<T>[], exact),
  });

const partsOf = (x: Element): number[] => [toComplex(x).re, toComplex(x).im];
const isTrue = (x: Element): boolean => partsOf(x).some((part) => part !== 0);
const isNegative = (x: number): boolean => x < 0 || Object.is(x, -0);

const realDTypeOf = (dtype: gpu.DType): gpu.DType =>
  dtype === "complex64" ? "float32" : dtype === "complex128" ? "float64" : dtype;

/** Every pairing of a float's edges, NaN and the infinities among them. */
function complexEdges(dtype: gpu.DType): HostArray {
  const edges = edgesOf(realDTypeOf(dtype)).map(Number);
  return HostArray.vector(
    dtype,
    edges.flatMap((re) => edges.map((im) => ({ re, im }))),
  );
}

export const valueCases: Case[] = [
  ...forDTypes(ALL_DTYPES, ["complex64"], (dtype) => ({
    name: "functions: classes and parts",
    run(t) {
      const x = isComplex(dtype) ? complexEdges(dtype) : samplesOf(t, dtype);
      const formula = formulasOf([x]);
      const real = realDTypeOf(dtype);
      return t.expectFormulas(
        [x],
        [
          formula("isnan", gpu.isnan, "bool", (a) => partsOf(a).some(Number.isNaN)),
          formula("isinf", gpu.isinf, "bool", (a) => partsOf(a).map(Math.abs).includes(Infinity)),
          formula("isfinite", gpu.isfinite, "bool", (a) => partsOf(a).every(Number.isFinite)),
          formula("real", gpu.real, real, (a) => (typeof a === "object" ? a.re : a)),
          formula("imag", gpu.imag, real, (a) => toComplex(a).im),
          formula("conj", gpu.conj, dtype, conjugated),
          formula("positive", gpu.positive, dtype, (a) => a),
        ].map((own) => ({ ...own, signedZeros: true })),
      );
    },
  })),
  ...forDTypes(ALL_DTYPES, [], (dtype) => ({
    name: "functions: logic takes all but zero as true",
    run(t) {
      const inputs = pairsOf(t, dtype, 50);
      const formula = formulasOf(inputs);
      return t.expectFormulas(inputs, [
        formula("logicalAnd", gpu.logicalAnd, "bool", (a, b) => isTrue(a) && isTrue(b)),
        formula("logicalOr", gpu.logicalOr, "bool", (a, b) => isTrue(a) || isTrue(b)),
        formula("logicalXor", gpu.logicalXor, "bool", (a, b) => isTrue(a) !== isTrue(b)),
        formula("logicalNot", gpu.logicalNot, "bool", (a) => !isTrue(a)),
      ]);
    },
  })),
  ...forDTypes(ALL_DTYPES, [], (dtype) => ({
    name: "functions: angle runs from -π to π",
    async run(t) {
      const x = samplesOf(t, dtype);
      const result = isInexact(dtype) ? realDTypeOf(dtype) : "float32";
      const expected = x.map(toComplex).map(({ re, im }) => Math.atan2(im, re), result);
      await t.expect(gpu.angle(t.array(x)), expected, { ulps: 4, inputs: [x] });
    },
  })),
  ...forDTypes(INTEGERS, ["int8"], (dtype) => ({
    name: "functions: bits and signs of integers",
    run(t) {
      const inputs = pairsOf(t, dtype);
      const exact = formulasOf<bigint>(
        inputs.map((input) => input.map((x) => BigInt(x as bigint))),
      );
      const width = BigInt(bitsOf(dtype));
      const count = (n: bigint): bigint => (n < 0n || n > width ? width : n);
      return t.expectFormulas(inputs, [
        exact("bitwiseAnd", gpu.bitwiseAnd, dtype, (a, b) => a & b),
        exact("bitwiseOr", gpu.bitwiseOr, dtype, (a, b) => a | b),
        exact("bitwiseXor", gpu.bitwiseXor, dtype, (a, b) => a ^ b),
        exact("invert", gpu.invert, dtype, (a) => ~a),
        exact("bitwiseNot", gpu.bitwiseNot, dtype, (a) => ~a),
        exact("leftShift", gpu.leftShift, dtype, (a, b) => a << count(b)),
        exact("rightShift", gpu.rightShift, dtype, (a, b) => a >> count(b)),
        exact("square", gpu.square, dtype, (a) => a * a),
        exact("sign", gpu.sign, dtype, (a) => Math.sign(Number(a))),
        exact("signbit", gpu.signbit, "bool", (a) => a < 0n),
        { ...exact("reciprocal", gpu.reciprocal, "float32", (a) => 1 / Number(a)), ulps: 2 },
      ]);
    },
  })),
  ...forDTypes(FLOATS, ["float32"], (dtype) => ({
    name: "functions: signs of floats",
    run(t) {
      const [x, y] = pairsOf(t, dtype);
      // The sign of a NaN is not portable.
      const inputs = [x, y.map((b) => (Number.isNaN(b) ? 1 : b))];
      const formula = formulasOf<number>(inputs);
      const shrunk = (a: number, b: number): number => Math.sign(a) * Math.max(Math.abs(a) - b, 0);
      const exact = [
        formula("sign", gpu.sign, dtype, (a) => Math.sign(a) + 0),
        formula(
          "signbit",
          (_, b) => gpu.signbit(b),
          "bool",
          (_, b) => isNegative(b),
        ),
        formula("copysign", gpu.copysign, dtype, (a, b) => Math.abs(a) * (isNegative(b) ? -1 : 1)),
        formula("square", gpu.square, dtype, (a) => a * a),
      ];
      return t.expectFormulas(inputs, [
        ...exact.map((own) => ({ ...own, signedZeros: true })),
        { ...formula("reciprocal", gpu.reciprocal, dtype, (a) => 1 / a), ulps: 1 },
        formula("softThreshold", gpu.softThreshold, dtype, shrunk),
      ]);
    },
  })),
  ...forDTypes(COMPLEXES, [], (dtype) => ({
    name: "functions: complex joins parts, and an infinite one leaves the other alone",
    async run(t) {
      const parts = t.device.array([2, -Infinity], {
        dtype: dtype === "complex64" ? "float32" : "float64",
      });
      const joined = [
        { re: 3, im: 2 },
        { re: 3, im: -Infinity },
      ];
      await t.expect(gpu.complex(3, parts), HostArray.vector(dtype, joined));
      const byte = t.device.array([-7], { dtype: "int8" });
      await t.expect(gpu.complex(byte, byte), HostArray.vector("complex64", [{ re: -7, im: -7 }]));
      const z = t.device.empty(1, { dtype });
      t.throws(gpu.DTypeError, /complex is not defined/, () => gpu.complex(byte, z));
    },
  })),
  ...forDTypes(COMPLEXES, [], (dtype) => ({
    name: "functions: the sign of a complex number lies on the unit circle",
    async run(t) {
      const z = samplesOf(t, dtype);
      const unit = (a: gpu.Complex): gpu.Complex =>
        isTrue(a) ? { re: a.re / magnitude(a), im: a.im / magnitude(a) } : a;
      await t.expect(gpu.sign(t.array(z)), z.map(toComplex).map(unit), { ulps: 4 });
      const huge = dtype === "complex64" ? 2 ** 125 : 2 ** 1021;
      const edges = [
        { re: 7 * huge, im: -7 * huge },
        { re: -Infinity, im: 2 },
        { re: 1, im: NaN },
      ];
      const signs = [
        { re: Math.SQRT1_2, im: -Math.SQRT1_2 },
        { re: -1, im: 0 },
        { re: NaN, im: NaN },
      ];
      await t.expect(gpu.sign(t.device.array(edges, { dtype })), HostArray.vector(dtype, signs), {
        ulps: 4,
      });
    },
  })),
  {
    name: "functions: bools have bits, and floats and complex numbers only what suits them",
    tier: "full",
    async run(t) {
      const flags = t.device.array([true, false]);
      await t.holds(gpu.invert(flags), [false, true]);
      await t.holds(gpu.bitwiseXor(flags, true), [false, true]);
      await t.holds(gpu.logicalAnd(t.device.array([2, 0], { dtype: "uint8" }), -0.5), [
        true,
        false,
      ]);
      t.equal([gpu.square(flags).dtype, gpu.leftShift(flags, flags).dtype], ["int8", "int8"]);
      for (const dtype of t.device.info.dtypes.filter(isInexact)) {
        const x = t.device.empty(1, { dtype });
        t.throws(gpu.DTypeError, /bitwiseAnd: .*astype/, () => gpu.bitwiseAnd(x, x));
        if (!isComplex(dtype)) continue;
        t.throws(gpu.DTypeError, /signbit is not defined/, () => gpu.signbit(x));
        t.throws(gpu.DTypeError, /floor is not defined/, () => gpu.floor(x));
        t.throws(gpu.DTypeError, /copysign is not defined/, () => gpu.copysign(x, 1));
      }
    },
  },
];
