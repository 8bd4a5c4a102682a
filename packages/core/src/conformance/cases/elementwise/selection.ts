import { ArgumentError, clip, DTypeError, elementwise, where } from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray } from "../../host-array.js";
import { ALL_DTYPES, FLOATS, INTEGERS } from "../../numbers.js";
import { pairsOf } from "../../samples.js";

type Real = number | bigint;

const clipped = (x: Real, min: Real, max: Real): Real => {
  if ([x, min, max].some(Number.isNaN)) return NaN;
  const raised = x < min ? min : x;
  return raised > max ? max : raised;
};

export const selectionCases: Case[] = [
  ...forDTypes(ALL_DTYPES, ["float32"], (dtype) => ({
    name: "selection: where broadcasts all three operands",
    async run(t) {
      const condition = t.random.array("bool", [3, 1, 7]);
      const [a, b] = [t.random.array(dtype, [5, 7]), t.random.array(dtype, [5, 1])];
      const out = t.output(dtype, [3, 5, 7], "stepped");
      where(t.array(condition, "reversed"), t.array(a, "transposed"), t.array(b), { out });
      await t.expect(
        out,
        HostArray.from(dtype, out.shape, (...at) => (condition.at(...at) ? a : b).at(...at)),
      );
    },
  })),
  {
    name: "selection: the dtype of a condition does not reach the result",
    tier: "full",
    async run(t) {
      const result = where(t.device.array([0, 7], { dtype: "int32" }), 1.5, -1);
      await t.expect(result, HostArray.vector("float32", [-1, 1.5]));
    },
  },
  ...forDTypes([...INTEGERS, ...FLOATS], [], (dtype) => ({
    name: "selection: clip lets NaN through, and max wins over min",
    async run(t) {
      const [x, min] = pairsOf(t, dtype) as HostArray<Real>[];
      const inputs = [x, min, HostArray.from(dtype, x.shape, () => t.random.pick(x.values))];
      const [array, low, high] = inputs.map((input) => t.array(input));
      await t.expect(clip(array, low, high), HostArray.zip(dtype, inputs, clipped), { inputs });
    },
  })),
  {
    name: "selection: clip takes scalars and open ends, alone or fused",
    tier: "full",
    async run(t) {
      const x = t.device.array([-5, 0, 5], { dtype: "int32" });
      await t.holds(clip(x, -1, null), [-1, 0, 5]);
      await t.holds(clip(x, null, 1), [-5, 0, 1]);
      await t.holds(clip(x, null, null), [-5, 0, 5]);
      await t.holds(clip(x, -0.5, t.device.array(1.5)), [-0.5, 0, 1.5]);
      const fused = elementwise((a, limit) => where(a.lt(0), limit, clip(a, null, limit)));
      await t.holds(fused(x, 3), [3, 0, 3]);
      await t.holds(clip(x, -2, 2, { out: x }), [-2, 0, 2]);
      t.throws(DTypeError, /clip: 0\.5.*astype/, () => clip(x, 0.5, 2));
      t.throws(ArgumentError, /clip: /, () => clip(x, 0, undefined as never));
    },
  },
];
