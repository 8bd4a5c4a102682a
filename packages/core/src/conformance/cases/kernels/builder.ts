import { exp, kernel, type DType, type Scalar, type KernelDefinition } from "../../../index.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { coordinatesOf, HostArray, range, sizeOf } from "../../host-array.js";
import { VIEWS } from "../../placement.js";

const scaledSum = kernel({
  name: "scaledSum",
  params: {
    a: { dtype: "float32", rank: 2 },
    b: { dtype: "float32", rank: 2 },
    bias: { dtype: "float32", rank: 0 },
    out: { dtype: "float32", rank: 2, access: "readwrite" },
    alpha: "float32",
  },
  body(k, { a, b, bias, out, alpha }) {
    const at = [k.y.globalThread, k.x.globalThread] as const;
    k.when(at[0].lt(out.shape[0]).and(at[1].lt(out.shape[1])), () =>
      out.set(at, a.get(at).mul(alpha).add(b.get(at)).add(bias.get([]))),
    );
  },
});

const places = kernel({
  name: "places",
  params: { out: { dtype: "int32", rank: 2, access: "readwrite" } },
  body(k, { out }) {
    [k, k.x, k.y, k.z]
      .flatMap((p) => [p.thread, p.groupSize, p.group, p.groups, p.globalThread, p.globalThreads])
      .forEach((value, column) => out.set([k.globalThread, column], value));
  },
});

const TILE = 8;

const tiledProduct = (checked: boolean): KernelDefinition =>
  kernel({
    name: "tiledProduct",
    params: {
      a: { dtype: "float32", rank: 2 },
      b: { dtype: "float32", rank: 2 },
      c: { dtype: "float32", rank: 2, access: "readwrite" },
    },
    groupSize: [TILE, TILE],
    checked,
    body(k, { a, b, c }) {
      const [row, column, y, x] = [k.y.globalThread, k.x.globalThread, k.y.thread, k.x.thread];
      const [tileA, tileB] = range(2).map(() => k.shared("float32", [TILE, TILE]));
      const sum = k.variable(0, "float32");
      k.loop({ stop: a.shape[1], step: TILE }, (first) => {
        const sides = [
          [tileA, a, row, first.add(x)],
          [tileB, b, first.add(y), column],
        ] as const;
        for (const [tile, matrix, i, j] of sides) {
          k.when(
            i.lt(matrix.shape[0]).and(j.lt(matrix.shape[1])),
            () => tile.set([y, x], matrix.get([i, j])),
            () => tile.set([y, x], 0),
          );
        }
        k.barrier();
        k.loop(TILE, (p) => sum.set(k.mulAdd(tileA.get([y, p]), tileB.get([p, x]), sum.get())));
        k.barrier();
      });
      k.when(row.lt(c.shape[0]).and(column.lt(c.shape[1])), () => c.set([row, column], sum.get()));
    },
  });

/** Two values for each dtype, which between them use its high and low bits. */
const SAMPLES: Readonly<Record<DType, readonly [Scalar, Scalar]>> = {
  bool: [false, true],
  int8: [-128, 77],
  int16: [-32768, 777],
  int32: [-(2 ** 31), 2 ** 24 + 1],
  int64: [-(2n ** 63n), 2n ** 53n + 1n],
  uint8: [255, 7],
  uint16: [65535, 7],
  uint32: [2 ** 32 - 1, 7],
  uint64: [2n ** 64n - 1n, 7n],
  float16: [-65504, 0.5],
  float32: [-Infinity, 1 + 2 ** -23],
  float64: [1e300, 1 + 2 ** -52],
  complex64: [
    { re: 1, im: -2 },
    { re: 0.5, im: 3 },
  ],
  complex128: [
    { re: 1e300, im: -2 },
    { re: 0.1, im: 3 },
  ],
};

function stepsToOne(start: number): number {
  let steps = 0;
  for (let n = start; n !== 1; n = n % 2 ? 3 * n + 1 : n / 2) steps++;
  return steps;
}

export const builderCases: Case[] = [
  ...underProfiles(["default"], {
    name: "kernels: arguments are any views, and only the output's cells change",
    async run(t) {
      const compiled = t.device.compile(scaledSum);
      const shape = [5, 37];
      const a = HostArray.from("float32", shape, (i, j) => 100 * i + j);
      const row = HostArray.from("float32", [37], (j) => -j * j);
      const bias = t.array<"float32">(new HostArray("float32", [], [0.5]), "offset");
      for (const [i, kind] of VIEWS.entries()) {
        const out = t.output("float32", shape, VIEWS[(i + 1) % VIEWS.length]);
        const b = t.array<"float32">(row, kind).broadcastTo(shape);
        const args = { a: t.array<"float32">(a, kind), b, bias, out, alpha: i - 2 };
        compiled.launch(args, compiled.schedule([37, 5]));
        const expected = HostArray.zip("float32", [a, row], (x, y) => x * (i - 2) + y + 0.5);
        await t.expect(out, expected, { label: kind });
      }
    },
  }),
  ...underProfiles(["stress"], {
    name: "kernels: each thread of a 3-D grid knows its place",
    async run(t) {
      const [groups, groupSize] = [
        [3, 5, 2],
        [4, 3, 2],
      ];
      const [groupCount, threads] = [sizeOf(groups), sizeOf(groupSize)];
      const out = t.output("int32", [groupCount * threads, 24]);
      t.device.compile(places).launch({ out }, { groups, groupSize });
      const place = (thread: number, size: number, group: number, count: number): number[] => [
        ...[thread, size, group, count],
        ...[group * size + thread, count * size],
      ];
      const expected = range(groupCount * threads).flatMap((i) => {
        const [group, thread] = coordinatesOf(i, [groupCount, threads]);
        const threadAt = coordinatesOf(thread, groupSize.toReversed()).reverse();
        const groupAt = coordinatesOf(group, groups.toReversed()).reverse();
        return [
          place(thread, threads, group, groupCount),
          ...range(3).map((axis) =>
            place(threadAt[axis], groupSize[axis], groupAt[axis], groups[axis]),
          ),
        ].flat();
      });
      await t.expect(out, new HostArray("int32", out.shape, expected));
    },
  }),
  ...[true, false].flatMap((checked) =>
    underProfiles(checked ? ["default"] : [], {
      name: `kernels: a tiled product, ${checked ? "checked" : "unchecked"}`,
      async run(t) {
        const compiled = t.device.compile(tiledProduct(checked));
        const [m, n, depth] = [19, 27, 21];
        const a = HostArray.from("float32", [m, depth], (i, p) => ((3 * i + p) % 7) - 3);
        const b = HostArray.from("float32", [depth, n], (p, j) => ((p * j) % 5) - 2);
        const c = t.output("float32", [m, n], "offset");
        compiled.launch(
          { a: t.array(a, "transposed"), b: t.array(b), c },
          compiled.schedule([n, m]),
        );
        const dot = (i: number, j: number): number =>
          range(depth).reduce((sum, p) => sum + a.at(i, p) * b.at(p, j), 0);
        await t.expect(c, HostArray.from("float32", [m, n], dot));
      },
    }),
  ),
  ...forDTypes(Object.keys(SAMPLES) as DType[], ["uint8"], (dtype) => ({
    name: "kernels: arrays, scalars and shared arrays hold every bit",
    async run(t) {
      const shifted = kernel({
        name: "shifted",
        params: { x: { dtype }, out: { dtype, access: "readwrite" }, first: dtype },
        groupSize: 7,
        body(k, { x, out, first }) {
          const line = k.shared(dtype, 8);
          line.set(k.thread.add(1), x.get(k.thread));
          k.when(k.thread.eq(0), () => line.set(0, first));
          k.barrier();
          out.set(k.thread, line.get(k.thread));
        },
      });
      const values = range(8).map((i) => SAMPLES[dtype][i % 3 === 0 ? 1 : 0]);
      const x = t.array(HostArray.vector(dtype, values.slice(1)), "reversed");
      const out = t.output(dtype, [7], "offset");
      t.device.compile(shifted).launch({ x, out, first: values[0] }, { groups: 1 });
      await t.expect(out, HostArray.vector(dtype, values.slice(0, 7)));
    },
  })),
  {
    name: "kernels: loops end, functions fuse, and integers wrap or divide by zero as in arrays",
    async run(t) {
      const mixed = kernel({
        name: "mixed",
        params: { out: { dtype: "int32", rank: 2, access: "readwrite" } },
        body(k, { out }) {
          const i = k.thread;
          const [n, steps, root] = [k.variable(i.add(1)), k.variable(0, "int32"), k.variable(i)];
          k.repeat((exit) => {
            k.when(n.get().eq(1), exit);
            n.set(n.get().and(1).select(n.get().mul(3).add(1), n.get().quot(2)));
            steps.set(steps.get().add(1));
          });
          k.loop(100, (j, exit) => {
            k.when(j.mul(j).gt(i), exit);
            root.set(j);
          });
          const isNegative = i.mul(2 ** 30).lt(0);
          const grown = exp(i.rem(8)).astype("int32");
          [steps.get(), root.get(), isNegative, out.size.quot(i), grown].forEach((value, column) =>
            out.set([i, column], value),
          );
        },
      });
      const out = t.output("int32", [30, 5]);
      t.device.compile(mixed).launch({ out }, { groups: 1, groupSize: 30 });
      const row = (i: number): number[] =>
        [stepsToOne(i + 1), Math.sqrt(i), i % 4 > 1 ? 1 : 0, i && 150 / i, Math.exp(i % 8)].map(
          Math.floor,
        );
      await t.holds(out, range(30).map(row));
    },
  },
  {
    name: "kernels: a counter does not come round past the end of its dtype",
    tier: "full",
    async run(t) {
      const passes = kernel({
        name: "passes",
        params: { out: { dtype: "int32", access: "readwrite" } },
        groupSize: 4,
        body(k, { out }) {
          const count = k.variable(0, "int32");
          const range = { start: k.thread.add(2 ** 31 - 8), stop: 2 ** 31 - 1, step: 4 };
          k.loop(range, (_, exit) => {
            count.set(count.get().add(1));
            k.when(count.get().eq(9), exit);
          });
          out.set(k.thread, count.get());
        },
      });
      const out = t.output("int32", [4]);
      t.device.compile(passes).launch({ out }, { groups: 1 });
      await t.holds(out, [2, 2, 2, 1]);
    },
  },
  {
    name: "kernels: a barrier shows a group's stores to arguments, whatever they are called",
    async run(t) {
      const rotated = kernel({
        name: "*/ for (",
        params: { "const float": { dtype: "int32", rank: 2, access: "readwrite" }, args: "int32" },
        groupSize: 128,
        body(k, { "const float": x, args: turns }) {
          k.loop(turns, () => {
            const next = x.get([k.group, k.thread.add(33).rem(128)]);
            k.barrier();
            x.set([k.group, k.thread], next);
            k.barrier();
          });
        },
      });
      const turned = (by: number): HostArray =>
        HostArray.from("int32", [9, 128], (i, j) => 128 * i + ((j + by) % 128));
      const x = t.array<"int32">(turned(0));
      t.device.compile(rotated).launch({ "const float": x, args: 5 }, { groups: 9 });
      await t.expect(x, turned(5 * 33));
    },
  },
];
