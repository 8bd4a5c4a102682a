import { ArgumentError, DTypeError, IndexError, ShapeError } from "../../../index.js";
import type { Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { VIEWS } from "../../placement.js";

export const viewCases: Case[] = [
  {
    name: "views: slices follow Python",
    async run(t) {
      const x = t.device.array(range(12), { shape: [3, 4] });
      await t.holds(x.slice(-1, "::-2"), [11, 9]);
      await t.holds(x.slice("...", 1), [1, 5, 9]);
      await t.holds(x.slice({ start: 1, stop: 99 }, null, "2:3"), [[[6]], [[10]]]);
      await t.holds(t.device.array([10, 20, 30, 40], { shape: [4, 1] }).slice("1:3"), [[20], [30]]);
      await t.holds(x.slice("1:1"), []);
      t.throws(IndexError, /index 3 .* length 3/, () => x.slice(3));
      t.throws(IndexError, /too many/, () => x.slice(0, 0, 0));
      t.throws(ArgumentError, /"1:x"/, () => x.slice("1:x"));
    },
  },
  {
    name: "views: they share memory and allocate none",
    async run(t) {
      const x = t.device.array([
        [1, 2],
        [3, 4],
      ]);
      const before = [t.device.memory().live, t.device.stats().launches];
      const views = [x.T, x.slice(":", 0), x.reshape([-1]), x.broadcastTo([5, 2, 2])];
      t.equal([t.device.memory().live, t.device.stats().launches], before);
      views[1].assign(0);
      await t.holds(views[0], [
        [0, 0],
        [2, 4],
      ]);
      await t.holds(views[3].slice(4), [
        [0, 2],
        [0, 4],
      ]);
      t.throws(ArgumentError, /read-only/, () => views[3].slice(0).assign(1));
    },
  },
  {
    name: "views: reshape copies only when it must",
    async run(t) {
      const x = t.device.array(range(24), { shape: [2, 3, 4] });
      await t.holds(x.slice("...", "::2").reshape([4, 3], { copy: false }), [
        [0, 2, 4],
        [6, 8, 10],
        [12, 14, 16],
        [18, 20, 22],
      ]);
      await t.holds(x.slice(0, ":2", ":2").T.reshape(4), [0, 4, 1, 5]);
      t.throws(ShapeError, /Allow a copy/, () => x.T.reshape(24, { copy: false }));
      x.reshape(24, { copy: true }).assign(0);
      await t.holds(x.slice(1, 2, 3), 23);
      const huge = x.slice(0, 0, 0).broadcastTo([65536, 65536]);
      t.throws(ShapeError, /4294967296 elements/, () => huge.reshape([0, 0]));
      t.throws(ShapeError, /reshape/, () => x.reshape([5, -1]));
    },
  },
  {
    name: "views: copies and reads of every kind of view",
    async run(t) {
      const host = t.random.array("float32", [3, 5, 8]);
      for (const kind of VIEWS) await t.expect(t.array(host, kind), host, { label: kind });
      const copy = t.array(host).copy({ order: "F" });
      t.equal(copy.strides, [1, 3, 15]);
      await t.expect(
        copy.transpose([1, 2, 0]),
        HostArray.from("float32", [5, 8, 3], (j, k, i) => host.at(i, j, k)),
      );
    },
  },
  {
    name: "views: assign takes arrays, scalars and typed arrays",
    async run(t) {
      const x = t.device.zeros([2, 3]);
      await t.holds(x.assign(t.device.array([[[1, 2, 3]]], { dtype: "int32" })), [
        [1, 2, 3],
        [1, 2, 3],
      ]);
      x.T.assign(Float64Array.of(1, 2, 3, 4, 5, 6));
      await t.holds(x, [
        [1, 3, 5],
        [2, 4, 6],
      ]);
      const integers = t.device.zeros(2, { dtype: "int32" });
      t.throws(DTypeError, /astype/, () => integers.assign(x.slice(":", 0)));
      t.throws(DTypeError, /astype/, () => integers.assign(Float32Array.of(1, 2)));
      t.throws(DTypeError, /astype/, () => integers.assign(0.5));
      t.throws(ShapeError, /broadcast/, () => x.assign(x.T));
      t.throws(ShapeError, /5 numbers/, () => x.assign(new Float32Array(5)));
    },
  },
  {
    name: "views: a read sees the array as it was at the call",
    async run(t) {
      const x = t.device.array([1, 2, 3, 4]);
      const reads = [x.toArray(), x.slice("::-1").toArray()];
      x.assign(9);
      reads.push(x.toArray());
      x.dispose();
      t.device.array([0, 0, 0, 0]);
      t.equal(await Promise.all(reads), [
        [1, 2, 3, 4],
        [4, 3, 2, 1],
        [9, 9, 9, 9],
      ]);
    },
  },
  {
    name: "views: a transposing copy of 1 by 1,048,561 writes every cell",
    tier: "full",
    async run(t) {
      const data = Float32Array.from(range(1_048_561));
      using x = t.device.array(data, { shape: [1, data.length] });
      using copy = x.T.copy();
      t.assert(
        (await copy.data()).every((value, i) => value === i),
        "a cell differs",
      );
    },
  },
];
