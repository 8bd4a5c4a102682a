import { elementwise, exp, take, tanh } from "@gpuarray/core";
import { bytesOf, describe, input, shapeOf, sizeOf, type Input } from "../inputs.js";
import { byElement, TOLERANCE } from "../probes.js";
import { calling, typed, type Workload } from "../workload.js";

export const copy = (x: Input): Workload => ({
  name: `copy ${describe(x)}`,
  operation: x.axes ? "permute" : "copy",
  inputs: [x],
  work: { bytes: bytesOf(x, x) },
  start: calling((a) => a.copy()),
  oracle: byElement(shapeOf(x), 0, ([a], ...index) => a(...index)),
});

/** `y` has as many axes as `x`, and broadcasts to it. */
export const add = (x: Input, y = x): Workload => ({
  name: `add ${describe(x)}${y === x ? "" : ` and ${describe(y)}`}`,
  operation: "add",
  inputs: [x, y],
  work: { bytes: bytesOf(x, y, x) },
  start: calling((a, b) => a.add(b)),
  oracle: byElement(
    shapeOf(x),
    TOLERANCE[x.dtype],
    ([a, b], ...index) => a(...index) + b(...shapeOf(y).map((n, axis) => index[axis] % n)),
  ),
});

/** Each sum feeds the next, so a lazy library must do them all. */
export const chainedAdds = (x: Input, count: number): Workload => ({
  name: `${count} chained adds of ${describe(x)}`,
  operation: "chain",
  options: { count },
  inputs: [x, x],
  work: { bytes: count * bytesOf(x, x, x) },
  start: calling((a, b) => {
    let sum = a.add(b);
    for (let i = 1; i < count; i++) {
      const previous = sum;
      sum = previous.add(b);
      previous.dispose();
    }
    return sum;
  }),
  oracle: byElement(x.shape, count * 2 ** -24, ([a, b], i) => a(i) + count * b(i)),
});

export const hyperbolicTangent = (x: Input): Workload => ({
  name: `tanh ${describe(x)}`,
  operation: "tanh",
  inputs: [x],
  work: { bytes: bytesOf(x, x) },
  start: calling((a) => tanh(a)),
  oracle: byElement(x.shape, TOLERANCE[x.dtype], ([a], i, j) => Math.tanh(a(i, j))),
});

const formula = elementwise((a, b) => tanh(a.mul(b).add(0.5)).mul(exp(a.neg())));

export const fused = (x: Input): Workload => ({
  name: `tanh(a*b + 0.5) * exp(-a) ${describe(x)}`,
  operation: "fused",
  inputs: [x, x],
  work: { bytes: bytesOf(x, x, x) },
  start: calling((a, b) => formula(a, b)),
  oracle: byElement(
    x.shape,
    TOLERANCE[x.dtype],
    ([a, b], i, j) => Math.tanh(a(i, j) * b(i, j) + 0.5) * Math.exp(-a(i, j)),
  ),
});

export const takeRows = (x: Input): Workload => ({
  name: `take rows of ${describe(x)}`,
  operation: "take",
  inputs: [x, input([x.shape[0]], { dtype: "int32", high: x.shape[0] })],
  work: { bytes: bytesOf(x, x) },
  start: calling((a, rows) => take(a, typed(rows, "int32"), { axis: 0 })),
  oracle: byElement(x.shape, 0, ([a, rows], i, j) => a(rows(i), j)),
});

/** Generators differ, so the check is of the mean square, to six standard errors. */
export const normal = (x: Input): Workload => ({
  name: `normal random ${describe(x)}`,
  operation: "normal",
  inputs: [x],
  work: { bytes: bytesOf(x) },
  start(_, { device, own }) {
    const random = own(device.random({ seed: 1 }));
    return {
      step: () => random.normal(x.shape).dispose(),
      outputs: () => [own(device.scope(() => random.normal(x.shape).pow(2).mean()))],
    };
  },
  oracle: byElement([], 6 * Math.sqrt(2 / sizeOf(x.shape)), () => 1),
});
