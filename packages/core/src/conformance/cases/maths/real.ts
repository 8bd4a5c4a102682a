import {
  arcsin,
  cbrt,
  DTypeError,
  erf,
  exp,
  exp2,
  gamma,
  log10,
  log1p,
  log2,
  minimum,
  sin,
  softplus,
  sqrt,
  tanh,
  type DType,
} from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { FLOATS, roundTo, ulpOf } from "../../numbers.js";
import { VIEWS } from "../../placement.js";
import type { Trial } from "../../trial.js";
import { ALLOWED_ULPS } from "./accuracy.js";
import { argumentsFor, REAL_FUNCTIONS, type RealFunction } from "./real-functions.js";

const ulps = ALLOWED_ULPS.real;

/** Compile time grows faster than a kernel does, and these are long already. */
const isLong = ({ label }: { label: string }): boolean => /gamma|erfc|erfinv/.test(label);

async function checkWholeRange(
  t: Trial,
  dtype: DType,
  functions: readonly RealFunction[],
): Promise<void> {
  const inputs = argumentsFor(t.random, dtype, 2000, !t.device.info.features.flushesSubnormals);
  const formulas = functions.map(({ name, traced, oracle, floor }) => {
    const expected = HostArray.zip(dtype, inputs, oracle);
    const absolute = HostArray.zip(dtype, [...inputs, expected], (x, y, exact) =>
      floor(x, y) > Math.abs(exact) ? ulps * (ulpOf(floor(x, y), dtype) - ulpOf(exact, dtype)) : 0,
    );
    return { label: name, traced, expected, ulps, absolute, signedZeros: true };
  });
  for (const formula of formulas.filter(isLong)) await t.expectFormulas(inputs, [formula]);
  await t.expectFormulas(
    inputs,
    formulas.filter((formula) => !isLong(formula)),
  );
}

const isStatistical = ({ name }: RealFunction): boolean => /erfc|erfinv|digamma/.test(name);

export const cases: Case[] = [
  ...forDTypes(FLOATS, ["float32", "float64"], (dtype) => ({
    name: "maths: real functions are within 4 ULP over their whole range",
    run: (t) =>
      checkWholeRange(
        t,
        dtype,
        REAL_FUNCTIONS.filter((own) => !isStatistical(own)),
      ),
  })),
  ...forDTypes(FLOATS, ["float32"], (dtype) => ({
    name: "maths: erfc, erfinv and digamma are within 4 ULP over their whole range",
    run: (t) => checkWholeRange(t, dtype, REAL_FUNCTIONS.filter(isStatistical)),
  })),
  {
    name: "maths: tanh, log1p and softplus keep their digits at both ends",
    async run(t) {
      const vector = (...values: number[]): HostArray => HostArray.vector("float32", values);
      const x = t.array(vector(1000, -1000, 45, 1e-10));
      await t.expect(tanh(x), vector(1, -1, 1, 1e-10));
      await t.expect(log1p(t.array(vector(1e-10))), vector(1e-10));
      await t.expect(softplus(t.array(vector(-20, 200))), vector(2.0611536e-9, 200), { ulps: 1 });
    },
  },
  {
    name: "maths: float64 is never narrowed on the way",
    needs: { dtypes: ["float64"] },
    async run(t) {
      const vector = (x: number): HostArray => HostArray.vector("float64", [x]);
      await t.holds(minimum(t.array(vector(0.1)), 1), [0.1]);
      await t.expect(exp(t.array(vector(100))), vector(2.6881171418161356e43), { ulps: 1 });
    },
  },
  {
    name: "maths: results that float32 holds come out exact",
    async run(t) {
      await t.holds(
        t.device.array([-2, -2, 3, 10]).pow(t.device.array([2, 3, 2, 3])),
        [4, -8, 9, 1000],
      );
      await t.holds(sqrt(t.device.array([11881, 0, 9], { dtype: "int32" })), [109, 0, 3]);
    },
  },
  ...forDTypes(["float32", "float64"], [], (dtype) => ({
    name: "maths: gamma gives factorials exactly, and round numbers come out round",
    async run(t) {
      const of = (values: number[]): HostArray => HostArray.vector(dtype, values);
      const factorials = range(14).map((n) => range(n).reduce((all, k) => all * (k + 1), 1));
      await t.holds(gamma(t.array(of(range(14).map((n) => n + 1)))), factorials);
      await t.holds(exp2(t.array(of([-3, 0, 10]))), [0.125, 1, 1024]);
      await t.holds(log2(t.array(of([0.125, 1, 1024]))), [-3, 0, 10]);
      await t.expect(log10(t.array(of([1, 10, 1000]))), of([0, 1, 3]), { ulps: 1 });
      await t.expect(cbrt(t.array(of([-27, 0.125, 1000]))), of([-3, 0.5, 10]), { ulps: 1 });
    },
  })),
  {
    name: "maths: functions read and write any view, and turn integers into float32",
    tier: "full",
    async run(t) {
      const host = HostArray.from("int16", [5, 7], (i, j) => 1000 * i - 777 * j);
      for (const kind of VIEWS) {
        const out = t.output("float32", host.shape, t.random.pick(VIEWS));
        await t.expect(sin(t.array(host, kind), { out }), host.map(Math.sin, "float32"), { ulps });
      }
      await t.holds(arcsin(t.device.zeros([0, 3])), []);
      await t.holds(erf(t.device.array(-Infinity)), -1);
    },
  },
  {
    name: "maths: a function of reals alone refuses complex numbers",
    run(t) {
      const z = t.device.array([{ re: 1, im: 2 }]);
      t.throws(DTypeError, /erf is not defined for complex64/, () => erf(z));
    },
  },
  ...forDTypes(["float32", "float64"], ["float64"], (dtype) => ({
    name: "maths: exponentials stay finite as long as their values do",
    async run(t) {
      const edges =
        dtype === "float64" ? [709.782712893384, 710.4758600739439] : [88.72283, 89.415985];
      const near = edges.flatMap((edge) => [edge, edge - 1e-6, edge - 0.01, edge + 0.01]);
      const x = HostArray.vector(
        dtype,
        [...near, ...near.map((own) => -own)].map((own) => roundTo(own, dtype)),
      );
      const formulas = REAL_FUNCTIONS.filter(({ name }) => /^(exp|expm1|sinh|cosh)$/.test(name));
      await t.expectFormulas(
        [x],
        formulas.map(({ name, traced, oracle }) => ({
          label: name,
          traced: (own) => traced(own, own),
          expected: x.map((own) => oracle(own, own)),
          ulps,
        })),
      );
    },
  })),
];
