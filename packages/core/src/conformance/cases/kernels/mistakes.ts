import {
  ArgumentError,
  DTypeError,
  kernel,
  rawKernel,
  ShapeError,
  type GpuArrayError,
  type KernelArray,
  type KernelOptions,
} from "../../../index.js";
import type { Case } from "../../case.js";

const params = {
  x: { dtype: "float32" },
  out: { dtype: "int32", access: "readwrite" },
  n: "int32",
} as const;

type Body = KernelOptions<typeof params>["body"];

/** What TypeScript would refuse, but JavaScript lets through. */
const untyped = (value: unknown): never => value as never;

const BODIES: readonly [typeof GpuArrayError, RegExp, Body][] = [
  [ArgumentError, /a\.add\(b\) for a \+ b/, (k, { out }) => out.set(0, Number(k.thread) + 1)],
  [ArgumentError, /a\.lt\(b\) for a < b/, (k, { out, n }) => out.set(0, k.thread < n)],
  [ArgumentError, /never used.*k\.when/, (k, { out, n }) => out.set(0, k.thread.lt(n) ? 1 : 0)],
  [
    ArgumentError,
    /never used.*c\.and\(d\)/,
    (k, { out, n }) => out.set(0, n.gt(0) && n.lt(k.thread)),
  ],
  [ArgumentError, /cannot be async/, untyped(() => Promise.resolve())],
  [ArgumentError, /x is read-only/, (_, { x }) => (x as KernelArray).set(0, 1)],
  [ArgumentError, /must reach a barrier/, (k) => k.when(k.thread.lt(3), () => k.barrier())],
  [ArgumentError, /needs a dtype/, (k) => k.variable(untyped(0))],
  [
    ArgumentError,
    /step must be an integer of at least 1/,
    (k) => k.loop({ stop: 9, step: -1 }, () => {}),
  ],
  [ArgumentError, /known when the kernel is compiled/, (k, { n }) => k.shared("int32", untyped(n))],
  [ArgumentError, /identity has 2 values/, (k, { n }) => k.groupScan(n, (a) => a, untyped([0, 0]))],
  [ShapeError, /x has rank 1, but was given 2/, (_, { x }) => x.get(untyped([0, 0]))],
  [DTypeError, /index of x must be an integer, not a float32/, (_, { x, n }) => x.get(n.div(2))],
  [DTypeError, /cannot store float32 values in a int32/, (_, { x, out }) => out.set(0, x.get(0))],
  [DTypeError, /stop must be an integer/, (k, { x }) => k.loop(x.get(0), () => {})],
  [DTypeError, /no atomic xor of float32/, (k) => k.shared("float32", 1).atomicXor(0, 1)],
  [DTypeError, /no atomic add of uint8/, (k) => k.shared("uint8", 1).atomicAdd(0, 1)],
];

export const mistakeCases: Case[] = [
  {
    name: "kernels: a mistake in a body is refused, with the way out",
    run(t) {
      for (const [kind, pattern, body] of BODIES)
        t.throws(kind, pattern, () => t.device.compile(kernel({ name: "mistaken", params, body })));
    },
  },
  {
    name: "kernels: a body cannot make arrays, or replay a recording",
    run(t) {
      const { device } = t;
      using recording = device.record(() => device.ones(1));
      for (const body of [() => device.empty(1), () => device.array(1), () => recording.replay()]) {
        t.throws(ArgumentError, /a kernel function cannot/, () =>
          device.compile(kernel({ name: "meddling", params, body })),
        );
      }
    },
  },
  {
    name: "kernels: a mistake in a definition is refused",
    run(t) {
      const traced = (changes: object) => () =>
        kernel({ name: "f", params, body() {}, ...changes });
      const raw = (changes: object) => () =>
        rawKernel({ name: "f", params, source: { cuda: "" }, ...changes });
      const also = (more: object): object => ({ params: { ...params, ...more } });
      t.throws(ArgumentError, /name must be a string/, traced({ name: undefined }));
      t.throws(ArgumentError, /no option "grid"/, traced({ grid: 1 }));
      t.throws(ArgumentError, /body must be a function/, traced({ body: "" }));
      t.throws(ArgumentError, /could change nothing/, traced({ params: { x: params.x } }));
      t.throws(DTypeError, /parameter y: "float" is no dtype/, traced(also({ y: "float" })));
      t.throws(
        ArgumentError,
        /access must be/,
        traced(also({ y: { ...params.x, access: "write" } })),
      );
      t.throws(ArgumentError, /source must have one or more/, raw({ source: "" }));
      t.throws(ArgumentError, /source\.wgsl must be a string/, raw({ source: { wgsl: {} } }));
      t.throws(ArgumentError, /cannot know a parameter as "a;b"/, raw(also({ "a;b": "int32" })));
      t.throws(DTypeError, /y cannot be a scalar of bool/, raw(also({ y: "bool" })));
      t.throws(ArgumentError, /what kernel or rawKernel returns/, () =>
        t.device.compile(untyped({})),
      );
    },
  },
];
