import {
  ArgumentError,
  DTypeError,
  einsum,
  mayShareMemory,
  ShapeError,
  type DType,
  type GpuArray,
} from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { VIEWS, type ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";
import { contracted } from "./oracle.js";

/** Subscripts, each operand's lengths as digits in base 36, and the same subscripts with nothing left implicit. */
type Sum = readonly [subscripts: string, shapes: string, explicit?: string];

const BASIC: readonly Sum[] = [
  ["ii->i", "33"],
  ["ii", "33", "ii->"],
  ["...ij,...jk", "2134,542", "abij,bjk->abik"],
];

const NOTATION: readonly Sum[] = [
  ["bA", "23", "bA->Ab"],
  [" i j , j k -> k i ", "34,42", "ij,jk->ki"],
  ["i...j,j...->...i", "2314,45", "iabj,jb->abi"],
  ["...,...", "31,4", "ab,b->ab"],
  ["iji->j", "343"],
  ["iij,jkk->ik", "224,433"],
  ["ij,ij->j", "13,43"],
  ["i,i", "1,5", "i,i->"],
  ["i,j", "3,4", "i,j->ij"],
  [",ij->j", ",34"],
  [",->", ","],
  ["ij,kl->l", "23,45"],
  ["ij,jk", "30,02", "ij,jk->ik"],
  ["ij,jk", "03,32", "ij,jk->ik"],
];

/** The first few are large enough for the tile kernel, or a vendor's library. */
const LAYOUTS: readonly Sum[] = [
  ["bhqd,bhkd->bhqk", "23h9,23i9"],
  ["abcd,dbe->cea", "4355,53h"],
  ["abij,jk->bkai", "2389,9g"],
  ["ij,jk,kl,lm->im", "52,26,63,34"],
  ["bi,ijk,bj->bk", "53,342,54"],
  ["ir,jr,kr->ijk", "32,42,52"],
  ["ij,jk,ki->", "34,45,53"],
];

async function check(
  t: Trial,
  [subscripts, shapes, explicit = subscripts]: Sum,
  dtype: DType = "float32",
  views: readonly ViewKind[] = ["contiguous"],
): Promise<void> {
  const hosts = shapes.split(",").map((digits) =>
    t.random.array(
      dtype,
      Array.from(digits, (digit) => parseInt(digit, 36)),
    ),
  );
  const arrays = hosts.map((host) => t.array(host, t.random.pick(views)));
  const { exact, ...tolerance } = contracted(dtype, explicit, hosts);
  const out = views.length > 1 ? t.output(dtype, exact.shape, t.random.pick(views)) : undefined;
  await t.expect(einsum(subscripts, ...arrays, { out }), exact, {
    ...tolerance,
    label: subscripts,
  });
}

export const einsumCases: Case[] = [
  {
    name: "einsum: diagonals, traces and ellipses",
    async run(t) {
      for (const sum of BASIC) await check(t, sum);
      const x = t.device.empty([2, 2]);
      t.assert(mayShareMemory(einsum("ii->i", x), x), "a diagonal is no view");
    },
  },
  {
    name: "einsum: implicit results, repeated labels, broadcasting and empty axes",
    tier: "full",
    async run(t) {
      for (const sum of NOTATION) await check(t, sum);
    },
  },
  {
    name: "einsum: any order of axes, in any views",
    tier: "full",
    profile: "gpu",
    async run(t) {
      for (const sum of LAYOUTS.slice(0, 3)) await check(t, sum);
      for (const sum of LAYOUTS) await check(t, sum, "float32", VIEWS);
    },
  },
  ...forDTypes(["bool", "int8", "uint64", "float16", "float64", "complex64"], [], (dtype) => ({
    name: "einsum: three operands keep their dtype",
    run: (t) => check(t, ["ijx,jk,k->i", "342,45,5"], dtype),
  })),
  {
    name: "einsum: no intermediate is narrower than the result",
    tier: "full",
    async run(t) {
      const bytes = t.device.full([2, 2], 100, { dtype: "int8" });
      const weights = t.device.ones([2, 9]);
      await t.holds(einsum("ij,ij,ik->k", bytes, bytes, weights), Array(9).fill(40_000));
      await t.holds(einsum("ij,ij", bytes, bytes, { dtype: "int32" }), 40_000);
      const [large, small] = [512, 2 ** -10].map((x) => t.device.full(2, x, { dtype: "float16" }));
      await t.holds(einsum("i,i,j->j", large, large, small), [512, 512]);
    },
  },
  {
    name: "einsum: out may be an operand",
    tier: "full",
    async run(t) {
      const x = t.device.array([1, 2, 3, 4], { shape: [2, 2] });
      einsum("ij,jk,kl->li", x, x, x, { out: x });
      await t.holds(einsum("ij->ji", x, { out: x }).reshape(4), [37, 54, 81, 118]);
    },
  },
  {
    name: "einsum: a chain of matrices is taken in a cheap order",
    tier: "full",
    async run(t) {
      // A product of 900 by 900, which either end would start with, does not fit.
      const device = await t.open({ memoryLimit: 1 << 20 });
      const [tall, wide] = [device.ones([900, 5]), device.ones([5, 900])];
      const expected = (value: number): HostArray => HostArray.from("float32", [900], () => value);
      await t.expect(einsum("ab,bc,cd,da->a", tall, wide, tall, wide), expected(5 * 900 * 5));
    },
  },
  {
    name: "einsum: a chain of 51 matrices needs no search of every order",
    tier: "full",
    async run(t) {
      const letters = range(52).map((i) => String.fromCharCode(i < 26 ? 65 + i : 71 + i));
      const terms = range(51).map((i) => letters[i] + letters[i + 1]);
      const shear = t.device.array([1, 1, 0, 1], { shape: [2, 2] });
      const product = einsum(terms.join(), ...Array<GpuArray>(51).fill(shear));
      await t.holds(product.reshape(4), [1, 51, 0, 1]);
    },
  },
  {
    name: "einsum: bad subscripts are named, and leave nothing behind",
    run(t) {
      const x = t.device.empty([2, 3]);
      const before = [t.device.memory().live, t.device.stats().launches];
      t.throws(ArgumentError, /subscripts come first/, () => einsum(x as never, x));
      t.throws(ArgumentError, /"1" is no label/, () => einsum("i1", x));
      t.throws(ArgumentError, /"\." is no label/, () => einsum("i..", x));
      t.throws(ArgumentError, /more than one "\.\.\."/, () => einsum("...i...", x));
      t.throws(ArgumentError, /more than one "->"/, () => einsum("ij->i->i", x));
      t.throws(ArgumentError, /terms for 2 arrays, but 1/, () => einsum("ij,jk", x));
      t.throws(ArgumentError, /no operand has the result's "k"/, () => einsum("ij->k", x));
      t.throws(ArgumentError, /has "i" twice/, () => einsum("ij->ii", x));
      t.throws(ArgumentError, /result needs "\.\.\."/, () => einsum("...j->j", x));
      t.throws(ArgumentError, /limit of 64/, () => einsum("", ...Array<GpuArray>(65).fill(x)));
      t.throws(ShapeError, /"ijk" names 3 axes.*\[2, 3\]/, () => einsum("ijk", x));
      t.throws(ShapeError, /"j" stands for lengths 3 and 2/, () => einsum("ij,jk", x, x));
      t.throws(ShapeError, /"\.\.\." stands for lengths/, () => einsum("...,...", x, x.T));
      t.throws(ShapeError, /along a diagonal/, () => einsum("ii", x.slice(":1")));
      t.throws(ShapeError, /einsum: out has shape/, () => einsum("ij->i", x, { out: x }));
      t.throws(DTypeError, /einsum: .*int32/, () => einsum("ij->", x, { dtype: "int32" }));
      t.equal([t.device.memory().live, t.device.stats().launches], before);
    },
  },
];
