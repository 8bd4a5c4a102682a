// The gradients of the sums of programs' results.
import { total } from "../inputs.js";
import { allOf, byTerms } from "../probes.js";
import * as programs from "../programs.js";
import type { Workload } from "../workload.js";
import { jitting } from "./jitted.js";
import { crossEntropy, gaussian, softMinimum, squaredDistance } from "./programs.js";

const gradientOf = (
  forward: Workload,
  program: Parameters<typeof jitting>[0],
  oracle: Workload["oracle"],
): Workload => ({
  ...forward,
  name: `gradient of ${forward.name}`,
  operation: `${forward.operation}Gradient`,
  start: jitting(program),
  oracle,
});

const termsOf = (n: number, term: (j: number) => number): number[] =>
  Array.from({ length: n }, (_, j) => term(j));

export const gaussianGradient = (n: number): Workload =>
  gradientOf(
    gaussian(n),
    programs.gaussianGradient,
    allOf(
      byTerms([n, 3], ([p, v], i, axis) =>
        termsOf(
          n,
          (j) =>
            2 * (p(j, axis) - p(i, axis)) * (v(i) + v(j)) * Math.exp(-squaredDistance(p, i, p, j)),
        ),
      ),
      byTerms([n], ([p], i) => termsOf(n, (j) => Math.exp(-squaredDistance(p, i, p, j)))),
    ),
  );

export const crossEntropyGradient = (rows: number, n: number): Workload =>
  gradientOf(
    crossEntropy(rows, n),
    programs.crossEntropyGradient,
    byTerms([rows, n], ([x, label], i, j) => [
      Math.exp(x(i, j)) / total(n, (p) => Math.exp(x(i, p))),
      -Number(label(i) === j),
    ]),
  );

export const softMinimumGradient = (n: number): Workload =>
  gradientOf(
    softMinimum(n),
    programs.softMinimumGradient,
    byTerms([n, 3], ([x, y, potential], i, axis) => {
      const weights = termsOf(n, (j) =>
        Math.exp((potential(j) - squaredDistance(x, i, y, j)) / programs.BLUR),
      );
      const sum = total(n, (j) => weights[j]);
      return weights.map((weight, j) => (2 * (x(i, axis) - y(j, axis)) * weight) / sum);
    }),
  );
