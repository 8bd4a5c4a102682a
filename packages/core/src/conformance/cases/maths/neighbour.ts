import { nextafter, type DType } from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray } from "../../host-array.js";
import { epsilonOf, FLOATS, leastNormalOf, roundTo } from "../../numbers.js";
import { download } from "../../placement.js";
import { argumentsFor } from "./real-functions.js";

/** Takes ever longer steps until one survives rounding. */
function next(x: number, toward: number, dtype: DType): number {
  if (Number.isNaN(x) || Number.isNaN(toward)) return NaN;
  if (x === toward) return toward;
  const [epsilon, leastNormal] = [epsilonOf(dtype), leastNormalOf(dtype)];
  if (!Number.isFinite(x)) return Math.sign(x) * (2 / leastNormal) * (2 - epsilon);
  let step = Math.max(Math.abs(x) / 8, leastNormal) * epsilon * (toward > x ? 1 : -1);
  while (roundTo(x + step, dtype) === x) step *= 2;
  const result = roundTo(x + step, dtype);
  return result === 0 ? 0 * x : result;
}

export const cases: Case[] = forDTypes(FLOATS, ["float32"], (dtype) => ({
  name: "maths: nextafter takes one step, through subnormals on every device",
  async run(t) {
    const inputs = argumentsFor(t.random, dtype, 500, true);
    const expected = HostArray.zip(dtype, inputs, (x, toward) => next(x, toward, dtype));
    const result = nextafter(t.array(inputs[0]), t.array(inputs[1]));
    await t.expect(result, expected, { inputs, signedZeros: true });
    // `expect` forgives a flushed subnormal.
    const { values } = await download(nextafter(t.array(HostArray.vector(dtype, [0])), 1));
    t.equal(values, [leastNormalOf(dtype) * epsilonOf(dtype)], "the step from zero");
  },
}));
