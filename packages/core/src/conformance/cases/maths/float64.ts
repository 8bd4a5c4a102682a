// IEEE 754 leaves no choice in these, so a device's own float64 and the one in software must equal the host's.
import * as g from "../../../index.js";
import type { Case } from "../../case.js";
import type { Random } from "../../random.js";
import { edgesOf } from "../../samples.js";
import type { Trial } from "../../trial.js";

type Check = readonly [
  label: string,
  traced: (a: g.Value, b: g.Value) => g.Value,
  host: (a: number, b: number) => number,
];

const TINY = [1, 2, 3, 2 ** 51, 2 ** 52 - 1].map((n) => n * Number.MIN_VALUE);
const NEAR_ONE = [1 - 2 ** -53, 1 + 2 ** -52, 2 ** -53, 1.5, 2 ** 52 - 0.5, 2 ** 52 + 1, 2 ** 970];
const NEAR_FLOAT32 = [
  2 ** -149,
  2 ** -150,
  3 * 2 ** -150,
  2 ** 128 - 2 ** 103,
  2 ** 128 - 2 ** 104,
];
const EDGES = [
  ...(edgesOf("float64") as number[]),
  ...[...TINY, ...NEAR_ONE, ...NEAR_FLOAT32].flatMap((x) => [x, -x]),
];

/** Runs of zeros and of ones make ties, exact results and long carries. */
function draw(random: Random, exponent: number): number {
  const bits = (BigInt(random.bits()) << 32n) | BigInt(random.bits());
  const run =
    (1n << BigInt(random.integer(0, 53))) -
    (1n << BigInt(random.pick([0, 0, random.integer(0, 53)])));
  const fraction = BigInt.asUintN(52, random.pick([bits, bits & ~run, bits | run, run]));
  const top = BigInt((random.bits() & 2048) | Math.max(0, Math.min(2047, exponent)));
  return new Float64Array(BigUint64Array.of((top << 52n) | fraction).buffer)[0];
}

/** Some have close exponents, and some a product or quotient near an end of the range. */
function drawPair(random: Random): number[] {
  const near = (centre: number): number =>
    centre + random.integer(-1, 2) * random.integer(0, random.pick([3, 60]));
  const first = random.pick([
    random.integer(0, 2048),
    near(random.pick([0, 880, 1023, 1075, 1150, 2046])),
  ]);
  const second = random.pick([
    first,
    first,
    1023 - first,
    first + 1023,
    3069 - first,
    first - 1023,
    random.integer(0, 2048),
  ]);
  return [draw(random, first), draw(random, near(second))];
}

const toEven = (x: number): number =>
  Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x);

/** Casts saturate. The integer is then made odd, so that one of 64 bits must round on its way back. */
const throughInteger = (
  dtype: "int32" | "uint32" | "int64" | "uint64",
  least: bigint,
  most: bigint,
): Check => [
  dtype,
  (a) => a.astype(dtype).or(1025),
  (a) => Number((a <= least ? least : a >= most ? most : BigInt(Math.trunc(a || 0))) | 1025n),
];

const ARITHMETIC: readonly Check[] = [
  ["add", (a, b) => a.add(b), (a, b) => a + b],
  ["subtract", (a, b) => a.sub(b), (a, b) => a - b],
  ["multiply", (a, b) => a.mul(b), (a, b) => a * b],
  ["divide", (a, b) => a.div(b), (a, b) => a / b],
  ["sqrt", (a) => g.sqrt(a), Math.sqrt],
  ["the root of a square", (a) => g.sqrt(a.mul(a)), (a) => Math.sqrt(a * a)],
  [
    "comparisons",
    (a, b) =>
      a
        .lt(b)
        .select(1, 0)
        .add(a.le(b).select(2, 0))
        .add(a.eq(b).select(4, 0))
        .add(a.ne(b).select(8, 0)),
    (a, b) => Number(a < b) + 2 * Number(a <= b) + 4 * Number(a === b) + 8 * Number(a !== b),
  ],
];

const CONVERSIONS: readonly Check[] = [
  ["float32", (a) => a.astype("float32"), Math.fround],
  ["floor", (a) => g.floor(a), Math.floor],
  ["ceil", (a) => g.ceil(a), Math.ceil],
  ["trunc", (a) => g.trunc(a), Math.trunc],
  ["rint", (a) => g.rint(a), toEven],
  throughInteger("int32", -(2n ** 31n), 2n ** 31n - 1n),
  throughInteger("uint32", 0n, 2n ** 32n - 1n),
  throughInteger("int64", -(2n ** 63n), 2n ** 63n - 1n),
  throughInteger("uint64", 0n, 2n ** 64n - 1n),
];

async function compare(t: Trial, checks: readonly Check[], count: number): Promise<void> {
  const device = await t.open({ float64: g.softwareFloat64 });
  t.equal(device.info.dtypes.includes("complex128"), true, "complex128");
  const pairs = [
    ...EDGES.flatMap((a) => EDGES.map((b) => [a, b])),
    ...Array.from({ length: count }, () => drawPair(t.random)),
  ];
  const [x, y] = [0, 1].map((side) => device.array(Float64Array.from(pairs, (pair) => pair[side])));
  for (const [label, traced, host] of checks) {
    const found = await g
      .elementwise((a, b) => traced(a, b).astype("float64"))(x, y)
      .data();
    const i = pairs.findIndex(([a, b], own) => !Object.is(found[own], host(a, b)));
    const [a, b] = pairs.at(i) as number[];
    t.equal(found.at(i), host(a, b), `${label} of ${a} and ${b}`);
  }
}

export const cases: Case[] = [
  {
    name: "float64: arithmetic equals the host's, in software if need be",
    run: (t) => compare(t, ARITHMETIC, 5000),
  },
  {
    name: "float64: arithmetic and conversions equal the host's over many random bits",
    tier: "full",
    run: (t) => compare(t, [...ARITHMETIC, ...CONVERSIONS], 500_000),
  },
];
