// netlib's rules, and the library's own, with answers that are known exactly.
import { ArgumentError, blas, DTypeError, ShapeError, type GpuArray } from "../../../index.js";
import { isStored, SIDES, UPLOS } from "../../blas-storage.js";
import { underProfiles, type Case } from "../../case.js";
import { HostArray } from "../../host-array.js";

type Matrix = GpuArray<"float32">;

const square = (n: number, element: (i: number, j: number) => number): HostArray =>
  HostArray.from("float32", [n, n], element);

const LOWER = { uplo: "lower" } as const;

/** Each routine as a function of two square matrices, an alpha and an output. */
const CALLS: Record<
  string,
  (a: Matrix, b: Matrix, options: { alpha?: blas.Coefficient; out?: Matrix }) => Matrix
> = {
  gemm: (a, b, options) => blas.gemm(a, b, options),
  symm: (a, b, options) => blas.symm(a, b, { ...LOWER, ...options }),
  hemm: (a, b, options) => blas.hemm(a, b, { ...LOWER, ...options }),
  trmm: (a, b, options) => blas.trmm(a, b, { ...LOWER, ...options }),
  trsm: (a, b, options) => blas.trsm(a, b, { ...LOWER, ...options }),
  syrk: (a, _, options) => blas.syrk(a, { ...LOWER, ...options }),
  herk: (a, _, options) => blas.herk(a, { ...LOWER, ...options }),
  syr2k: (a, b, options) => blas.syr2k(a, b, { ...LOWER, ...options }),
  her2k: (a, b, options) => blas.her2k(a, b, { ...LOWER, ...options }),
};

const writesTriangle = (name: string): boolean => name.endsWith("k");

export const ruleCases: Case[] = [
  {
    name: "blas matrices: alpha 0 hides the matrices, and beta 0 hides out",
    tier: "full",
    async run(t) {
      const nans = t.device.full([20, 20], NaN);
      for (const [name, call] of Object.entries(CALLS)) {
        const expected = square(20, (i, j) => (writesTriangle(name) && j > i ? NaN : 0));
        for (const alpha of [0, t.device.array(0)])
          await t.expect(call(nans, nans, { alpha, out: nans.copy() }), expected, { label: name });
      }
    },
  },
  {
    name: "blas matrices: out may be left out, or be either operand",
    tier: "full",
    async run(t) {
      const n = 20;
      const hosts = [
        square(n, (i, j) => Number(i === j || i === j + 3)),
        square(n, (i, j) => (i + 2 * j) % 5),
      ];
      for (const [name, call] of Object.entries(CALLS)) {
        const fresh = await call(t.array(hosts[0]), t.array(hosts[1]), {}).data();
        const isKept = (i: number, j: number): boolean => writesTriangle(name) && j > i;
        t.assert(
          fresh.every((cell, at) => !isKept(Math.floor(at / n), at % n) || cell === 0),
          `${name}: the other triangle of a new result is not 0`,
        );
        for (const [which, host] of hosts.entries()) {
          const operands = hosts.map((each) => t.array<"float32">(each));
          const out = call(operands[0], operands[1], { out: operands[which] });
          const expected = square(n, (i, j) =>
            isKept(i, j) ? Number(host.at(i, j)) : fresh[i * n + j],
          );
          await t.expect(out, expected, { label: `${name} into operand ${which}` });
        }
      }
    },
  },
  {
    name: "blas matrices: a batch takes no more launches than one problem",
    tier: "full",
    profile: "gpu",
    run(t) {
      for (const [name, call] of Object.entries(CALLS)) {
        const [one, many] = [[], [3, 2]].map((batch) => {
          const a = t.device.ones([...batch, 130, 130]);
          const before = t.device.stats().launches;
          call(a, a, {});
          return t.device.stats().launches - before;
        });
        t.assert(many <= one, `${name}: ${many} launches for a batch, but ${one} for one problem`);
      }
    },
  },
  ...underProfiles([], {
    name: "blas matrices: an infinity in b never meets the zeros of a triangle",
    async run(t) {
      const [n, spoiled] = [70, 37];
      for (const side of SIDES) {
        const oriented = (x: Matrix): Matrix => (side === "left" ? x : x.T);
        for (const uplo of UPLOS) {
          const a = oriented(t.array(square(n, (i, j) => (isStored({ uplo }, i, j) ? 1 : NaN))));
          const own = side === "left" ? uplo : UPLOS[1 - UPLOS.indexOf(uplo)];
          const counts = (i: number): number => (uplo === "lower" ? i + 1 : n - i);
          const sides = (fill: (i: number) => number): Matrix =>
            oriented(t.array(square(n, (i) => (i === spoiled ? Infinity : fill(i)))));
          const isReached = (i: number): boolean => isStored({ uplo }, i, spoiled);

          const product = oriented(
            blas.trmm(
              a,
              sides(() => 1),
              { side, uplo: own },
            ),
          );
          await t.expect(
            product,
            square(n, (i) => (isReached(i) ? Infinity : counts(i))),
            { label: `trmm ${side} ${uplo}` },
          );
          const solution = oriented(blas.trsm(a, sides(counts), { side, uplo: own }));
          const clean = solution.slice(
            uplo === "lower" ? { stop: spoiled } : { start: spoiled + 1 },
          );
          await t.expect(
            clean,
            HostArray.from("float32", clean.shape, () => 1),
            { label: `trsm ${side} ${uplo}` },
          );
        }
      }
    },
  }),
  {
    name: "blas matrices: a complex factor of 1 keeps an infinity as it is",
    tier: "full",
    async run(t) {
      const infinite = { re: Infinity, im: 2 };
      const [zero, out] = [0, infinite].map((cell) =>
        t.device.full([1, 1], cell, { dtype: "complex64" }),
      );
      await t.holds(blas.gemm(zero, zero, { beta: 1, out }), [[infinite]]);
      await t.holds(blas.trsm(zero, out, { ...LOWER, diag: "unit" }), [[infinite]]);
    },
  },
  {
    name: "blas matrices: tbsv of 100,000 unknowns needs no dense copy",
    tier: "full",
    async run(t) {
      const n = 100_000;
      const ab = t.device.array([[1], [-1]]).broadcastTo([2, n]);
      const [down, up] = (["none", "transpose"] as const).map((trans) =>
        blas.tbsv(ab, t.device.ones(n), { ...LOWER, k: 1, trans }),
      );
      await t.expect(
        down,
        HostArray.from("float32", [n], (i) => i + 1),
      );
      await t.expect(
        up,
        HostArray.from("float32", [n], (i) => n - i),
      );
    },
  },
  {
    name: "blas matrices: float16 is rounded only once, at the end",
    tier: "full",
    async run(t) {
      const half = { dtype: "float16" } as const;
      const a = t.device.full([1, 2], 256, half);
      await t.holds(blas.syrk(a, { ...LOWER, alpha: 0.25 }), [[32768]]);
      await t.holds(blas.syr2k(a, a, { ...LOWER, alpha: 0.125 }), [[32768]]);
      await t.holds(blas.trsm(a.slice(":", ":1"), a, { ...LOWER, alpha: 1024 }), [[1024, 1024]]);
    },
  },
  {
    name: "blas matrices: a rank far above the order is summed in parts",
    tier: "full",
    profile: "gpu",
    async run(t) {
      const a = t.device.ones([70_001, 17]);
      const expected = square(17, (i, j) => (j >= i ? 70_001 : 0));
      await t.expect(blas.syrk(a, { uplo: "upper", trans: "transpose" }), expected);
    },
  },
  {
    name: "blas matrices: large tiles, at a size that fills a GPU",
    tier: "full",
    profile: "gpu",
    async run(t) {
      const n = 1412;
      const a = t.device.ones([n, 20]);
      const sums = await blas.syrk(a, LOWER).data();
      const wrong = sums.findIndex((cell, at) => cell !== (at % n <= Math.floor(at / n) ? 20 : 0));
      t.equal(wrong, -1, "syrk's first wrong element");

      const [order, columns] = [132, 8196];
      const [ones, b] = [t.device.ones([order, order]), t.device.ones([order, columns])];
      const [counts, totals] = [
        await blas.trmm(ones, b, LOWER).data(),
        await blas.symm(ones, b, LOWER).data(),
      ];
      t.assert(
        counts.every((cell, at) => cell === Math.floor(at / columns) + 1),
        "trmm is wrong",
      );
      t.assert(
        totals.every((cell) => cell === order),
        "symm is wrong",
      );
    },
  },
  {
    name: "blas matrices: errors name the routine and the argument",
    run(t) {
      const [a, b, x] = [[3, 3], [3, 4], [4]].map((shape) => t.device.empty(shape));
      const z = t.device.empty([3, 3], { dtype: "complex64" });
      const [imaginary, right] = [
        { re: 0, im: 1 },
        { ...LOWER, side: "right" },
      ] as const;
      t.throws(ArgumentError, /symm: uplo/, () => blas.symm(a, b, {} as never));
      t.throws(ArgumentError, /trsv: uplo/, () => blas.trsv(a, x, undefined as never));
      t.throws(ArgumentError, /hemm: no option "diag"/, () =>
        blas.hemm(a, b, { ...LOWER, diag: "unit" } as never),
      );
      t.throws(ArgumentError, /trmm: no option "beta"/, () =>
        blas.trmm(a, b, { ...LOWER, beta: 1 } as never),
      );
      t.throws(ArgumentError, /trsm: side/, () =>
        blas.trsm(a, b, { ...LOWER, side: "L" as never }),
      );
      t.throws(ArgumentError, /syr2k: b must be a GpuArray/, () =>
        blas.syr2k(a, undefined as never, LOWER),
      );
      t.throws(ArgumentError, /syrk: .* trans/, () =>
        blas.syrk(z, { ...LOWER, trans: "conjugate" }),
      );
      t.throws(ArgumentError, /herk: .* trans/, () =>
        blas.herk(z, { ...LOWER, trans: "transpose" }),
      );
      t.throws(ArgumentError, /syrk: beta/, () => blas.syrk(a, { ...LOWER, beta: 1 }));
      t.throws(DTypeError, /herk: alpha/, () => blas.herk(z, { ...LOWER, alpha: imaginary }));
      t.throws(DTypeError, /her2k: beta/, () =>
        blas.her2k(z, z, { ...LOWER, beta: imaginary, out: z }),
      );
      t.throws(DTypeError, /trmm: b is complex64/, () => blas.trmm(a, z as never, LOWER));
      t.throws(ShapeError, /symm: a must/, () => blas.symm(b, b, LOWER));
      t.throws(ShapeError, /trsm: b must have shape \[\.\.\., any, 3\]/, () =>
        blas.trsm(a, b, right),
      );
      t.throws(ShapeError, /syr2k: b must/, () => blas.syr2k(a, b, LOWER));
      t.throws(ShapeError, /syrk: out must have shape \[\.\.\., 3, 3\]/, () =>
        blas.syrk(b, { ...LOWER, out: b }),
      );
      t.throws(ShapeError, /trsv: x must/, () => blas.trsv(a, x, LOWER));
      t.throws(ShapeError, /tbsv: ab must/, () => blas.tbsv(b, x, { ...LOWER, k: 1 }));
      t.throws(ShapeError, /tpsv: ap has 4/, () => blas.tpsv(x, x, LOWER));
    },
  },
];
