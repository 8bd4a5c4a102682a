// NumPy's answers to particular calls, and the errors for bad ones.
import {
  ArgumentError,
  concatenate,
  diagonal,
  DTypeError,
  expandDims,
  flip,
  mayShareMemory,
  moveaxis,
  outer,
  pad,
  repeat,
  roll,
  ShapeError,
  split,
  squeeze,
  stack,
  tile,
  tril,
  triu,
} from "../../../index.js";
import { underProfiles, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";

const PADDED = {
  constant: [0, 0, 0, 0, 0, 1, 2, 3, 0, 0, 0, 0],
  edge: [1, 1, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3],
  reflect: [2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3],
  symmetric: [2, 3, 3, 2, 1, 1, 2, 3, 3, 2, 1, 1],
  wrap: [2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1],
};

export const exampleCases: Case[] = [
  {
    name: "shapes: views share memory, and neither allocate nor launch",
    async run(t) {
      const x = t.device.array(range(6), { shape: [2, 3] });
      const before = [t.device.memory().live, t.device.stats().launches];
      const expanded = expandDims(x, { axis: [0, -1] });
      const views = [expanded, squeeze(expanded), moveaxis(expanded, [0, 1], [2, 0]), flip(x)];
      t.equal(
        [...views, ...split(x, [1, -1, 9], { axis: 1 })].map(({ shape }) => shape.join()),
        ["1,2,3,1", "2,3", "2,3,1,1", "2,3", "2,1", "2,1", "2,1", "2,0"],
      );
      t.equal([t.device.memory().live, t.device.stats().launches], before);
      t.assert(
        views.every((view) => mayShareMemory(view, x)),
        "a view does not share memory",
      );
      const [first, second] = split(x, 2);
      t.equal(
        [mayShareMemory(first, second), mayShareMemory(x, t.device.empty(6))],
        [false, false],
      );
      diagonal(x, { offset: 1 }).assign(9);
      await t.holds(x.reshape(6), [0, 9, 2, 3, 4, 9]);
    },
  },
  {
    name: "shapes: concatenate takes more arrays than a kernel can, of mixed dtypes",
    async run(t) {
      const pieces = range(200).map((i) =>
        t.device.array(
          range(4).map((j) => 4 * i + j),
          { dtype: i % 2 ? "float32" : "int32" },
        ),
      );
      await t.expect(concatenate(pieces), HostArray.vector("float32", range(800)));
      await t.expect(stack(pieces), new HostArray("float32", [200, 4], range(800)));
    },
  },
  {
    name: "shapes: concatenate may write over its own inputs",
    async run(t) {
      const x = t.device.array(range(12));
      const [a, b, c] = split(x, 3);
      await t.holds(concatenate([c, a, b], { out: x }), [8, 9, 10, 11, ...range(8)]);
    },
  },
  {
    name: "shapes: pad may be wider than the array",
    async run(t) {
      const x = t.device.array([1, 2, 3]);
      for (const mode of ["constant", "edge", "reflect", "symmetric", "wrap"] as const)
        await t.holds(pad(x, [5, 4], { mode }), PADDED[mode], mode);
    },
  },
  ...underProfiles(["wide"], {
    name: "shapes: roll, tile and repeat",
    async run(t) {
      const x = t.device.array([1, 2, 3]);
      await t.holds(roll(x, -7), [2, 3, 1]);
      await t.holds(tile(x, 2), [1, 2, 3, 1, 2, 3]);
      await t.holds(repeat(x, 2), [1, 1, 2, 2, 3, 3]);
      await t.holds(repeat(x, [2, 0, 3]), [1, 1, 3, 3, 3]);
    },
  }),
  {
    name: "shapes: new shifts, widths, diagonals and counts compile nothing",
    tier: "full",
    run(t) {
      const x = t.device.ones([8, 8]);
      const call = (n: number): unknown => [
        roll(x, n, { axis: 1 }),
        pad(x, 4 * n, { constantValues: n + 0.5 }),
        triu(x, { k: n }),
        tril(x, { k: -n }),
        repeat(
          x,
          range(8).map((i) => 4 * (i + n)),
          { axis: 0 },
        ),
      ];
      call(1);
      const { compiles } = t.device.stats();
      [2, 3, 4].forEach(call);
      t.equal(t.device.stats().compiles, compiles, "compiles");
    },
  },
  {
    name: "shapes: bad arguments are named, and leave nothing behind",
    run(t) {
      const [x, bytes] = [t.device.empty([2, 3]), t.device.empty(2, { dtype: "uint8" })];
      const before = [t.device.memory().live, t.device.stats().launches];
      t.throws(ArgumentError, /concatenate: .*one array or more/, () => concatenate([]));
      t.throws(ShapeError, /\[2, 3\] and \[3, 2\].*axis 0/, () => concatenate([x, x.T]));
      t.throws(ShapeError, /\[2, 3\] and \[3\]/, () => concatenate([x, x.slice(0)], { axis: 1 }));
      t.throws(ShapeError, /no axis 0 in a 0-D/, () => concatenate([x.slice(0, 0)]));
      t.throws(DTypeError, /astype/, () => concatenate([x.slice(":", 0)], { out: bytes }));
      t.throws(ShapeError, /stack: .*must be equal/, () => stack([x, x.slice(":1")]));
      t.throws(ShapeError, /split: .*length 3 has no 2/, () => split(x, 2, { axis: 1 }));
      t.throws(ShapeError, /squeeze: .*\[2, 3\]/, () => squeeze(x, { axis: 0 }));
      t.throws(ShapeError, /expandDims: .*no axis 3/, () => expandDims(x, { axis: 3 }));
      t.throws(ArgumentError, /moveaxis: .*as many/, () => moveaxis(x, [0, 1], 0));
      t.throws(ArgumentError, /flip: expected options/, () => flip(x, 0 as never));
      t.throws(ArgumentError, /roll: shifts/, () => roll(x, [1, 2, 3], { axis: [0, 1] }));
      t.throws(ShapeError, /tile: .*negative/, () => tile(x, -1));
      t.throws(ShapeError, /repeat: .*2 counts for 6/, () => repeat(x, [1, 2]));
      t.throws(ArgumentError, /pad: each width.*-1/, () => pad(x, -1));
      t.throws(ArgumentError, /pad: expected a width/, () => pad(x, [1, 2, 3]));
      t.throws(ArgumentError, /no use for/, () => pad(x, 1, { mode: "edge", constantValues: 1 }));
      t.throws(DTypeError, /pad: 256/, () => pad(bytes, 1, { constantValues: 256 }));
      t.throws(ShapeError, /empty axis/, () => pad(x.slice(":0"), 1, { mode: "wrap" }));
      t.throws(ShapeError, /diagonal: .*twice/, () => diagonal(x, { axis1: 1 }));
      t.throws(ShapeError, /triu: expected a matrix/, () => triu(bytes));
      t.throws(ShapeError, /outer: out has shape/, () => outer(bytes, bytes, { out: x }));
      t.equal([t.device.memory().live, t.device.stats().launches], before);
    },
  },
];
