import {
  kernel,
  UnsupportedError,
  type DType,
  type KernelArray,
  type Value,
  type KernelDefinition,
} from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { isInexact, stored, type Element } from "../../numbers.js";
import type { Trial } from "../../trial.js";

const [GROUPS, THREADS] = [6, 64];

type Update = (cells: KernelArray, at: [Value | number, number], value: Value) => Value;

/** Each update that commutes, and the same on the host. */
const UPDATES: readonly [Update, (a: bigint, b: bigint) => bigint][] = [
  [(cells, at, value) => cells.atomicAdd(at, value), (a, b) => a + b],
  [(cells, at, value) => cells.atomicMin(at, value), (a, b) => (a < b ? a : b)],
  [(cells, at, value) => cells.atomicMax(at, value), (a, b) => (a < b ? b : a)],
  [(cells, at, value) => cells.atomicAnd(at, value), (a, b) => a & b],
  [(cells, at, value) => cells.atomicOr(at, value), (a, b) => a | b],
  [(cells, at, value) => cells.atomicXor(at, value), (a, b) => a ^ b],
];

const updatesOf = (dtype: DType): typeof UPDATES => UPDATES.slice(0, isInexact(dtype) ? 3 : 6);

/** All groups update the first row of `cells`, and each one a shared copy of a row of its own. */
const contending = (dtype: DType): KernelDefinition =>
  kernel({
    name: "contending",
    params: {
      x: { dtype },
      cells: { dtype, rank: 2, access: "readwrite" },
      swapped: { dtype, access: "readwrite" },
    },
    groupSize: THREADS,
    body(k, { x, cells, swapped }) {
      const updates = updatesOf(dtype);
      const own = k.shared(dtype, [1, updates.length]);
      const at = [k.group.add(1), k.thread] as const;
      const isKeeper = k.thread.lt(updates.length);
      const value = x.get(k.globalThread);
      k.when(isKeeper, () => own.set([0, k.thread], cells.get(at)));
      k.barrier();
      for (const [i, [update]] of updates.entries()) {
        update(cells, [0, i], value);
        update(own, [0, i], value);
      }
      k.barrier();
      k.when(isKeeper, () => cells.set(at, own.get([0, k.thread])));
      swapped.set(k.globalThread.add(1), swapped.atomicExchange(0, value));
    },
  });

/** Threads take tickets, and race to claim a cell. */
const claiming = (dtype: DType): KernelDefinition =>
  kernel({
    name: "claiming",
    params: {
      cells: { dtype, access: "readwrite" },
      seen: { dtype, rank: 2, access: "readwrite" },
    },
    groupSize: THREADS,
    body(k, { cells, seen }) {
      const claim = k.shared(dtype, 1);
      const ticket = cells.atomicAdd(0, 1);
      k.when(k.thread.eq(0), () => claim.set(0, 0));
      k.barrier();
      seen.set([0, k.globalThread], ticket);
      seen.set([1, k.globalThread], cells.atomicCompareExchange(1, 0, ticket.add(1)));
      seen.set([2, k.globalThread], claim.atomicCompareExchange(0, 0, 1));
    },
  });

/** A device need not have atomics of 64 bits, but must then say so. */
function offers(t: Trial, dtype: DType, compile: () => unknown): boolean {
  try {
    compile();
    return true;
  } catch (error) {
    if (!(error instanceof UnsupportedError) || !dtype.endsWith("64")) throw error;
    t.throws(UnsupportedError, new RegExp(`no atomic \\w+ of ${dtype}`), compile);
    return false;
  }
}

const sorted = (values: Iterable<unknown>): string[] => [...values].map(String).sort();

const INTEGERS = ["int32", "uint32", "int64", "uint64"] as const;

export const atomicCases: Case[] = [
  ...forDTypes([...INTEGERS, "float32", "float64"], ["int32", "float32"], (dtype) => ({
    name: "kernels: no atomic update is lost, in an argument or a shared array",
    async run(t) {
      const definition = contending(dtype);
      if (!offers(t, dtype, () => t.device.compile(definition))) return;
      // Sums of these floats are exact in any order. The integers use both words, and the sign.
      const scale = isInexact(dtype) ? 1n : dtype.endsWith("64") ? 2n ** 40n + 16n : 16n;
      const element = (n: bigint): Element => stored(isInexact(dtype) ? Number(n) : n, dtype);
      const draw = (): Element => element(BigInt(t.random.integer(-999, 999)) * scale + 5n);
      const [x, start] = [range(GROUPS * THREADS).map(draw), element(7n)];
      const updates = updatesOf(dtype);
      const shape = [GROUPS + 1, updates.length];
      const cells = t.array(
        HostArray.from(dtype, shape, () => start),
        "transposed",
      );
      const swapped = t.array(
        HostArray.from(dtype, [x.length + 1], () => start),
        "offset",
      );
      const args = { x: t.array(HostArray.vector(dtype, x)), cells, swapped };
      t.device.compile(definition).launch(args, { groups: GROUPS });

      const expected = HostArray.from(dtype, shape, (row, i) => {
        const taken = row === 0 ? x : x.slice((row - 1) * THREADS, row * THREADS);
        return element(taken.map((n) => BigInt(n as number | bigint)).reduce(updates[i][1], 7n));
      });
      await t.expect(cells, expected);
      t.equal(sorted(await swapped.data()), sorted([start, ...x]), "the values exchanged");
    },
  })),
  ...forDTypes(INTEGERS, ["uint32"], (dtype) => ({
    name: "kernels: atomics give the old value, and one compare-exchange wins",
    async run(t) {
      const definition = claiming(dtype);
      if (!offers(t, dtype, () => t.device.compile(definition))) return;
      const count = GROUPS * THREADS;
      const [cells, seen] = [t.device.zeros(2, { dtype }), t.output(dtype, [3, count])];
      t.device.compile(definition).launch({ cells, seen }, { groups: GROUPS });
      const rows = (await seen.toArray()) as (number | bigint)[][];
      const [tickets, found, claims] = rows.map((row) => row.map(Number));
      const winner = found.indexOf(0);
      const mark = tickets[winner] + 1;
      t.equal(sorted(tickets), sorted(range(count)), "the tickets");
      t.equal(
        found,
        range(count).map((i) => (i === winner ? 0 : mark)),
        "what each thread found",
      );
      t.equal([...(await cells.data())].map(Number), [count, mark], "the cells");
      t.equal(claims.filter((old) => old === 0).length, GROUPS, "the winners of shared cells");
    },
  })),
  {
    name: "kernels: atomics on floats keep NaN and infinity",
    async run(t) {
      const count = GROUPS * THREADS;
      const special = [NaN, Infinity, -Infinity];
      const x = HostArray.from("float32", [count], (i) =>
        i % THREADS === 9 ? (special[(i - 9) / THREADS] ?? 1) : 1,
      );
      const cells = t.device.zeros([GROUPS + 1, 3]);
      const args = { x: t.array(x), cells, swapped: t.device.zeros(count + 1) };
      t.device.compile(contending("float32")).launch(args, { groups: GROUPS });
      await t.holds(cells.slice(":5"), [
        [NaN, NaN, NaN],
        [NaN, NaN, NaN],
        [Infinity, 0, Infinity],
        [-Infinity, -Infinity, 1],
        [THREADS, 0, 1],
      ]);
    },
  },
];
