import {
  ArgumentError,
  cumprod,
  cumsum,
  DTypeError,
  ShapeError,
  type DType,
  type Shape,
} from "../../../index.js";
import { exactly, sumsOf } from "../../bounds.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import {
  ALL_DTYPES,
  isComplex,
  isInexact,
  plus,
  stored,
  times,
  type Element,
} from "../../numbers.js";
import { VIEWS, type ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";
import { alongLines } from "./lines.js";

function running(line: Element[], step: (a: Element, b: Element) => Element): Element[] {
  const totals: Element[] = [];
  for (const [i, x] of line.entries()) totals.push(i > 0 ? step(totals[i - 1], x) : x);
  return totals;
}

/** Small whole numbers add up exactly in any order, so one element missed or repeated shows. */
async function checkCumsum(t: Trial, shape: Shape, axis: number, kind: ViewKind): Promise<void> {
  const host = HostArray.from("float32", shape, () => t.random.integer(1, 100));
  const out = t.output("float32", shape, kind);
  await t.expect(
    cumsum(t.array(host, kind), { axis, out }),
    alongLines(host, axis, "float32", (line) => running(line, plus)),
    { label: JSON.stringify([shape, axis, kind]) },
  );
}

function totalDType(dtype: DType): DType {
  if (isInexact(dtype)) return dtype;
  return dtype === "bool" ? "int32" : dtype.startsWith("u") ? "uint64" : "int64";
}

/** A factor whose products are exact in any order, and do not soon become zero. */
function factor(t: Trial, dtype: DType, i: number): Element {
  if (dtype === "bool") return i !== 150;
  if (!isInexact(dtype)) return stored(2 * t.random.integer(-9, 9) + 1, dtype);
  const size = t.random.pick([-1, 1]) * (i % 2 === 0 ? 2 : 0.5);
  return isComplex(dtype) && t.random.pick([true, false])
    ? { re: 0, im: size }
    : stored(size, dtype);
}

export const cumulativeCases: Case[] = [
  ...underProfiles(["stress"], {
    name: "ordering: cumsum of every length of one axis",
    async run(t) {
      for (const length of [0, 1, 7, 257, 20_011]) await checkCumsum(t, [length], 0, "contiguous");
    },
  }),
  ...underProfiles([], {
    name: "ordering: cumsum down columns, along rows and along a middle axis",
    async run(t) {
      for (const axis of [0, 1]) await checkCumsum(t, [300, 44], axis, "contiguous");
      await checkCumsum(t, [3, 2048], 1, "padded");
      await checkCumsum(t, [5, 70, 3], 1, "offset");
    },
  }),
  ...VIEWS.map((kind): Case => ({
    name: `ordering: cumsum of random shapes and axes of ${kind} views`,
    tier: "full",
    profile: "stress",
    async run(t) {
      for (let round = 0; round < 6; round++) {
        const shape = range(t.random.integer(0, 3)).map(() => t.random.pick([0, 1, 2, 5, 36]));
        const axis = t.random.integer(0, shape.length + 1);
        await checkCumsum(t, shape.toSpliced(axis, 0, t.random.pick([1, 4, 9, 70])), axis, kind);
      }
    },
  })),
  ...forDTypes(ALL_DTYPES, [], (dtype) => ({
    name: "ordering: cumsum and cumprod",
    profile: "stress",
    async run(t) {
      const total = totalDType(dtype);
      const terms = t.random.array<DType>(dtype, [2, 201]);
      const sums = sumsOf(total, terms.shape, (row, last) =>
        range(last + 1).map((i) => exactly(terms.at(row, i), dtype)),
      );
      await t.expect(cumsum(t.array(terms), { axis: -1 }), sums.exact, { ...sums, label: "sums" });

      const factors = HostArray.from(dtype, [2, 201], (_, i) => factor(t, dtype, i));
      const exact = factors.map((x) => exactly(x, dtype));
      const products = alongLines(exact, 1, total, (line) => running(line, times));
      await t.expect(cumprod(t.array(factors), { axis: 1 }), products, { label: "products" });
    },
  })),
  {
    name: "ordering: a NaN or an infinity changes only the totals from its own place on",
    profile: "stress",
    async run(t) {
      await t.holds(cumsum(t.device.array([1, 2, NaN, 3, 4])), [1, 3, NaN, NaN, NaN]);
      await t.holds(cumsum(t.device.array([1, 2, 3, 4, Infinity])), [1, 3, 6, 10, Infinity]);
    },
  },
  {
    name: "ordering: cumsum flattens, converts, broadcasts and writes over its input",
    tier: "full",
    async run(t) {
      const x = t.device.arange(1, 7, { dtype: "int8" }).reshape([2, 3]);
      await t.holds(cumsum(x.T), [1n, 5n, 7n, 12n, 15n, 21n]);
      await t.holds(cumprod(x, { dtype: "int8" }), [1, 2, 6, 24, 120, -48]);
      await t.holds(cumsum(t.device.array(3)), [3]);
      await t.holds(cumsum(t.device.array(2).broadcastTo(3)), [2, 4, 6]);
      const y = t.device.ones(5000);
      cumsum(y, { out: y.slice("::-1") });
      await t.expect(
        y,
        HostArray.from("float32", [5000], (i) => 5000 - i),
      );
    },
  },
  {
    name: "ordering: cumsum of 20 million elements",
    tier: "full",
    needs: { bufferBytes: 80e6 },
    async run(t) {
      using tenths = cumsum(t.device.array(0.1).broadcastTo(20e6));
      const exact = HostArray.from("float32", [20], (i) => (i + 1) * 1e6 * Math.fround(0.1));
      await t.expect(tenths.slice("999999::1000000"), exact, { ulps: 64 });
    },
  },
  {
    name: "ordering: includeInitial starts with the total of nothing",
    tier: "full",
    async run(t) {
      const x = t.device.array([[2, 3, 4]]);
      await t.holds(cumsum(x, { axis: 1, includeInitial: true }), [[0, 2, 5, 9]]);
      await t.holds(cumprod(x.slice(":0"), { includeInitial: true }), [1]);
    },
  },
  {
    name: "ordering: cumsum refuses bad arguments",
    run(t) {
      const x = t.device.empty([2, 3]);
      t.throws(ShapeError, /cumsum: there is no axis 2/, () => cumsum(x, { axis: 2 }));
      t.throws(ShapeError, /cumprod: out has shape/, () => cumprod(x, { out: x }));
      t.throws(ArgumentError, /no option "keepdims"/, () => cumsum(x, { keepdims: 1 } as never));
      const flags = t.device.empty(1, { dtype: "bool" }).broadcastTo(2 ** 31);
      t.throws(DTypeError, /cumsum: .*dtype: "int64"/, () => cumsum(flags));
    },
  },
];
