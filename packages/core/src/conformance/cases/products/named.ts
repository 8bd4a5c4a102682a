// The products that have names of their own.
import {
  ArgumentError,
  cross,
  kron,
  ShapeError,
  tensordot,
  trace,
  vecdot,
  type GpuArray,
} from "../../../index.js";
import { exactly, sumsOf } from "../../bounds.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { conjugated, minus, times, type Element } from "../../numbers.js";
import { contracted } from "./oracle.js";

export const namedCases: Case[] = [
  {
    name: "products: known answers",
    async run(t) {
      const [u, v] = [t.device.array([1, 2, 3]), t.device.array([4, 5, 7])];
      await t.holds(cross(u, v), [-1, 5, -3]);
      await t.holds(vecdot(u, v), 35);
      await t.holds(tensordot(u, v, { axes: 1 }), 35);
      await t.holds(kron(u, v), [4, 5, 7, 8, 10, 14, 12, 15, 21]);
    },
  },
  ...forDTypes(["int16", "float16", "float32", "complex64"], [], (dtype) => ({
    name: "products: vecdot, cross and kron broadcast, along any axis",
    async run(t) {
      const [a, b] = [t.random.array(dtype, [3, 4, 1]), t.random.array(dtype, [3, 5])];
      const [x, y] = [t.array(a, "transposed"), t.array(b, "reversed")];
      const dots = contracted(dtype, "ijk,ik->jk", [a.map(conjugated), b]);
      await t.expect(vecdot(x, y, { axis: 0 }), dots.exact, dots);

      const term = (i: number, j: number, row: number, column: number): Element =>
        times(exactly(a.at(i % 3, row, 0), dtype), exactly(b.at(j % 3, column), dtype));
      const normals = sumsOf(dtype, [4, 3, 5], (row, i, column) => [
        term(i + 1, i + 2, row, column),
        minus(exactly(0, dtype), term(i + 2, i + 1, row, column)),
      ]);
      const out = t.output(dtype, [4, 3, 5], "stepped");
      await t.expect(cross(x, y, { axisa: 0, axisb: 0, axisc: 1, out }), normals.exact, normals);

      const blocks = sumsOf(dtype, [3, 12, 5], (i, j, k) => [term(i, j, Math.floor(j / 3), k)]);
      await t.expect(kron(x, y), blocks.exact, blocks);
    },
  })),
  {
    name: "products: tensordot takes a count or pairs of axes",
    tier: "full",
    async run(t) {
      const [a, b] = [t.random.array("float32", [2, 3, 4]), t.random.array("float32", [3, 4, 2])];
      const [x, y] = [t.array(a), t.array(b)];
      const products: Record<string, GpuArray> = {
        "ijk,jkl->il": tensordot(x, y),
        "ijk,lmn->ijklmn": tensordot(x, y, { axes: 0 }),
        "ijk,lkm->ijlm": tensordot(x, y, { axes: [-1, 1] }),
        // prettier-ignore
        "ijk,jli->kl": tensordot(x, y, { axes: [[1, 0], [0, 2]] }),
      };
      for (const [label, product] of Object.entries(products)) {
        const { exact, ...tolerance } = contracted("float32", label, [a, b]);
        await t.expect(product, exact, { ...tolerance, label });
      }
    },
  },
  {
    name: "products: trace sums as sum does, and empty or 0-d operands work",
    tier: "full",
    async run(t) {
      const x = t.device.array(
        range(12).map((i) => 100 + i),
        { shape: [2, 2, 3], dtype: "int8" },
      );
      await t.expect(trace(x), HostArray.vector("int64", [209n, 211n, 213n]));
      await t.holds(trace(x, { axis1: -2, axis2: -1, offset: 1, dtype: "float32" }), [206, 218]);
      const [none, two] = [t.device.empty([0, 3]), t.device.array(2)];
      await t.holds(trace(none), 0);
      await t.holds(vecdot(none, none, { axis: 0 }), [0, 0, 0]);
      await t.holds(kron(two, two), 4);
      t.equal([kron(none, none).shape, cross(none, none).shape].join(" "), "0,9 0,3");
    },
  },
  {
    name: "products: bad arguments are named",
    run(t) {
      const x = t.device.empty([2, 3]);
      t.throws(ShapeError, /tensordot: .*same lengths/, () => tensordot(x, x, { axes: 1 }));
      t.throws(ShapeError, /tensordot: .*each have 3 axes/, () => tensordot(x, x, { axes: 3 }));
      t.throws(ArgumentError, /a count, or a pair/, () => tensordot(x, x, { axes: [0] as never }));
      t.throws(ShapeError, /vecdot: .*equally long/, () => vecdot(x, x.slice(":", ":1")));
      t.throws(ShapeError, /cross: .*3 components.*has 2/, () => cross(x, x, { axis: 0 }));
      t.throws(ShapeError, /trace: there is no axis 1/, () => trace(x.slice(0)));
    },
  },
];
