// The sizes and oracles of the programs that update their inputs.
import { bytesOf, input, total, type Elements, type Input } from "../inputs.js";
import { allOf, byTerms } from "../probes.js";
import * as programs from "../programs.js";
import type { Workload } from "../workload.js";
import { updating } from "./jitted.js";
import { nearOne } from "./programs.js";

const { LEARNING_RATE } = programs;
const CLASSES = 10;

/** Weights near 1 would leave no ReLU off and saturate the softmax, so most errors would not show. */
const weights = (...shape: number[]): Input => input(shape, { low: -0.05, high: 0.05 });

type Formula = (i: number, j: number) => number;

const tableOf = (rows: number, n: number, element: Formula): Float64Array =>
  new Float64Array(rows * n).map((_, at) => element(Math.floor(at / n), at % n));

function tabulate(rows: number, n: number, element: Formula): Elements {
  const table = tableOf(rows, n, element);
  return (i = 0, j = 0) => table[i * n + j];
}

export function sgd(batch: number, n: number, hidden: number): Workload {
  const layers = [weights(n, hidden), weights(hidden), weights(hidden, CLASSES), weights(CLASSES)];

  function backpropagate([w1, b1, w2, b2, x, label]: readonly Elements[]): Elements[] {
    const [rows, columns] = [tableOf(batch, n, x), tableOf(hidden, n, (j, p) => w1(p, j))];
    const h = tabulate(batch, hidden, (b, j) => {
      let sum = b1(j);
      for (let p = 0; p < n; p++) sum += rows[b * n + p] * columns[j * n + p];
      return Math.max(0, sum);
    });
    const odds = tabulate(batch, CLASSES, (b, c) =>
      Math.exp(b2(c) + total(hidden, (j) => h(b, j) * w2(j, c))),
    );
    const dLogits = tabulate(batch, CLASSES, (b, c) => {
      const p = odds(b, c) / total(CLASSES, (other) => odds(b, other));
      return (label(b) === c ? p - 1 : p) / batch;
    });
    const dHidden = tabulate(batch, hidden, (b, j) =>
      h(b, j) > 0 ? total(CLASSES, (c) => dLogits(b, c) * w2(j, c)) : 0,
    );
    return [h, dLogits, dHidden];
  }

  const descend = (w: number, gradient: (b: number) => number): number[] => [
    w,
    ...Array.from({ length: batch }, (_, b) => -LEARNING_RATE * gradient(b)),
  ];

  return {
    name: `SGD step ${n}–${hidden}–${CLASSES}, batch ${batch}`,
    operation: "sgd",
    inputs: [...layers, nearOne(batch, n), input([batch, 1], { dtype: "int32", high: CLASSES })],
    updates: layers.length,
    work: { flops: 2 * batch * hidden * (2 * n + 3 * CLASSES) },
    start: updating(programs.sgd),
    oracle(inputs, pick) {
      const [w1, b1, w2, b2, x] = inputs;
      const [h, dLogits, dHidden] = backpropagate(inputs);
      const sample = allOf(
        byTerms([n, hidden], (_, i, j) => descend(w1(i, j), (b) => x(b, i) * dHidden(b, j))),
        byTerms([hidden], (_, j) => descend(b1(j), (b) => dHidden(b, j))),
        byTerms([hidden, CLASSES], (_, j, c) => descend(w2(j, c), (b) => h(b, j) * dLogits(b, c))),
        byTerms([CLASSES], (_, c) => descend(b2(c), (b) => dLogits(b, c))),
      );
      // It is too slow to be asked again, and any one unit may be off for the whole batch.
      return [1, 2, 3, 4].flatMap((part) => sample(inputs, (at) => Math.floor(pick(at) / part)));
    },
  };
}

export const sgdByGrad = (writtenOut: Workload): Workload => ({
  ...writtenOut,
  name: `${writtenOut.name}, by grad`,
  operation: "sgdByGrad",
  start: updating(programs.sgdByGrad),
});

export function adam(n: number): Workload {
  const gradients = [nearOne(n, n), nearOne(n), nearOne(n, n >> 2), nearOne(n >> 2)];
  const states = gradients.flatMap((g) => [g, g, g]);
  const oracles = states.map(({ shape }, position) =>
    byTerms(shape, (inputs, ...index) => {
      const parameter = Math.floor(position / 3);
      const [w, m, v] = inputs.slice(3 * parameter).map((x) => x(...index));
      const g = inputs[states.length + parameter](...index);
      const [mean, square] = [0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g];
      const change = (-LEARNING_RATE * mean) / (Math.sqrt(square) + 1e-8);
      return [[w, change], [mean], [square]][position % 3];
    }),
  );
  return {
    name: `Adam update of ${gradients.length} parameters, up to ${n}×${n}`,
    operation: "adam",
    inputs: [...states, ...gradients],
    updates: states.length,
    work: { bytes: bytesOf(...states, ...states, ...gradients) },
    start: updating(programs.adam),
    oracle: allOf(...oracles),
  };
}
