import { blas, type GpuArray } from "../../../index.js";
import { transposed, TRANSPOSITIONS } from "../../blas-storage.js";
import { sumsOf } from "../../bounds.js";
import type { Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { conjugated, showElement, times, type Element } from "../../numbers.js";
import type { ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";
import {
  combinations,
  everywhere,
  factorsFor,
  launchesOf,
  LAYOUTS,
  type Float,
} from "./coverage.js";

/** Which of three stacked operands each problem takes. Output 2 repeats, and output 1 is left alone. */
const PICKS = {
  inputs: [
    [1, 0, 2, 1],
    [2, 2, 0, 1],
  ],
  out: [2, 0, 2, 2],
};

type Lists = GpuArray<Float>[][];

interface ListCall {
  readonly label: string;
  /** Three of each input, stacked. */
  readonly inputs: readonly HostArray[];
  readonly shape: readonly number[];
  /** The terms of one element of a product, given which of each input's three it takes. */
  readonly terms: (picks: number[], at: number[]) => Element[];
  readonly beta: Element;
  readonly call: (lists: Lists, out: GpuArray<Float>[]) => unknown;
}

async function checkList(
  t: Trial,
  dtype: Float,
  layout: ViewKind,
  { label, inputs, shape, terms, beta, call }: ListCall,
): Promise<void> {
  const before = t.random.array(dtype, [3, ...shape]);
  const sums = sumsOf(dtype, before.shape, (target, ...at) =>
    PICKS.out.reduce<Element[]>(
      (sum, own, problem) => {
        if (own !== target) return sum;
        const added = terms(
          PICKS.inputs.map((picks) => picks[problem]),
          at,
        );
        return [
          ...sum.map((term) => times(beta, term)),
          ...added.map((term) => times(factorsFor(dtype).alpha, term)),
        ];
      },
      [before.at(target, ...at)],
    ),
  );
  const [out, ...stacks] = [before, ...inputs].map((host) => t.array<Float>(host, layout));
  const lists = stacks.map((stack, i) => PICKS.inputs[i].map((pick) => stack.slice(pick)));
  const launches = launchesOf(t, () =>
    call(
      lists,
      PICKS.out.map((pick) => out.slice(pick)),
    ),
  );
  t.equal(launches, Math.min(1, out.size), `launches of ${label}`);
  await t.expect(out, sums.exact, { ...sums, label: `${label} on ${layout} views` });
}

function gemmCall(
  t: Trial,
  dtype: Float,
  [m, n, k]: number[],
  transA: blas.Transposition,
  transB: blas.Transposition,
): ListCall {
  const [a, b] = [t.random.array(dtype, [3, m, k]), t.random.array(dtype, [3, k, n])];
  const factors = factorsFor(dtype);
  return {
    label: `gemmBatch ${showElement([m, n, k, transA, transB])}`,
    inputs: [transposed(a, transA), transposed(b, transB)],
    shape: [m, n],
    terms: ([p, q], [i, j]) => range(k).map((l) => times(a.at(p, i, l), b.at(q, l, j))),
    beta: factors.beta,
    call: ([left, right], out) => blas.gemmBatch(left, right, { ...factors, transA, transB, out }),
  };
}

function gemvCall(t: Trial, dtype: Float, [m, n]: number[], trans: blas.Transposition): ListCall {
  const [a, x] = [t.random.array(dtype, [3, m, n]), t.random.array(dtype, [3, n])];
  const factors = factorsFor(dtype);
  return {
    label: `gemvBatch ${showElement([m, n, trans])}`,
    inputs: [transposed(a, trans), x],
    shape: [m],
    terms: ([p, q], [i]) => range(n).map((j) => times(a.at(p, i, j), x.at(q, j))),
    beta: factors.beta,
    call: ([matrices, vectors], out) =>
      blas.gemvBatch(matrices, vectors, { ...factors, trans, out }),
  };
}

function gerCall(t: Trial, dtype: Float, [m, n]: number[], conjugate: boolean): ListCall {
  const [x, y] = [m, n].map((length) => t.random.array(dtype, [3, length]));
  return {
    label: `gerBatch ${showElement([m, n, conjugate])}`,
    inputs: [x, conjugate ? y.map(conjugated) : y],
    shape: [m, n],
    terms: ([p, q], [i, j]) => [times(x.at(p, i), y.at(q, j))],
    beta: 1,
    call: ([xs, ys], out) =>
      blas.gerBatch(xs, ys, { alpha: factorsFor(dtype).alpha, conjugate, out }),
  };
}

function axpyCall(t: Trial, dtype: Float, [n]: number[]): ListCall {
  const x = t.random.array(dtype, [3, n]);
  return {
    label: `axpyBatch ${n}`,
    inputs: [x],
    shape: [n],
    terms: ([p], [i]) => [x.at(p, i)],
    beta: 1,
    call: ([xs], out) => blas.axpyBatch(xs, { alpha: factorsFor(dtype).alpha, out }),
  };
}

const SIZES = [
  [0, 2, 2],
  [2, 0, 3],
  [2, 3, 0],
  [1, 1, 1],
  [3, 33, 31],
  [4, 5, 7],
  [13, 8, 3],
];

export const cases: Case[] = [
  ...everywhere(
    "blas lists: views of one buffer take one launch, in list order",
    async (t, dtype) => {
      for (const { size, layout } of combinations({ size: SIZES, layout: LAYOUTS })) {
        const calls = [
          axpyCall(t, dtype, size),
          ...[false, true].map((conjugate) => gerCall(t, dtype, size, conjugate)),
          ...TRANSPOSITIONS.map((trans) => gemvCall(t, dtype, size, trans)),
          ...TRANSPOSITIONS.map((trans) =>
            gemmCall(t, dtype, size, trans, t.random.pick(TRANSPOSITIONS)),
          ),
        ];
        for (const call of calls) await checkList(t, dtype, layout, call);
      }
    },
  ),
  {
    name: "blas lists: tiles and lanes follow a table of offsets",
    profile: "stress",
    async run(t) {
      await checkList(
        t,
        "float32",
        "transposed",
        gemmCall(t, "float32", [9, 5, 3], "none", "transpose"),
      );
      await checkList(t, "float32", "reversed", gemvCall(t, "float32", [5, 37], "none"));
    },
  },
  {
    name: "blas lists: separate arrays, mixed sizes and overlaps keep list order",
    tier: "full",
    async run(t) {
      const { device } = t;
      const [a, x, y] = [device.full([2, 2], 2), device.ones(2), device.full(3, NaN)];
      const other = device.full(1, NaN);
      blas.gemvBatch([a, a, a.slice(":1"), a], [x, x, x, x.copy()], {
        out: [y.slice(":2"), y.slice("1:"), other, y.slice(":2")],
      });
      await t.holds(y, [4, 4, 4]);
      await t.holds(other, [4]);
      blas.gemvBatch([a, a], [x, x], { beta: 10, out: [y.slice("1:"), y.slice(":2")] });
      await t.holds(y, [44, 444, 44]);

      const z = device.array([1, 2, 3, 4, 5, 6]);
      const pairs = range(3).map((i) => z.slice({ start: 2 * i, stop: 2 * i + 2 }));
      blas.axpyBatch(pairs.slice(0, 2), { alpha: z.slice(2), out: pairs.slice(1) });
      await t.holds(z, [1, 2, 6, 10, 14, 18], "inputs and alpha as they were before the call");
      t.equal(blas.axpyBatch([], { out: [] }), []);
    },
  },
  {
    name: "blas lists: a factor of 0 hides NaN, and the table is freed",
    tier: "full",
    async run(t) {
      const stack = (value: number): GpuArray<"float32">[] => {
        const whole = t.device.full([2, 4, 4], value);
        return [whole.slice(1), whole.slice(0)];
      };
      const [ones, nans, out] = [stack(1), stack(NaN), stack(NaN)];
      const { live } = t.device.memory();
      blas.gemmBatch(ones, ones, { out });
      blas.gemmBatch(nans, nans, { alpha: 0, beta: 2, out });
      t.equal(t.device.memory().live, live, "live bytes");
      for (const result of out)
        await t.expect(
          result,
          HostArray.from("float32", [4, 4], () => 8),
        );
    },
  },
  {
    name: "blas lists: rows that lie between the outputs are not copied",
    tier: "full",
    async run(t) {
      const table = t.device.array(range(10), { shape: [5, 2] });
      const rows = (...picks: number[]): GpuArray<"float32">[] => picks.map((i) => table.slice(i));
      const launches = launchesOf(t, () => blas.axpyBatch(rows(4, 0, 2), { out: rows(3, 1, 3) }));
      t.equal(launches, 1, "launches");
      await t.holds(table.reshape([10]), [0, 1, 2, 4, 4, 5, 18, 21, 8, 9]);
      blas.axpyBatch(rows(0, 3), { out: rows(3, 1) });
      await t.holds(table.reshape([10]), [0, 1, 20, 25, 4, 5, 18, 22, 8, 9]);
    },
  },
];
