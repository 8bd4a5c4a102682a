// Axes, views, dtypes, empty arrays, and calls inside other programs.
import { jit, type GpuArray } from "@gpuarray/core";
import type { ConformanceCase } from "@gpuarray/core/conformance";
import { show } from "@gpuarray/core/library";
import type { FftnOptions } from "../arguments.js";
import * as f from "../index.js";
import { byDefinition, type Name } from "./definitions.js";
import { caseOf, FULL, QUICK, type Experiment } from "./experiment.js";

type Several = (x: GpuArray, options: FftnOptions) => GpuArray;

/** Holds a transform along several axes to the definitions of its steps: each a name, axis and length. */
async function expectSteps(
  e: Experiment,
  x: GpuArray,
  call: Several,
  options: FftnOptions,
  steps: string,
): Promise<void> {
  const { norm = "backward" } = options;
  let [wanted, size] = [await e.download(x), 1];
  for (const [name, axis, n] of steps.split(", ").map((step) => step.split(" "))) {
    wanted = byDefinition(name as Name, wanted, { n: Number(n), axis: Number(axis), norm });
    size *= Number(n);
  }
  const found = e.own(() => call(x, options));
  await e.expectNear(steps, found, wanted, size);
}

export const settingCases: ConformanceCase[] = [
  caseOf("two axes of a batch", QUICK, (e) =>
    expectSteps(e, e.random([3, 6, 4], "float32"), f.fft2, {}, "fft 2 4, fft 1 6"),
  ),

  caseOf("several axes are cut, padded and scaled, with the last one real", FULL, async (e) => {
    const [x, z] = [e.random([6, 5, 4], "float32"), e.random([6, 5, 4], "complex64")];
    const rows: [GpuArray, Several, FftnOptions, string][] = [
      [z, f.ifftn, { norm: "ortho" }, "ifft 0 6, ifft 1 5, ifft 2 4"],
      [z, f.fftn, { s: [-1, 3] }, "fft 1 5, fft 2 3"],
      [z, f.ifft2, { s: [5, 7], axes: [0, 1] }, "ifft 0 5, ifft 1 7"],
      [x, f.rfft2, { norm: "forward" }, "rfft 2 4, fft 1 5"],
      [x, f.rfftn, { axes: [2, 0] }, "rfft 0 6, fft 2 4"],
      [z, f.irfft2, {}, "ifft 1 5, irfft 2 6"],
      [z, f.irfftn, { s: [4, 13], axes: [2, 1] }, "ifft 2 4, irfft 1 13"],
    ];
    for (const row of rows) await expectSteps(e, ...row);
  }),

  caseOf(
    "later axes overwrite the first one's results, in tiles that do not fill up",
    FULL,
    async (e) => {
      await expectSteps(e, e.random([3, 60, 20], "float32"), f.rfft2, {}, "rfft 2 20, fft 1 60");
      await expectSteps(
        e,
        e.random([37, 6, 20], "complex64"),
        f.fftn,
        {},
        "fft 2 20, fft 1 6, fft 0 37",
      );
    },
  ),

  caseOf("columns, in one pass and in two", FULL, async (e) => {
    await e.expectRight("fft", e.random([2, 1024, 19], "complex64"), { axis: 1 });
    await e.expectRight("fft", e.random([4096, 8], "complex64"), { axis: 0 });
    await e.expectRight("ifft", e.random([2, 3000, 9], "complex64"), { axis: 1, n: 4800 });
  }),

  caseOf("columns of prime, real and cosine transforms", FULL, async (e) => {
    await e.expectRight("fft", e.random([41, 3], "complex64"), { axis: 0 });
    await e.expectRight("irfft", e.random([3001, 9], "complex64"), { axis: 0 });
    await e.expectRight("dct", e.random([40, 5], "float32"), { axis: 0, n: 48 });
  }),

  caseOf("any view is left as it was, and gives the same bits again", FULL, async (e) => {
    const x = e.random([6, 12, 6], "complex64");
    const before = await x.toArray();
    const views = [
      x.slice("::-1", "::2", "::-1"),
      x.slice("1:", "3:9").transpose([2, 0, 1]),
      x.slice(":", 0, null).broadcastTo([6, 6, 6]),
    ];
    for (const view of views) {
      for (const axis of [0, 2]) {
        const y = await e.expectRight("fft", view, { axis });
        await e.expectExactly("a second call", () => f.fft(view, { axis }), await y.toArray());
      }
    }
    await e.expectExactly("the input", () => x.copy(), before);
  }),

  caseOf("integers, bool and float16 compute in float32", FULL, async (e) => {
    const x = e.random([5, 4], "float32");
    for (const dtype of ["bool", "int8", "int64", "float16"] as const)
      await e.expectRight(
        "rfft",
        e.own(() => x.mul(100).astype(dtype)),
      );
  }),

  caseOf("a NaN or a huge row does not reach the rows beside it", FULL, async (e) => {
    const x = e.random([4, 1024], "float32");
    const even = (): GpuArray => f.rfft(x).slice("::2");
    const before = await e.own(even).toArray();
    x.slice(1, 5).assign(NaN);
    x.slice(3).assign(1e30);
    await e.expectExactly("the other rows", even, before);
  }),

  caseOf("empty batches, empty lines and no axes", QUICK, async (e) => {
    const empty = (...shape: number[]): GpuArray => e.device.empty(shape);
    const shapes: [() => GpuArray, number[]][] = [
      [() => f.fft(empty(0, 37)), [0, 37]],
      [() => f.rfft2(empty(0, 4, 6)), [0, 4, 4]],
      [() => f.irfft(empty(3, 0), { axis: 0 }), [4, 0]],
      [() => f.fftconvolve(empty(0), empty(3)), [0]],
    ];
    for (const [compute, wanted] of shapes) {
      const { shape } = e.own(compute);
      e.assert(show(shape) === show(wanted), `expected ${show(wanted)}, got ${show(shape)}`);
    }
    await e.expectExactly("padding alone", () => f.dct(empty(1, 0), { n: 2 }), [[0, 0]]);
    await e.expectExactly("0-d", () => f.fftn(e.device.array(2)), { re: 2, im: 0 });
  }),

  caseOf(
    "it works inside jit and record on a first call, and leaves nothing live",
    FULL,
    async (e) => {
      // No other case has these lengths, so their tables are made inside.
      const [x, y] = [e.random([2, 67], "complex64"), e.random([2, 71], "complex64")];
      const doubled = jit((z: GpuArray) => f.fft(z.add(z)));
      const first = await e.own(() => doubled(x)).toArray();
      await e.expectExactly("jit", () => f.fft(x.add(x)), first);

      using recording = e.device.record(() => e.device.scope(() => f.ifft(y)));
      y.assign(e.random(y.shape, y.dtype));
      recording.replay();
      const { live } = e.device.memory();
      e.device.scope(() => void f.fft(x, { n: 73 }));
      e.assert(e.device.memory().live === live, "memory was left behind");
      await e.expectExactly("replay", () => f.ifft(y), await recording.result.toArray());
    },
  ),
];
