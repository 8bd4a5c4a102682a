// Each public function's rule against differences, or else the reason that it has none.
import * as library from "../../../index.js";
import type { Case } from "../../case.js";
import { checkGradient, type GradientCheck } from "../../differences.js";
import { INDEXING, METHODS, ORDERING, REDUCTIONS, SHAPES } from "./array-samples.js";
import { ELEMENTWISE, FLAT } from "./elementwise-samples.js";
import { BLAS, PRODUCTS, SIGNAL } from "./product-samples.js";
import type { Sample } from "./samples.js";

const prefixed = (prefix: string, samples: object): [string, readonly Sample[]][] =>
  Object.entries(samples as Record<string, Sample[]>).map(([name, own]) => [prefix + name, own]);

const SAMPLES = new Map([
  ...prefixed("", {
    ...ELEMENTWISE,
    ...FLAT,
    ...SHAPES,
    ...REDUCTIONS,
    ...ORDERING,
    ...INDEXING,
    ...PRODUCTS,
    ...SIGNAL,
  }),
  ...prefixed("blas.", BLAS),
  ...prefixed("x.", METHODS),
]);

const REASONS = {
  "its results are integers or truth values":
    "all allclose any argmax argmin argpartition argsort bitwiseAnd bitwiseNot bitwiseOr bitwiseXor " +
    "countNonzero digitize equal greater greaterEqual invert isclose isfinite isin isinf isnan leftShift " +
    "less lessEqual logicalAnd logicalNot logicalOr logicalXor nanargmax nanargmin notEqual rightShift " +
    "searchsorted signbit blas.iamax blas.iamin x.eq x.ne x.lt x.le x.gt x.ge",
  "it reads no elements":
    "blackman canCast emptyLike finfo fullLike hamming hanning iinfo isGpuArray isdtype logspace " +
    "mayShareMemory onesLike resultType zerosLike x.dispose x.keep x.toJSON x.toString",
  "it waits for the device, so it cannot be traced":
    "bincount compress createCommunicatorId format nonzero openCommunicator unique uniqueAll x.data x.item x.to x.toArray",
  "it works on bits, or makes complex numbers": "bitcast complex nextafter",
  "its body is the user's, who gives it a rule with customVjp": "kernel rawKernel",
  "its matrix is not dense": ["gbmv hbmv hpmv hpr hpr2 sbmv spmv spr spr2 tbmv tbsv tpmv tpsv"]
    .flatMap((names) => names.split(" ").map((name) => `blas.${name}`))
    .join(" "),
  "it jumps between formulas": "blas.rotg blas.rotmg",
  "it takes float32 alone, and has a case of its own": "blas.dsdot blas.sdsdot",
  "it transforms functions, and has cases of its own":
    "customVjp grad jit stopGradient valueAndGrad vjp",
  "it is a function of the library, as a method":
    "x.abs x.add x.div x.matmul x.max x.mean x.min x.mul x.neg x.pow x.sub x.sum",
};

const functionsOf = (owner: object, prefix: string): string[] =>
  Object.entries(Object.getOwnPropertyDescriptors(owner))
    .filter(
      ([name, own]) =>
        /^[a-z]/.test(name) &&
        name !== "constructor" &&
        (typeof own.value === "function" || (prefix !== "x." && typeof own.get?.() === "function")),
    )
    .map(([name]) => prefix + name);

/** A rule of each engine. */
const QUICK = ["elementwise", "softmax", "max", "take", "x.assign"];
const HALVES = ["tanh", "multiply", "mean", "softmax", "variance", "matmul", "take", "distance"];

const ruleCase = (name: string, what: string, check: GradientCheck): Case => ({
  name: `grad: ${what} of ${name} agree with differences`,
  tier: QUICK.includes(name) && !check.dtype && !check.order ? "quick" : "full",
  needs: { reference: true, dtypes: check.dtype && [check.dtype] },
  async run(t) {
    for (const [i, [shapes, fn]] of (SAMPLES.get(name) ?? []).entries())
      await checkGradient(t, fn, shapes, { ...check, label: `sample ${i}` });
  },
});

export const ruleCases: Case[] = [
  {
    name: "grad: every public function has a rule, or a reason for none",
    run(t) {
      using x = t.device.empty(0);
      const names = [
        ...functionsOf(library, ""),
        ...functionsOf(library.blas, "blas."),
        ...functionsOf(Object.getPrototypeOf(x) as object, "x."),
      ];
      const known = [...SAMPLES.keys(), ...Object.values(REASONS).flatMap((own) => own.split(" "))];
      t.equal(
        names.filter((name) => !known.includes(name)),
        [],
        "those with neither",
      );
      t.equal(
        known.filter((name, i) => !names.includes(name) || known.indexOf(name) < i),
        [],
        "those listed twice or in vain",
      );
    },
  },
  ...[...SAMPLES.keys()].flatMap((name) => [
    ruleCase(name, "gradients", {}),
    ruleCase(name, "second derivatives", { order: 2 }),
  ]),
  ...Object.keys({ ...ELEMENTWISE, ...REDUCTIONS }).map((name) =>
    ruleCase(name, "float64 gradients", { dtype: "float64" }),
  ),
  ...HALVES.map((name) => ruleCase(name, "float16 gradients", { dtype: "float16" })),
];
