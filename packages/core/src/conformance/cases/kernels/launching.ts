import {
  ArgumentError,
  DisposedError,
  DTypeError,
  IndexError,
  kernel,
  ShapeError,
  UnsupportedError,
  type LaunchOptions,
  type KernelDefinition,
} from "../../../index.js";
import { underProfiles, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";

const reverse = kernel({
  name: "reverse",
  params: { x: { dtype: "int32" }, out: { dtype: "int32", access: "readwrite" }, plus: "int32" },
  body(k, { x, out, plus }) {
    const i = k.globalThread;
    k.when(i.lt(x.size), () => out.set(i, x.get(x.size.sub(1).sub(i)).add(plus)));
  },
});

const swap = kernel({
  name: "swap",
  params: {
    a: { dtype: "int32", access: "readwrite" },
    b: { dtype: "int32", access: "readwrite" },
  },
  groupSize: 4,
  body(k, { a, b }) {
    const first = a.get(k.thread);
    a.set(k.thread, b.get(k.thread));
    b.set(k.thread, first);
  },
});

const INT32 = { dtype: "int32" } as const;

export const launchCases: Case[] = [
  ...underProfiles(["default"], {
    name: "kernels: schedule covers any size, and new sizes and scalars compile nothing",
    async run(t) {
      const compiled = t.device.compile(reverse);
      const compiles: number[] = [];
      for (const n of [2, 63, 64, 65, 257, 5000]) {
        const x = t.array<"int32">(HostArray.vector("int32", range(n)));
        const out = t.output("int32", [n]);
        compiled.launch({ x, out, plus: -n }, compiled.schedule(n));
        compiles.push(t.device.stats().compiles);
        await t.expect(
          out,
          HostArray.from("int32", [n], (i) => -1 - i),
        );
      }
      t.equal(new Set(compiles).size, 1, "the distinct counts of compiles");
    },
  }),
  {
    name: "kernels: schedule reaches past the device's grid",
    tier: "full",
    needs: { bufferBytes: 2 ** 27 },
    async run(t) {
      const [compiled, n] = [t.device.compile(reverse), 2 ** 25 - 1];
      using x = t.device.arange(n, INT32);
      using out = t.device.zeros(n, INT32);
      compiled.launch({ x, out, plus: 1 }, compiled.schedule(n));
      await t.holds(
        t.device.scope(() => out.add(x).ne(n).sum()),
        0,
        "the wrong elements",
      );
    },
  },
  {
    name: "kernels: a size of 0 launches nothing",
    async run(t) {
      const compiled = t.device.compile(reverse);
      const args = { x: t.device.ones(1, INT32), out: t.device.zeros(1, INT32), plus: 0 };
      const { launches } = t.device.stats();
      compiled.launch(args, compiled.schedule(0));
      compiled.launch(args, { groups: [3, 0, 2] });
      t.equal(t.device.stats().launches, launches, "launches");
      await t.holds(args.out, [0]);
    },
  },
  {
    name: "kernels: schedule picks smaller groups for a kernel that needs much shared memory",
    async run(t) {
      const { maxSharedBytes } = t.device.info.limits;
      const hungry = (groupSize?: number): KernelDefinition =>
        kernel({
          name: "hungry",
          params: { out: { dtype: "int32", access: "readwrite" } },
          groupSize,
          body(k, { out }) {
            const rows = k.shared("int32", [k.groupSize, Math.floor(maxSharedBytes / 4 / 24)]);
            rows.set([k.thread, k.group], k.globalThread);
            k.barrier();
            out.set(k.globalThread, rows.get([k.thread.xor(1), k.group]));
          },
        });
      const compiled = t.device.compile(hungry());
      t.equal(compiled.schedule(48), { groups: [3, 1, 1], groupSize: [16, 1, 1] }, "the schedule");
      const out = t.output("int32", [48]);
      compiled.launch({ out }, compiled.schedule(48));
      await t.expect(
        out,
        HostArray.from("int32", [48], (i) => i ^ 1),
      );
      t.throws(UnsupportedError, /^hungry: .*maxSharedBytes/, () => t.device.compile(hungry(32)));
    },
  },
  {
    name: "kernels: a compiled kernel shows its source and limits",
    run(t) {
      const compiled = t.device.compile(reverse);
      const { source, limits, groupSize } = compiled;
      t.assert(t.device.compile(reverse) === compiled, "compiling again gave another kernel");
      t.assert(/reverse/.test(source) && /plus/.test(source), `the source lacks names: ${source}`);
      t.assert(
        groupSize[0] <= limits.maxGroupSize &&
          limits.maxGroupSize <= t.device.info.limits.maxGroupSize,
        `maxGroupSize is ${limits.maxGroupSize}`,
      );
      t.assert(limits.groupSizeMultiple >= 1, `groupSizeMultiple is ${limits.groupSizeMultiple}`);
      t.assert(compiled.binary()?.length !== 0, "the binary is empty");
    },
  },
  {
    name: "kernels: an input may overlap an output, but two outputs may not",
    async run(t) {
      const [reversing, swapping] = [t.device.compile(reverse), t.device.compile(swap)];
      const x = t.device.arange(3000, INT32);
      reversing.launch({ x, out: x, plus: 0 }, reversing.schedule(3000));
      await t.holds(x, range(3000).reverse());

      const y = t.device.arange(8, INT32);
      swapping.launch({ a: y.slice(":4"), b: y.slice("4:") }, { groups: 1 });
      await t.holds(y, [4, 5, 6, 7, 0, 1, 2, 3]);
      t.throws(ArgumentError, /^swap: a and b may overlap/, () =>
        swapping.launch({ a: y.slice(":4"), b: y.slice("3:") }, { groups: 1 }),
      );
    },
  },
  {
    name: "kernels: a recording replays a launch, and its late errors",
    async run(t) {
      const { device } = t;
      const compiled = device.compile(reverse);
      const [x, out] = [device.arange(3, INT32), device.zeros(3, INT32)];
      using twice = device.record(() => {
        compiled.launch({ x, out, plus: 10 }, compiled.schedule(3));
        compiled.launch({ x: out, out: x, plus: 0 }, compiled.schedule(3));
      });
      twice.replay();
      await t.holds(x, [20, 21, 22]);

      const short = out.slice(":2");
      using stray = device.record(() => compiled.launch({ x, out: short, plus: 0 }, { groups: 1 }));
      const pattern = /^reverse: index 2 is outside axis 0 of out/;
      await t.rejects(IndexError, pattern, device.synchronize());
      out.assign(0);
      stray.replay();
      await t.rejects(IndexError, pattern, out.data());
      await t.rejects(IndexError, pattern, device.synchronize());
    },
  },
  {
    name: "kernels: launch checks its arguments and options",
    async run(t) {
      const compiled = t.device.compile(reverse);
      const [x, out] = [t.device.ones(4, INT32), t.device.zeros(4, INT32)];
      const gone = x.copy();
      gone.dispose();
      const foreign = (await t.open()).array([1], INT32);
      const launching =
        (changes: object, options: object = { groups: 1 }) =>
        () =>
          compiled.launch({ x, out, plus: 0, ...changes }, options as LaunchOptions);

      t.throws(
        DTypeError,
        /^reverse: x must be int32, not float32/,
        launching({ x: t.device.ones(4) }),
      );
      t.throws(ShapeError, /x must have rank 1, .* \[2, 2\]/, launching({ x: x.reshape([2, 2]) }));
      t.throws(ArgumentError, /x must be a GpuArray, not undefined/, launching({ x: undefined }));
      t.throws(ArgumentError, /no parameter "y"\. It has x, out, plus/, launching({ y: x }));
      t.throws(ArgumentError, /plus must be a scalar.*rank: 0/, launching({ plus: x }));
      t.throws(DTypeError, /plus is int32, which cannot hold 0\.5/, launching({ plus: 0.5 }));
      t.throws(DTypeError, /cannot hold 2147483648/, launching({ plus: 2 ** 31 }));
      t.throws(
        ArgumentError,
        /out: a broadcast view/,
        launching({ out: out.slice(":1").broadcastTo([4]) }),
      );
      t.throws(DisposedError, /^reverse: /, launching({ x: gone }));
      t.throws(ArgumentError, /different devices/, launching({ x: foreign }));
      for (const groups of [undefined, -1, 1.5, [], [1, 1, 1, 1]])
        t.throws(ArgumentError, /groups must be an integer/, launching({}, { groups }));
      t.throws(ArgumentError, /no option "grid"/, launching({}, { grid: 1 }));
      t.throws(ArgumentError, /groupSize must be/, launching({}, { groups: 1, groupSize: 0 }));
      t.throws(
        UnsupportedError,
        /maxGroupSize/,
        launching({}, { groups: 1, groupSize: [512, 512] }),
      );
      t.throws(ArgumentError, /defined for a groupSize of \[4, 1, 1\], not 8/, () =>
        t.device.compile(swap).launch({ a: x, b: out }, { groups: 1, groupSize: 8 }),
      );
      await t.holds(out, [0, 0, 0, 0]);
    },
  },
];
