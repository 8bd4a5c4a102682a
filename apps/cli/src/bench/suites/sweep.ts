// Awkward sizes, views and dtypes, where a library that is tuned for round numbers falls off a cliff.
import { add, copy } from "../families/elementwise.js";
import { cumsumAlong, sortRows } from "../families/ordering.js";
import { matmul } from "../families/products.js";
import { sum, sumAlong } from "../families/reductions.js";
import { bytesOf, input } from "../inputs.js";
import type { Workload } from "../workload.js";
import type { Scale } from "./scale.js";

/** All but the first and the last are prime. */
const LENGTHS = [1, 31, 1021, 65_537, 1_000_003, 4_194_301, 16_777_259, 100_000_007, 2 ** 28];

const AXES = [0, 1];

const beside = (ratio: number, workloads: Workload[]): Workload[] =>
  workloads.map((workload) => ({
    ...workload,
    targets: [{ runner: "cuda", against: ["pytorch"], ratio }],
  }));

/** A workload at a size and at ten times that, to show how its time and memory grow. */
function tenfold(size: number, at: (size: number) => Workload): Workload[] {
  const tenth = { ...at(size), weighed: true };
  return [tenth, { ...at(10 * size), weighed: true, tenth: tenth.name }];
}

const sizes = ({ count }: Scale): Workload[] =>
  [add, sum].flatMap((of) => [
    ...LENGTHS.filter((n) => n <= count(2 ** 28)).map((n) => of(input([n]))),
    ...tenfold(count(2e7), (n) => of(input([n]))),
  ]);

function views({ side, count }: Scale): Workload[] {
  const [length, n] = [count(2 ** 26), side(8192)];
  const vectors = [{ start: 1 }, { step: -1 }, { step: 2 }].map((view) => input([length], view));
  const ragged = input([n, n], { start: 1 });
  return [
    ...vectors.flatMap((x) => [add(x), sum(x)]),
    add(ragged),
    add(input([n, n], { step: -1 })),
    add(input([n, n]), input([n, n], { axes: [1, 0] })),
    ...AXES.map((axis) => sumAlong(ragged, axis)),
  ];
}

function permutations({ side, count }: Scale): Workload[] {
  const permuted = (shape: number[], ...orders: string[]): Workload[] =>
    orders.map((order) => copy(input(shape, { axes: [...order].map(Number) })));
  return [
    ...permuted([side(8191), side(8191)], "10"),
    ...permuted([count(2 ** 24), 3], "10"),
    ...permuted([side(509), 256, side(512)], "021", "102", "201", "210"),
    ...permuted([64, side(256), 61, side(64)], "0231", "0312", "0213", "3210"),
    ...permuted([count(256), 224, 224, 3], "0312"),
  ];
}

const skinnySums = ({ count }: Scale): Workload[] =>
  [3, 17, 64, 1000].flatMap((short) => {
    const long = count(2 ** 26 / short);
    const [tall, wide] = [input([long, short]), input([short, long])];
    return [tall, wide].flatMap((x) => AXES.map((axis) => sumAlong(x, axis)));
  });

const dtypes = ({ side }: Scale): Workload[] =>
  (["float16", "float64", "int8"] as const).flatMap((dtype) => {
    const x = input([side(8192), side(8192)], { dtype });
    const sums = AXES.map((axis) => sumAlong(x, axis));
    return [
      add(x),
      add(x, input([1, x.shape[1]], { dtype })),
      copy({ ...x, axes: [1, 0] }),
      ...sums,
    ];
  });

/** These are bound by memory, not by arithmetic. */
function skinnyProducts({ side, count }: Scale): Workload[] {
  const [n, long] = [side(8192), count(2 ** 20)];
  const product = (m: number, k: number, n: number): Workload => {
    const [x, y, result] = [input([m, k]), input([k, n]), input([m, n])];
    return { ...matmul(x, y), work: { bytes: bytesOf(x, y, result) } };
  };
  return [
    product(1, n, n),
    product(8, n, n),
    product(n, n, 8),
    product(n, 8, n),
    product(long, 16, 16),
    product(16, long, 16),
  ];
}

const scans = ({ side, count }: Scale): Workload[] => [
  ...tenfold(count(1e7), (n) => cumsumAlong(input([1, n]), 1)),
  ...AXES.map((axis) => cumsumAlong(input([side(8192), side(8192)]), axis)),
  cumsumAlong(input([count(2 ** 22), 17]), 1),
  cumsumAlong(input([count(2 ** 16), 64]), 0),
];

const sorts = ({ side, count }: Scale): Workload[] => [
  ...tenfold(count(2e6), (n) => sortRows(input([1, n]))),
  sortRows(input([side(2048), side(8192)])),
  sortRows(input([count(2 ** 14), 1000])),
  sortRows(input([count(2 ** 18), 61])),
];

export const sweep = (scale: Scale): Workload[] => [
  ...beside(
    0.7,
    [sizes, views, permutations, skinnySums, dtypes, skinnyProducts, scans].flatMap((of) =>
      of(scale),
    ),
  ),
  ...beside(0.5, sorts(scale)),
];
