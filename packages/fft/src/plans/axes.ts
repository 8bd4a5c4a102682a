// Transforms along some axes of any view, each as a plan that is made once.
import { jit, type Device, type DType, type GpuArray } from "@gpuarray/core";
import { computedOf, partOf, spectralOf } from "../dtypes.js";
import { product, range } from "../integers.js";
import type { Launch, Lines } from "../kernels/launch.js";
import type { Table } from "../kernels/lookup.js";
import { padded } from "../kernels/steps.js";
import { around, passesOf, runAll } from "./passes.js";
import { recipeFor, type Transform } from "./recipes.js";
import { Tiling } from "./tiling.js";

/** The tables are arguments of the program, since one that captured them would keep them for good. */
interface Plan {
  readonly tables: readonly Table[];
  readonly program: (x: GpuArray, ...tables: GpuArray[]) => GpuArray;
}

const termsOf = (n: number): number => Math.floor(n / 2) + 1;

/** The length to which a transform's input is cut or padded. */
const takes = ({ name, n }: Transform): number => (name === "irfft" ? termsOf(n) : n);

const gives = ({ name, n }: Transform): number => (name === "rfft" ? termsOf(n) : n);

const resultOf = ({ name }: Transform, dtype: DType): DType =>
  (name === "irfft" ? partOf : name.endsWith("dct") ? computedOf : spectralOf)(dtype);

/** The axes from the widest stride down. Those whose strides say nothing stay in their places. */
function memoryOrder({ ndim, shape, strides }: GpuArray): number[] {
  const isOrdered = (axis: number): boolean => shape[axis] > 1 && strides[axis] !== 0;
  const sorted = range(ndim)
    .filter(isOrdered)
    .sort((a, b) => Math.abs(strides[b]) - Math.abs(strides[a]));
  return range(ndim).map((axis) => (isOrdered(axis) ? (sorted.shift() as number) : axis));
}

const linesAlong = (axis: number, shape: readonly number[], dtype: DType): Lines => ({
  dtype,
  shape: [product(shape.slice(0, axis)), shape[axis], product(shape.slice(axis + 1))],
});

function planFor(x: GpuArray, transforms: readonly Transform[]): Plan {
  const [order, tiling] = [memoryOrder(x), new Tiling(x.device.info, x.dtype)];
  const kept = order.map((axis) => {
    const transform = transforms.find((own) => own.axis === axis);
    return Math.min(x.shape[axis], transform ? takes(transform) : Infinity);
  });
  const isEmpty = kept.includes(0);
  const passes: Launch[] = [];
  let [shape, dtype] = [kept, x.dtype];
  for (const transform of transforms) {
    const axis = order.indexOf(transform.axis);
    const [n, input] = [shape[axis], linesAlong(axis, shape, dtype)];
    const padding = n < takes(transform) ? [padded({ n })] : [];
    const recipe = around(padding, recipeFor(transform, tiling, dtype), []);
    [shape, dtype] = [shape.with(axis, gives(transform)), resultOf(transform, dtype)];
    const ends = { input, output: linesAlong(axis, shape, dtype), mayOverwrite: passes.length > 0 };
    if (!isEmpty) passes.push(...passesOf(tiling, recipe, ends));
  }

  const tables = [...new Set(passes.flatMap((pass) => [...pass.tables.values()]))];
  const program = jit((given: GpuArray, ...arrays: GpuArray[]) => {
    const lines = given.transpose(order).slice(...kept.map((stop) => ({ stop })));
    const y = isEmpty
      ? given.device.zeros(shape, { dtype })
      : runAll(passes, lines, (table) => arrays[tables.indexOf(table)]).reshape(shape);
    return y.transpose(order.map((_, axis) => order.indexOf(axis)));
  });
  return { tables, program };
}

const MOST_PLANS = 256;

/** Each device's, from the least recently used on. */
const plans = new WeakMap<Device, Map<string, Plan>>();

/**
 * Applies one or more transforms in turn. The result's axes lie in memory in the order of `x`'s.
 * Call it in a scope, which frees the tables.
 */
export function transformed(x: GpuArray, transforms: readonly Transform[]): GpuArray {
  const { device, dtype, shape, strides } = x;
  const known = plans.get(device) ?? new Map<string, Plan>();
  plans.set(device, known);
  const key = JSON.stringify([dtype, shape, strides, transforms]);
  const plan = known.get(key) ?? planFor(x, transforms);
  known.delete(key);
  known.set(key, plan);
  if (known.size > MOST_PLANS) known.delete(known.keys().next().value as string);
  return plan.program(x, ...plan.tables.map((table) => table.on(device)));
}
