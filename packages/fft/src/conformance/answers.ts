// Answers that are known in closed form, and the errors.
import {
  ArgumentError,
  DisposedError,
  DTypeError,
  OutOfMemoryError,
  ShapeError,
} from "@gpuarray/core";
import type { Complex, Device, GpuArray } from "@gpuarray/core";
import type { ConformanceCase } from "@gpuarray/core/conformance";
import * as f from "../index.js";
import { range } from "../integers.js";
import { turn } from "./definitions.js";
import { caseOf, FULL, QUICK } from "./experiment.js";

const complex = (...pairs: [re: number, im: number][]): Complex[] =>
  pairs.map(([re, im]) => ({ re, im }));

export const answerCases: ConformanceCase[] = [
  caseOf(
    "n cuts and pads, and a reversed view and a length of 1 are as in NumPy",
    QUICK,
    async (e) => {
      const x = e.own(() => e.device.array([1, 2, 3, 4]));
      const whole = complex([10, 0], [-2, 2], [-2, 0], [-2, -2]);
      const reversed = complex([10, 0], [2, -2], [2, 0], [2, 2]);
      const padded = complex([3, 0], [1, -2], [-1, 0], [1, 2]);
      await e.expectExactly("fft", () => f.fft(x), whole);
      await e.expectExactly("reversed", () => f.fft(x.slice("::-1")), reversed);
      await e.expectExactly("padded", () => f.fft(x.slice(":2"), { n: 4 }), padded);
      await e.expectExactly("cut to 1", () => f.ifft(x.slice("2:"), { n: 1 }), complex([3, 0]));
      await e.expectExactly("the input", () => x.copy(), [1, 2, 3, 4]);
    },
  ),

  caseOf("an impulse at index 1 of 65,537 gives the roots of unity", QUICK, async (e) => {
    const n = 65_537;
    const impulse = new Float32Array(2 * n).with(2, 1);
    const y = e.own(() => f.fft(e.device.array(impulse, { dtype: "complex64" })));
    const parts = Float64Array.from(range(n).flatMap((k) => turn(k, n)));
    await e.expectNear("the roots", y, { shape: [n], parts }, n);
    const found = await e.download(y);
    const worst = parts.reduce(
      (most, part, i) => Math.max(most, Math.abs(part - found.parts[i])),
      0,
    );
    e.assert(worst <= 16 * 2 ** -23, `one part is off by ${worst}`);
  }),

  caseOf("irfft ignores the imaginary parts that a real line cannot have", FULL, async (e) => {
    const spectrum = (...pairs: [number, number][]): GpuArray => e.device.array(complex(...pairs));
    const even = (): GpuArray => f.irfft(spectrum([10, NaN], [-2, 2], [-2, 1e30]));
    await e.expectExactly("even", even, [1, 2, 3, 4]);
    const odd = (): GpuArray => f.irfft(spectrum([2, NaN], [0, 0]), { n: 3, norm: "forward" });
    await e.expectExactly("odd", odd, [2, 2, 2]);
  }),

  caseOf("frequencies and shifts are NumPy's", FULL, async (e) => {
    const { device } = e;
    const grid = e.own(() => device.arange(6).reshape([2, 3]));
    const answers: [() => GpuArray, unknown][] = [
      [() => f.fftfreq(device, 4), [0, 0.25, -0.5, -0.25]],
      [() => f.fftfreq(device, 5, { d: 0.2 }), [0, 1, 2, -2, -1]],
      [() => f.fftfreq(device, 1, { dtype: "float16" }), [0]],
      [() => f.rfftfreq(device, 4, { d: -0.5 }), [0, -0.5, -1]],
      [() => f.rfftfreq(device, 5, { d: 0.1 }), [0, 2, 4]],
      [() => f.fftshift(grid).reshape(-1), [5, 3, 4, 2, 0, 1]],
      [() => f.ifftshift(grid, { axes: -1 }).reshape(-1), [1, 2, 0, 4, 5, 3]],
      [() => f.fftshift(grid.slice(1, 1)), 4],
      [() => f.fftshift(grid.slice(":0")), []],
    ];
    for (const [i, [compute, wanted]] of answers.entries())
      await e.expectExactly(`answer ${i}`, compute, wanted);
  }),

  caseOf("nextFastLen gives the next length with no prime factor over 7", QUICK, (e) => {
    const isFast = (n: number): boolean =>
      n === 1 || [2, 3, 5, 7].some((p) => n % p === 0 && isFast(n / p));
    const fast = range(1200).slice(1).filter(isFast);
    for (const target of range(1100).slice(2)) {
      for (const real of [false, true]) {
        const wanted = fast.find((n) => n >= target && !(real && n % 2 === 1));
        e.assert(f.nextFastLen(target, { real }) === wanted, `after ${target} comes ${wanted}`);
      }
    }
    e.assert(f.nextFastLen(0) === 0 && f.nextFastLen(1) === 1, "0 and 1 are fast");
  }),

  caseOf("bad arguments are refused, and nothing is left behind", QUICK, (e) => {
    const [x, z] = [e.random([2, 3], "float32"), e.random([2], "complex64")];
    const huge = x.slice(0, ":1").broadcastTo([2 ** 40, 1]);
    const gone = x.slice(0);
    gone.dispose();
    const { live } = e.device.memory();
    const mistakes: [new (message: string) => Error, RegExp, () => unknown][] = [
      [ArgumentError, /^fft: x must be a GpuArray/, () => f.fft([1] as never)],
      [ArgumentError, /^ifft: n must be .* at least 1, not 0/, () => f.ifft(x, { n: 0 })],
      [ArgumentError, /^dct: norm must be/, () => f.dct(x, { norm: "none" as never })],
      [ArgumentError, /^fft2: no option "n"/, () => f.fft2(x, { n: 2 } as never)],
      [ArgumentError, /^fftn: s must be a list/, () => f.fftn(x, { s: 2 as never })],
      [ArgumentError, /^fftn: each length in s/, () => f.fftn(x, { s: [2, 0.5] })],
      [ShapeError, /^fft: there is no axis 2/, () => f.fft(x, { axis: 2 })],
      [ShapeError, /^fft: there is no axis -1 in a 0-D/, () => f.fft(z.slice(0))],
      [ShapeError, /^fft2: there is no axis -2/, () => f.fft2(z)],
      [ShapeError, /^ifftn: axes .* twice/, () => f.ifftn(x, { axes: [1, -1] })],
      [ShapeError, /^fft2: s must have a length for each/, () => f.fft2(x, { s: [2] })],
      [ShapeError, /^fft: .* it would be 0/, () => f.fft(z.slice(":0"))],
      [ShapeError, /^irfft: .* it would be 0/, () => f.irfft(z.slice(":1"))],
      [ShapeError, /^fft: .* from 1 to 2\^29/, () => f.fft(z, { n: 2 ** 31 })],
      [ShapeError, /^rfftn: .* at least one axis/, () => f.rfftn(x, { axes: [] })],
      [DTypeError, /^rfft: x must be real, not complex64. Use fft/, () => f.rfft(z)],
      [DisposedError, /^idct: .* was disposed/, () => f.idct(gone)],
      [OutOfMemoryError, /^ifft: .*maxBufferBytes/, () => f.ifft(huge, { n: 1024 })],
      [ArgumentError, /^fftfreq: expected a device/, () => f.fftfreq(4 as unknown as Device, 4)],
      [ArgumentError, /^rfftfreq: d must be/, () => f.rfftfreq(e.device, 4, { d: 0 })],
      [ArgumentError, /^nextFastLen: target must be/, () => f.nextFastLen(-1)],
      [ShapeError, /^fftconvolve: .* same number of axes/, () => f.fftconvolve(x, z)],
      [ShapeError, /^fftconvolve: in "valid" mode/, () => f.fftconvolve(x, x.T, { mode: "valid" })],
      [ShapeError, /^fftconvolve: .* do not broadcast/, () => f.fftconvolve(x, x.T, { axes: 0 })],
    ];
    for (const mistake of mistakes) e.expectError(...mistake);
    e.assert(e.device.memory().live === live, "memory was left behind");
  }),
];
