// Views that turn, take apart or repeat an array, and the grids and matrices made from vectors.
import {
  ArgumentError,
  broadcastArrays,
  diag,
  matrixTranspose,
  mayShareMemory,
  meshgrid,
  ravel,
  rot90,
  ShapeError,
  slidingWindowView,
  swapaxes,
  unstack,
  type GpuArray,
} from "../../../index.js";
import type { Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";

type Source = (...at: number[]) => number[];

/** A view of an array of shape `[2, 3, 4]`, its shape, and where each of its elements comes from. */
const VIEWS: readonly (readonly [(x: GpuArray) => GpuArray, number[], Source])[] = [
  [(x) => swapaxes(x, 0, -1), [4, 3, 2], (i, j, k) => [k, j, i]],
  [(x) => matrixTranspose(x), [2, 4, 3], (i, j, k) => [i, k, j]],
  [(x) => rot90(x), [3, 2, 4], (i, j, k) => [j, 2 - i, k]],
  [(x) => rot90(x, { k: 6 }), [2, 3, 4], (i, j, k) => [1 - i, 2 - j, k]],
  [(x) => rot90(x, { k: -1, axes: [2, 1] }), [2, 4, 3], (i, j, k) => [i, k, 3 - j]],
  [(x) => rot90(x, { k: -4 }), [2, 3, 4], (...at) => at],
  [(x) => unstack(x, { axis: 1 })[2], [2, 4], (i, k) => [i, 2, k]],
  [(x) => diag(x.slice(1), { k: 2 }), [2], (i) => [1, i, i + 2]],
  [(x) => broadcastArrays(x.slice(1, 2), x.slice(0))[0], [3, 4], (_, k) => [1, 2, k]],
  [(x) => slidingWindowView(x.slice(1), [2, 3]), [2, 2, 2, 3], (i, j, a, b) => [1, i + a, j + b]],
  [(x) => slidingWindowView(x, 3, { axis: 1 }), [2, 1, 4, 3], (i, j, k, a) => [i, j + a, k]],
  [
    (x) => slidingWindowView(x.slice(0, 0), [2, 2], { axis: [0, 0] }),
    [2, 2, 2],
    (k, a, b) => [0, 0, k + a + b],
  ],
];

export const rearrangingCases: Case[] = [
  {
    name: "shapes: turned, unstacked and windowed views show the right elements",
    tier: "full",
    async run(t) {
      const host = t.random.array("float32", [2, 3, 4]);
      for (const x of [t.array(host), t.array(host, "reversed")]) {
        for (const [i, [make, shape, source]] of VIEWS.entries()) {
          const expected = HostArray.from("float32", shape, (...at) => host.at(...source(...at)));
          t.assert(mayShareMemory(make(x), x), `view ${i} is a copy`);
          await t.expect(make(x), expected, { label: `view ${i}` });
        }
      }
    },
  },
  {
    name: "shapes: ravel copies only where it must, and diag builds a matrix",
    async run(t) {
      const x = t.device.array(range(4), { shape: [2, 2] });
      const vectors = [ravel(x), ravel(x.T, { order: "F" }), ravel(x, { order: "F" })];
      t.equal(
        vectors.map((vector) => mayShareMemory(vector, x)),
        [true, true, false],
      );
      await t.holds(vectors[1], [0, 1, 2, 3]);
      await t.holds(vectors[2], [0, 2, 1, 3]);
      await t.holds(ravel(diag(x.slice(1), { k: -1 })), [0, 0, 0, 2, 0, 0, 0, 3, 0]);
    },
  },
  {
    name: "shapes: meshgrid keeps each vector's dtype",
    tier: "full",
    async run(t) {
      const [x, y] = [t.device.array([3, 2, 1]).slice("::-1"), t.device.array(Int8Array.of(7, 8))];
      using grid = meshgrid(x, y);
      await t.expect(grid[0], new HostArray("float32", [2, 3], [1, 2, 3, 1, 2, 3]));
      await t.expect(grid[1].assign(grid[1]), new HostArray("int8", [2, 3], [7, 7, 7, 8, 8, 8]));
      const [rows] = meshgrid(x, y, { indexing: "ij", copy: false });
      t.assert(mayShareMemory(rows, x), "copy: false copied");
      await t.expect(rows, new HostArray("float32", [3, 2], [1, 1, 2, 2, 3, 3]));
      const sparse = meshgrid(x, y, x.slice(":0"), { sparse: true });
      t.equal(
        sparse.map(({ shape }) => shape.join()),
        ["1,3,1", "2,1,1", "1,1,0"],
      );
    },
  },
  {
    name: "shapes: views that repeat elements are read-only, and bad ones are named",
    run(t) {
      const x = t.device.empty([2, 3]);
      const row = x.slice(0);
      const repeating = [
        slidingWindowView(row, 2),
        broadcastArrays(row, x)[0],
        meshgrid(row, row, { copy: false })[0],
      ];
      for (const view of repeating) t.throws(ArgumentError, /read-only/, () => view.assign(0));
      t.throws(ShapeError, /swapaxes: there is no axis 2/, () => swapaxes(x, 0, 2));
      t.throws(ShapeError, /matrixTranspose: .*\[3\]/, () => matrixTranspose(row));
      t.throws(ShapeError, /rot90: .*twice/, () => rot90(x, { axes: [1, -1] }));
      t.throws(ShapeError, /unstack: .*0-D/, () => unstack(row.slice(0)));
      t.throws(ShapeError, /unstack: .*limit/, () => unstack(row.broadcastTo([2 ** 30, 3])));
      t.throws(ShapeError, /diag: .*\[1, 2, 3\]/, () => diag(x.slice(null)));
      t.throws(ShapeError, /broadcastArrays: .*\[3, 2\]/, () => broadcastArrays(x, x.T));
      t.throws(ShapeError, /meshgrid: expected vectors/, () => meshgrid(x));
      t.throws(ShapeError, /window \[4\] does not fit/, () => slidingWindowView(row, 4));
      t.throws(ShapeError, /a length for each of the axes/, () => slidingWindowView(x, 2));
    },
  },
];
