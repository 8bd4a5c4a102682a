// The sizes and oracles of the programs that return their results.
import { bytesOf, describe, input, total, type Elements, type Input } from "../inputs.js";
import { allOf, byElement, byTerms, TOLERANCE } from "../probes.js";
import * as programs from "../programs.js";
import type { Workload } from "../workload.js";
import { jitting } from "./jitted.js";

const { BLUR, INTEREST, VOLATILITY } = programs;

export const nearOne = (...shape: number[]): Input => input(shape, { low: 0.5, high: 1.5 });

/** By the series whose terms all have one sign. */
function normalCdf(x: number): number {
  let sum = 0;
  for (let term = x, n = 3; sum + term !== sum; term *= (x * x) / n, n += 2) sum += term;
  return 0.5 + (sum * Math.exp((-x * x) / 2)) / Math.sqrt(2 * Math.PI);
}

export const squaredDistance = (x: Elements, i: number, y: Elements, j: number): number =>
  (x(i, 0) - y(j, 0)) ** 2 + (x(i, 1) - y(j, 1)) ** 2 + (x(i, 2) - y(j, 2)) ** 2;

export const heat = (n: number): Workload => ({
  name: `heat step ${n}×${n}`,
  operation: "heat",
  inputs: [nearOne(n, n)],
  work: { bytes: 8 * n * n },
  start: jitting(programs.heat),
  oracle: byTerms([n - 2, n - 2], ([u], i, j) => {
    const c = u(i + 1, j + 1);
    const around = u(i, j + 1) + u(i + 2, j + 1) + u(i + 1, j) + u(i + 1, j + 2);
    return [c, 0.1 * around, -0.4 * c];
  }),
});

export const allenCahn = (n: number): Workload => ({
  ...heat(n),
  name: `periodic Allen–Cahn step ${n}×${n}`,
  operation: "allenCahn",
  start: jitting(programs.allenCahn),
  oracle: byTerms([n, n], ([u], i, j) => {
    const around = [1, n - 1].map((shift) => u((i + shift) % n, j) + u(i, (j + shift) % n));
    return [u(i, j), ...[...around, -3 * u(i, j), -(u(i, j) ** 3)].map((term) => 0.1 * term)];
  }),
});

export const blackScholes = (n: number): Workload => ({
  name: `Black–Scholes ${n}`,
  operation: "blackScholes",
  inputs: [nearOne(n), nearOne(n), nearOne(n)],
  work: { bytes: 16 * n },
  start: jitting(programs.blackScholes),
  oracle: byTerms([n], ([spot, strike, time], i) => {
    const spread = VOLATILITY * Math.sqrt(time(i));
    const d = (Math.log(spot(i) / strike(i)) + INTEREST * time(i)) / spread + spread / 2;
    // 1 + erf cancels too.
    const halves = (x: number, at: number): number[] => [x / 2, x * (normalCdf(at) - 0.5)];
    const discounted = strike(i) * Math.exp(-INTEREST * time(i));
    return [...halves(spot(i), d), ...halves(-discounted, d - spread)];
  }),
});

export const layerNormGelu = (rows: number, n: number): Workload => ({
  name: `layer norm and GELU ${rows}×${n}`,
  operation: "layerNormGelu",
  inputs: [nearOne(rows, n), nearOne(n), nearOne(n)],
  work: { bytes: 8 * n * (rows + 1) },
  start: jitting(programs.layerNormGelu),
  oracle: byTerms([rows, n], ([x, gain, bias], i, j) => {
    const mean = total(n, (p) => x(i, p)) / n;
    const scale = gain(j) / Math.sqrt(total(n, (p) => (x(i, p) - mean) ** 2) / n + 1e-5);
    const cdf = normalCdf((x(i, j) - mean) * scale + bias(j));
    return [x(i, j) * scale, -mean * scale, bias(j)].map((term) => term * cdf);
  }),
});

export const rmsNorm = (rows: number, n: number): Workload => ({
  name: `RMS norm with a residual ${rows}×${n}`,
  operation: "rmsNorm",
  inputs: [nearOne(rows, n), nearOne(rows, n), nearOne(n)],
  work: { bytes: 4 * n * (4 * rows + 1) },
  start: jitting(programs.rmsNorm),
  oracle: allOf(
    byElement([rows, n], TOLERANCE.float32, ([x, residual, gain], i, j) => {
      const h = (p: number): number => x(i, p) + residual(i, p);
      return (h(j) * gain(j)) / Math.sqrt(total(n, (p) => h(p) ** 2) / n + 1e-5);
    }),
    byTerms([rows, n], ([x, residual], i, j) => [x(i, j), residual(i, j)]),
  ),
});

export function crossEntropy(rows: number, n: number): Workload {
  const [logits, labels] = [nearOne(rows, n), input([rows, 1], { dtype: "int32", high: n })];
  return {
    name: `cross-entropy of rows ${describe(logits)}`,
    operation: "crossEntropy",
    inputs: [logits, labels],
    work: { bytes: bytesOf(logits, labels, labels) },
    start: jitting(programs.crossEntropy),
    oracle: byTerms([rows, 1], ([x, label], i) => [
      Math.log(total(n, (p) => Math.exp(x(i, p)))),
      -x(i, label(i)),
    ]),
  };
}

export const nBody = (n: number): Workload => ({
  name: `N-body ${n}×3`,
  operation: "nBody",
  inputs: [nearOne(n, 3)],
  work: { flops: 17 * n * n },
  start: jitting(programs.nBody),
  oracle: byTerms([n, 3], ([p], i, axis) =>
    Array.from(
      { length: n },
      (_, j) => (p(j, axis) - p(i, axis)) / (squaredDistance(p, i, p, j) + 0.01) ** 1.5,
    ),
  ),
});

export const gaussian = (n: number): Workload => ({
  name: `Gaussian kernel ${n}×3`,
  operation: "gaussian",
  inputs: [nearOne(n, 3), nearOne(n)],
  work: { flops: 11 * n * n },
  start: jitting(programs.gaussian),
  oracle: byElement([n], TOLERANCE.float32, ([p, v], i) =>
    total(n, (j) => Math.exp(-squaredDistance(p, i, p, j)) * v(j)),
  ),
});

export const softMinimum = (n: number): Workload => ({
  name: `log-domain Sinkhorn half-step ${n}×3`,
  operation: "softMinimum",
  inputs: [nearOne(n, 3), nearOne(n, 3), nearOne(n)],
  work: { flops: 13 * n * n },
  start: jitting(programs.softMinimum),
  oracle: byElement([n], TOLERANCE.float32, ([x, y, potential], i) => {
    const sum = total(n, (j) => Math.exp((potential(j) - squaredDistance(x, i, y, j)) / BLUR));
    return -BLUR * Math.log(sum);
  }),
});

export function attention(heads: number, n: number): Workload {
  const x = nearOne(heads, n, 64);
  return {
    name: `attention ${describe(x)}`,
    operation: "attention",
    inputs: [x, x, x],
    work: { flops: 4 * heads * n * n * 64 },
    start: jitting(programs.attention),
    oracle: byElement(x.shape, TOLERANCE.float32, ([q, k, v], head, i, column) => {
      const weights = new Float64Array(n).map((_, j) =>
        Math.exp(total(64, (p) => q(head, i, p) * k(head, j, p)) / 8),
      );
      return total(n, (j) => weights[j] * v(head, j, column)) / total(n, (j) => weights[j]);
    }),
  };
}
