// Empty arrays, batches, and calls inside other programs.
import { all, jit, swapaxes, type GpuArray } from "@gpuarray/core";
import type { ConformanceCase } from "@gpuarray/core/conformance";
import * as linalg from "../index.js";
import { expectError, expectValues, on, single } from "./expectations.js";

export const settingCases: ConformanceCase[] = [
  single("empty matrices and batches give empty results", "full", async (e) => {
    const empty = (...shape: number[]): GpuArray => e.own(e.device.zeros(shape));
    const expectShapes = (results: object, ...shapes: number[][]): void => {
      const got = JSON.stringify(Object.values(results).map((x: GpuArray) => e.own(x).shape));
      e.assert(
        got === JSON.stringify(shapes),
        `expected shapes ${JSON.stringify(shapes)}, got ${got}`,
      );
    };
    for (const shape of [
      [0, 0],
      [0, 3, 3],
      [0, 70, 70],
    ]) {
      const [a, vector] = [empty(...shape), shape.slice(0, -1)];
      expectShapes(
        [linalg.inv(a), linalg.cholesky(a), linalg.expm(a), linalg.pinv(a)],
        shape,
        shape,
        shape,
        shape,
      );
      expectShapes(linalg.eigh(a), vector, shape);
      expectShapes(linalg.svd(a), shape, vector, shape);
    }
    for (const m of [3, 70]) {
      expectShapes(linalg.qr(empty(m, 0)), [m, 0], [0, 0]);
      expectShapes(linalg.qr(empty(0, m)), [0, 0], [0, m]);
      expectShapes(linalg.svd(empty(m, 0), { fullMatrices: false }), [m, 0], [0], [0, 0]);
      const { u } = linalg.svd(empty(1, m, 0));
      e.expectOrthonormal("u with no singular values", (await e.download(u))[0]);
    }
    await expectValues(e, "det", linalg.det(empty(0, 0)), 1);
    await expectValues(e, "lstsq", linalg.lstsq(empty(0, 2), empty(0)).x, [0, 0]);
  }),

  single("several batch axes, in any order, give what one gives", "full", async (e) => {
    for (const n of [3, 66]) {
      const flat = e.upload(
        e
          .hermitian(n, true)
          .slice(0, 4)
          .map(({ matrix }) => matrix),
      );
      const crossed = (x: GpuArray): GpuArray => swapaxes(x.reshape([2, 2, n, n]), 0, 1);
      const calls: Record<string, (a: GpuArray) => GpuArray> = {
        solve: (a) => linalg.solve(a, a.add(1)),
        cholesky: (a) => linalg.cholesky(a),
        qr: (a) => linalg.qr(a).q,
        eigh: (a) => linalg.eigh(a).eigenvectors,
        pinv: (a) => linalg.pinv(a),
      };
      for (const [name, call] of Object.entries(calls)) {
        using areEqual = e.device.scope(() => all(call(crossed(flat)).eq(crossed(call(flat)))));
        e.assert(await areEqual.item(), `${name} of side ${n} depends on the batch axes`);
      }
    }
  }),

  single("it works inside jit and record, and leaves no temporaries", "full", async (e) => {
    const [a, b] = [
      on(e, [
        [4, 0],
        [0, 16],
      ]),
      on(e, [4, 8]),
    ];
    const whiten = jit((matrix: GpuArray, x: GpuArray) =>
      linalg
        .solveTriangular(linalg.cholesky(matrix), x, { upper: false })
        .add(linalg.eigh(matrix).eigenvalues),
    );
    await expectValues(e, "jit", whiten(a, b), [6, 18]);
    using recording = e.device.record(() => linalg.lstsq(a, b).x);
    a.mul(4, { out: a });
    recording.replay();
    const { live } = e.device.memory();
    linalg.svd(a).dispose();
    linalg.matrixPower(a, -5).dispose();
    e.assert(e.device.memory().live === live, "memory was left behind");
    await expectValues(e, "replay", recording.result.copy(), [0.25, 0.125]);
    a.assign(0);
    await expectError(e, linalg.LinAlgError, /^cholesky: /, () => whiten(a, b));
  }),
];
