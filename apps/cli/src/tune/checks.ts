// Timing samples a few elements. Before a profile is kept, whole results are compared, on ragged
// sizes and other dtypes too. Inputs are small integers, so any order of adding gives the same bits.
import { cumsum, sort, type Device, type DType, type GpuArray } from "@gpuarray/core";
import { openDevice as openJavaScript } from "@gpuarray/cpu";
import { scramble } from "../bench/inputs.js";
import type { Family } from "./parameters.js";
import type { Sides } from "./workloads.js";

export interface Check {
  readonly name: string;
  readonly dtype: DType;
  readonly shapes: readonly (readonly [number, number])[];
  readonly call: (...inputs: GpuArray[]) => GpuArray;
}

/** Enough for the largest tiles and for several passes, and little enough to repeat on the host. */
const LONGEST_SIDE = 2048;

/** Products of few and of many stages get tiles of different shapes. Each ends in part of a stage. */
const [SHALLOW, DEEP] = [68, 268];

export function checksFor(sides: Sides, dtypes: readonly DType[]): Record<Family, Check[]> {
  const [n, m] = [sides.streamed, sides.multiplied].map((side) => Math.min(side, LONGEST_SIDE));
  // It needs the most registers and shared memory.
  const widest = dtypes.includes("complex128") ? "complex128" : "complex64";
  const onSquares = (name: string, call: Check["call"], other: DType): Check[] => [
    ...[n, n - 3].map((side): Check => ({ name, call, dtype: "float32", shapes: [[side, side]] })),
    { name, call, dtype: other, shapes: [[200, 336]] },
  ];
  const product = (side: number, depth: number, dtype: DType): Check => ({
    name: "matmul",
    dtype,
    shapes: [
      [side, depth],
      [depth, side],
    ],
    call: (a, b) => a.matmul(b),
  });
  return {
    tiles: [
      product(m, DEEP, "float32"),
      product(m - 3, SHALLOW, "float32"),
      product(75, DEEP, widest),
    ],
    transposes: onSquares("transposing copy", (x) => x.transpose().copy(), widest),
    maps: onSquares("adding a row", (x) => x.add(x.slice(1)), "int8"),
    folds: [
      ...onSquares("sum along rows", (x) => x.sum({ axis: 1 }), "int8"),
      ...onSquares("sum along columns", (x) => x.sum({ axis: 0 }), widest),
      ...onSquares("cumsum", (x) => cumsum(x, { axis: 1 }), widest),
    ],
    sorts: [{ name: "sort", dtype: "float32", shapes: [[3, 20_011]], call: (x) => sort(x) }],
  };
}

/** The result's bytes. */
async function resultOn(device: Device, { dtype, shapes, call }: Check): Promise<Buffer> {
  const parts = dtype.startsWith("complex") ? 2 : 1;
  const inputs = shapes.map((shape, i) => {
    const data = new Float32Array(parts * shape[0] * shape[1]);
    return { shape, data: data.map((_, at) => 1 + (scramble(2 * at + i) % 61)) };
  });
  using result = device.scope(() =>
    call(...inputs.map(({ data, shape }) => device.array(data, { shape, dtype }))),
  );
  const { buffer, byteOffset, byteLength } = await result.data();
  return Buffer.from(buffer, byteOffset, byteLength);
}

async function referenceFor(check: Check): Promise<Buffer> {
  using device = await openJavaScript({ profile: "cpu" });
  return await resultOn(device, check);
}

const references = new WeakMap<Check, Buffer>();

/** Throws unless the device gives just what the JavaScript backend does with its built-in profile. */
export async function verifyOn(device: Device, check: Check): Promise<void> {
  const expected = references.get(check) ?? (await referenceFor(check));
  references.set(check, expected);
  if (expected.equals(await resultOn(device, check))) return;
  const shapes = check.shapes.map((shape) => shape.join("×")).join(" by ");
  throw new Error(`${check.name} is wrong for ${shapes} ${check.dtype}`);
}
