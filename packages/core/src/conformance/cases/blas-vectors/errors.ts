import { ArgumentError, blas, DisposedError, DTypeError, ShapeError } from "../../../index.js";
import type { Case } from "../../case.js";
import { launchesOf } from "./coverage.js";

const uplo = "upper";

export const cases: Case[] = [
  {
    name: "blas errors: wrong shapes name the routine and the argument",
    run(t) {
      const [a, x, y] = [t.device.empty([3, 4]), t.device.empty(3), t.device.empty(4)];
      const attempts: [RegExp, () => unknown][] = [
        [/gemv: x must have shape \[\.\.\., 4\]/, () => blas.gemv(a, x)],
        [/gbmv: ab must have shape \[\.\.\., 2, any\]/, () => blas.gbmv(a, x, { kl: 1, ku: 0 })],
        [/sbmv: ab must have shape \[\.\.\., 2, any\]/, () => blas.sbmv(a, y, { uplo, k: 1 })],
        [/tbmv: ab has no rows/, () => blas.tbmv(a.slice(":0"), y, { uplo })],
        [/symv: a must have shape \[\.\.\., 4, 4\]/, () => blas.symv(a, y, { uplo })],
        [/spmv: ap has 4 elements/, () => blas.spmv(y, x, { uplo })],
        [
          /spr2: y must have shape \[\.\.\., 2\]/,
          () => blas.spr2(y.slice(":2"), y, { uplo, out: x }),
        ],
        [/ger: out must have shape \[\.\.\., 4, 3\]/, () => blas.ger(y, x, { out: a })],
        [/axpy: alpha/, () => blas.axpy(x, { alpha: x, out: x })],
        [/swap: y must have the shape of x/, () => blas.swap(x, y)],
        [/rotm: param/, () => blas.rotm(x, x, y)],
        [/rotm: param has batch axes \[2\]/, () => blas.rotm(x, x, t.device.empty([2, 5]))],
        [/rot: batches of x, s/, () => blas.rot(a, a, { c: 1, s: y })],
        [/rotg: batches of a, b/, () => blas.rotg(x, y)],
        [/dot: batches of x, y/, () => blas.dot(a, a.slice(":2"))],
        [/gemv: batches of a, x, out/, () => blas.gemv(a, a, { out: a.T })],
        [/nrm2: x/, () => blas.nrm2(x.slice(0))],
        [/axpyBatch: .*x has 2, out has 1/, () => blas.axpyBatch([x, x], { out: [x] })],
        [/gemvBatch: a\[1\] must be 2-D/, () => blas.gemvBatch([a, y], [y, y], { out: [x, x] })],
        [/gemvBatch: .*problem 1 .*x \[3\]/, () => blas.gemvBatch([a, a], [y, x], { out: [x, x] })],
      ];
      t.equal(
        launchesOf(t, () => attempts.forEach((attempt) => t.throws(ShapeError, ...attempt))),
        0,
        "launches",
      );
    },
  },
  {
    name: "blas errors: wrong dtypes and options name the routine and the argument",
    run(t) {
      const [a, x] = [t.device.empty([3, 3]), t.device.empty(3)];
      const [half, z, whole] = (["float16", "complex64", "int32"] as const).map(
        (dtype) => t.device.empty(3, { dtype }) as never,
      );
      const i = { re: 0, im: 1 };
      t.throws(DTypeError, /dot: y is float16/, () => blas.dot(x, half));
      t.throws(DTypeError, /out\[1\] is float16/, () => blas.axpyBatch([x, x], { out: [x, half] }));
      t.throws(DTypeError, /dotc.*dotu/, () => blas.dot(z, z));
      t.throws(DTypeError, /gerc.*geru/, () => blas.ger(z, z, { out: z }));
      t.throws(DTypeError, /iamax: x is int32/, () => blas.iamax(whole));
      t.throws(DTypeError, /asum: out is complex64/, () => blas.asum(z, { out: z }));
      t.throws(DTypeError, /rot: c/, () => blas.rot(z, z, { c: i as never, s: i }));
      t.throws(DTypeError, /rotmg: d1 is complex64/, () => blas.rotmg(z, z, z, z));
      const packed = t.device.empty(6, { dtype: "complex64" });
      t.throws(DTypeError, /hpr: alpha must be a real/, () =>
        blas.hpr(z, { uplo, alpha: i, out: packed }),
      );

      t.throws(ArgumentError, /symv: uplo/, () => blas.symv(a, x, {} as never));
      t.throws(ArgumentError, /trmv: diag/, () => blas.trmv(a, x, { uplo, diag: "U" as never }));
      t.throws(ArgumentError, /trmv: no option "alpha"/, () =>
        blas.trmv(a, x, { uplo, alpha: 2 } as never),
      );
      t.throws(ArgumentError, /gemv: beta/, () => blas.gemv(a, x, { beta: 1 }));
      t.throws(ArgumentError, /gemv: trans/, () => blas.gemv(a, x, { trans: "T" as never }));
      t.throws(ArgumentError, /syr: out/, () => blas.syr(x, { uplo } as never));
      t.throws(ArgumentError, /syr: out: .*read-only/, () =>
        blas.syr(x, { uplo, out: x.broadcastTo([3, 3]) }),
      );
      t.throws(ArgumentError, /axpyBatch: out must be a list/, () =>
        blas.axpyBatch([x], { out: x as never }),
      );
      const rows = [a.slice(0), a.slice(1)];
      rows[1].dispose();
      t.throws(DisposedError, /axpyBatch/, () => blas.axpyBatch([x, x], { out: rows }));
    },
  },
];
