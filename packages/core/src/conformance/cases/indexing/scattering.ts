import {
  addAt,
  IndexError,
  maximumAt,
  minimumAt,
  put,
  putAlongAxis,
  ShapeError,
  type DType,
  type GpuArray,
} from "../../../index.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { plus, stored, toComplex, type Element } from "../../numbers.js";
import { edgesOf, scattered } from "../../samples.js";
import type { Trial } from "../../trial.js";
import { compare } from "../ordering/lines.js";

const ints = (t: Trial, values: readonly number[]): GpuArray<"int32"> =>
  t.array(HostArray.vector("int32", values));

/** Indices that are spread out, all equal, in runs, mostly equal, and a power of two apart. */
const patternsOf = ({ random }: Trial, length: number, count: number): number[][] =>
  [
    () => random.integer(0, length),
    () => length - 1,
    (i: number) => Math.floor(i / 37) % length,
    () => Math.floor(random.uniform() ** 8 * length),
    (i: number) => (i * 4096) % length,
  ].map((index) => range(count).map(index));

/** A vector after each value has been folded, in turn, into the element at its index. */
function folded(
  { dtype, values: start }: HostArray,
  indices: readonly number[],
  values: readonly Element[],
  fold: (old: Element, value: Element) => Element,
): HostArray {
  const result = [...start];
  indices.forEach((index, i) => (result[index] = fold(result[index], values[i])));
  return HostArray.vector(dtype, result);
}

async function checkIntegerSums(t: Trial, dtype: DType): Promise<void> {
  for (const length of [7, 1500, 20_000]) {
    for (const [i, indices] of patternsOf(t, length, 5003).entries()) {
      const [x, values] = [length, indices.length].map((n) => t.random.array(dtype, [n]));
      const sums = folded(x, indices, values.values, plus);
      const label = `pattern ${i} into ${length}`;
      await t.expect(addAt(t.array(x), ints(t, indices), t.array(values)), sums, { label });
    }
  }
}

const hasNan = (x: Element): boolean => Object.values(toComplex(x)).some(Number.isNaN);

async function checkExtremes(t: Trial, dtype: DType, length: number): Promise<void> {
  const edges = edgesOf(dtype);
  const draw = (count: number): HostArray =>
    HostArray.from(dtype, [count], (i) => (i % 3 ? t.random.element(dtype) : t.random.pick(edges)));
  const [x, values] = [draw(length), draw(200)];
  const indices = range(200).map(() => t.random.integer(0, 90));
  for (const [scatter, sign] of [
    [maximumAt, 1],
    [minimumAt, -1],
  ] as const) {
    const expected = folded(x, indices, values.values, (old, value) =>
      hasNan(old) || (!hasNan(value) && sign * compare(old, value) > 0) ? old : value,
    );
    await t.expect(scatter(t.array(x), ints(t, indices), t.array(values)), expected);
  }
}

/** The sum of some float32 numbers of modest size, with no error but that of a float64. */
const exactSum = (terms: readonly number[]): number =>
  Number(terms.reduce((sum, term) => sum + BigInt(term * 2 ** 100), 0n)) / 2 ** 100;

export const scatteringCases: Case[] = [
  ...underProfiles(["stress"], {
    name: "scatter: addAt sums int32 into few and many elements, however the indices are skewed",
    run: (t) => checkIntegerSums(t, "int32"),
  }),
  ...underProfiles([], {
    name: "scatter: addAt loses no carry of int64",
    run: (t) => checkIntegerSums(t, "int64"),
  }),
  ...underProfiles([], {
    name: "scatter: addAt gives float32 sums to their last digit, in whatever order",
    async run(t) {
      for (const length of [7, 5000]) {
        for (const indices of patternsOf(t, length, 5003)) {
          // Each element has a scale of its own, so one unit for them all would not do.
          const terms = indices.map((i) => scattered(t, "float32", -12, 12) * 2 ** (i % 50));
          const own = range(length).map((): number[] => []);
          indices.forEach((index, i) => own[index].push(terms[i]));
          const [by, values] = [ints(t, indices), t.array(HostArray.vector("float32", terms))];
          const sums = addAt(t.device.zeros(length), by, values);
          await t.expect(sums, HostArray.vector("float32", own.map(exactSum)), { ulps: 0.51 });
          const backwards = addAt(t.device.zeros(length), by.slice("::-1"), values.slice("::-1"));
          await t.holds(backwards, await sums.toArray(), "in reverse");
        }
      }
    },
  }),
  {
    name: "scatter: addAt keeps a million tiny terms beside a large one, and the ends of float32",
    tier: "full",
    async run(t) {
      const tiny = Math.fround(1e-12);
      const terms = t.device.full(1e6, tiny);
      terms.slice(0).assign(1);
      const sum = addAt(t.device.zeros(1), ints(t, [0]).broadcastTo(1e6), terms);
      await t.holds(sum, [Math.fround(1 + 999_999 * tiny)]);

      const [least, large] = [2 ** -149, 2 ** 127];
      const sums = [
        [Infinity, 1, Infinity],
        [-Infinity, large, -Infinity],
        [Infinity, -Infinity, NaN],
        [NaN, Infinity, NaN],
        [large, large, Infinity],
        [large, -large, 0],
        [3 * least, -least, 2 * least],
      ];
      const indices = ints(t, [...sums.keys(), ...sums.keys()]);
      const values = t.device.array([0, 1].flatMap((i) => sums.map((row) => row[i])));
      const expected = HostArray.from("float32", [sums.length], (i) => sums[i][2]);
      await t.expect(addAt(t.device.zeros(sums.length), indices, values), expected);
      await t.holds(addAt(t.device.array([-0, 1]), [1], 2), [-0, 3], "an element with no value");
    },
  },
  ...forDTypes(["bool", "int8", "int32", "uint32", "float16", "float32"], [], (dtype) => ({
    name: "scatter: maximumAt and minimumAt keep extremes, and NaN",
    profile: "stress",
    run: (t) => checkExtremes(t, dtype, 100),
  })),
  ...forDTypes(["int64", "float32", "float64", "complex64"], [], (dtype) => ({
    name: "scatter: maximumAt and minimumAt of a few elements of a long array",
    run: (t) => checkExtremes(t, dtype, 9000),
  })),
  {
    name: "scatter: maximumAt and minimumAt do not wrap a wider integer around",
    tier: "full",
    async run(t) {
      const [indices, far] = [ints(t, [0, 1]), t.device.array([2n ** 62n, -(2n ** 62n)])];
      await t.holds(minimumAt(ints(t, [5, 5]), indices, far), [5, -(2 ** 31)]);
      await t.holds(maximumAt(ints(t, [-5, -5]), indices, far), [2 ** 31 - 1, -5]);
      const unsigned = t.device.array(Uint32Array.of(2 ** 32 - 1, 3));
      await t.holds(minimumAt(ints(t, [5, 5]), indices, unsigned), [5, 3]);
    },
  },
  {
    name: "scatter: put and addAt of a few elements of a long array",
    async run(t) {
      const indices = range(200).map(() => t.random.integer(0, 30) * 300);
      const [x, values] = [9000, 200].map((length) =>
        HostArray.from("float32", [length], () => t.random.integer(-99, 99)),
      );
      const [by, given] = [ints(t, indices), t.array(values)];
      const replaced = folded(x, indices, values.values, (_, value) => value);
      await t.expect(put(t.array(x), by, given), replaced);
      await t.expect(addAt(t.array(x), by, given), folded(x, indices, values.values, plus));
    },
  },
  ...forDTypes(["float32", "float16", "complex64", "int64"], [], (dtype) => ({
    name: "scatter: many long slices are folded, however the indices are skewed",
    profile: "stress",
    async run(t) {
      const whole = (shape: number[]): HostArray =>
        HostArray.from(dtype, shape, () => stored(t.random.integer(-3, 4), dtype));
      const [x, values] = [whole([2, 50, 17]), whole([2, 331, 17])];
      for (const indices of patternsOf(t, 50, 331)) {
        const sums = HostArray.from(dtype, x.shape, (i, j, k) =>
          indices.reduce(
            (sum, at, n) => (at === j ? plus(sum, values.at(i, n, k)) : sum),
            x.at(i, j, k),
          ),
        );
        const given = t.array(values, "transposed");
        await t.expect(addAt(t.array(x), ints(t, indices), given, { axis: 1 }), sums);
      }
    },
  })),
  {
    name: "scatter: many long slices may be the array's own, and one of their indices bad",
    tier: "full",
    async run(t) {
      const rows = (row: (i: number) => number): HostArray =>
        HostArray.from("float32", [200, 40], row);
      const [x, y] = [0, 1].map(() => t.array(rows((i) => i)));
      const reversed = range(200).reverse();
      await t.expect(
        addAt(x, ints(t, reversed), x),
        rows(() => 199),
      );
      await t.expect(
        minimumAt(y, ints(t, reversed), y),
        rows((i) => Math.min(i, 199 - i)),
      );
      await t.rejects(IndexError, /200/, addAt(x, ints(t, reversed.with(5, 200)), y).data());
      await t.rejects(IndexError, /200/, t.device.synchronize());
    },
  },
  {
    name: "scatter: int32 is updated in place through views, along any axis, and from itself",
    tier: "full",
    profile: "stress",
    async run(t) {
      const [x, values] = [t.random.array("int32", [3, 5, 8]), t.random.array("int32", [4, 8])];
      const indices = [4, 0, 4, 2];
      const sums = HostArray.from("int32", x.shape, (i, j, k) =>
        indices.reduce((sum, at, n) => sum + (at === j ? values.at(n, k) : 0), x.at(i, j, k)),
      );
      for (const kind of ["contiguous", "offset", "reversed", "transposed"] as const)
        await t.expect(addAt(t.array(x, kind), indices, t.array(values, kind), { axis: 1 }), sums);

      const y = ints(t, [1, 2, 2, 0]);
      await t.holds(addAt(y, y, y), [1, 3, 6, 0]);
      await t.holds(maximumAt(y.slice(":1"), y.slice("3:"), y.slice(2)), [6]);
    },
  },
  ...underProfiles([], {
    name: "scatter: putAlongAxis gives each line its own indices, and the last value wins",
    async run(t) {
      for (const [axis, length, shape] of [
        [0, 4, [7, 5, 8]],
        [1, 4, [4, 2, 1]],
        [2, 90, [1, 5, 3]],
      ] as const) {
        const x = t.random.array("float32", [4, 5, 8].with(axis, length));
        const indices = HostArray.from("int32", shape, () => t.random.integer(-4, 4));
        const values = t.random.array("float32", x.shape.with(axis, shape[axis]));
        const expected = HostArray.from("float32", x.shape, (...at) => {
          const turns = range(shape[axis]).map((i) => at.with(axis, i));
          const last = turns.findLast((i) => (indices.at(...i) + length) % length === at[axis]);
          return last ? values.at(...last) : x.at(...at);
        });
        const [target, by] = [t.array(x, "transposed"), t.array<"int32">(indices)];
        await t.expect(putAlongAxis(target, by, t.array(values), { axis }), expected);
      }
    },
  }),
  {
    name: "scatter: putAlongAxis takes lists and scalars, and refuses bad shapes",
    tier: "full",
    async run(t) {
      const x = t.device.zeros([2, 2], { dtype: "uint8" });
      await t.holds(putAlongAxis(x, [[1], [0]], 7).reshape(4), [0, 7, 7, 0]);
      await t.holds(putAlongAxis(x.slice(":0"), [[1]], 7), []);
      t.throws(ShapeError, /putAlongAxis: .*as many axes/, () => putAlongAxis(x, [0], 1));
      t.throws(ShapeError, /putAlongAxis: .*broadcast/, () => putAlongAxis(x, [[0]], [1, 2, 3]));
    },
  },
  {
    name: "scatter: a bad index is reported once, whatever the dtype",
    tier: "full",
    async run(t) {
      const indices = ints(t, [0, 3]);
      for (const dtype of ["int32", "int64", "float32"] as const) {
        for (const scatter of [addAt, maximumAt, putAlongAxis]) {
          const x = scatter(t.device.zeros(3, { dtype }), indices, stored(1, dtype));
          await t.rejects(IndexError, /index 3 is outside an axis of length 3/, x.data());
          await t.rejects(IndexError, /^(addAt|maximumAt|putAlongAxis)/, t.device.synchronize());
          await t.device.synchronize();
        }
      }
    },
  },
];
