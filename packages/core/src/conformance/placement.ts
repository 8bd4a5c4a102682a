// Puts host data on a device as a view inside a larger array, with guard cells all around it.
import type { Device, DType, GpuArray, SliceRange } from "../index.js";
import { coordinatesOf, HostArray, range, sizeOf } from "./host-array.js";
import { isComplex, isInexact, stored, type Element } from "./numbers.js";

/** `"padded"` keeps rows aligned for vector loads, and `"offset"` spoils that. */
export const VIEWS = [
  "contiguous",
  "padded",
  "offset",
  "reversed",
  "transposed",
  "stepped",
] as const;

export type ViewKind = (typeof VIEWS)[number];

/** What guard cells and unwritten outputs hold. NaN spreads to any result that reads it. */
export const poisonOf = (dtype: DType): Element =>
  isComplex(dtype) ? { re: NaN, im: NaN } : isInexact(dtype) ? NaN : stored(0x5b, dtype);

const GUARD = 16;

export interface Placed {
  readonly view: GpuArray;
  readonly base: GpuArray;
  /** The position in `base` of each element of the view. */
  readonly positions: readonly number[];
}

/** The length of an axis in the block that holds the view, and the part of it that the view takes. */
function embed(
  kind: ViewKind,
  length: number,
  isLast: boolean,
): [number, Required<Pick<SliceRange, "start" | "step">>] {
  if (kind === "reversed") return [length, { start: length - 1, step: -1 }];
  if (kind === "stepped") return [2 * length + 1, { start: 1, step: 2 }];
  if (kind === "offset") return [length + 1, { start: 1, step: 1 }];
  const isPadded = kind === "padded" && isLast;
  return [isPadded ? 8 * Math.ceil(length / 8) + 8 : length, { start: 0, step: 1 }];
}

export function place(device: Device, host: HostArray, kind: ViewKind): Placed {
  const { dtype, shape, values } = host;
  const order = kind === "transposed" ? range(shape.length).reverse() : range(shape.length);
  const axes = order.map((axis, i) => embed(kind, shape[axis], i === shape.length - 1));
  const block = axes.map(([length]) => length);
  const first = GUARD + (kind === "offset" && shape.length === 0 ? 1 : 0);

  const positions = values.map((_, flat) => {
    const at = coordinatesOf(flat, shape);
    return (
      first +
      axes.reduce(
        (sum, [length, { start, step }], i) => sum * length + start + step * at[order[i]],
        0,
      )
    );
  });
  const cells = Array<Element>(first + sizeOf(block) + GUARD).fill(poisonOf(dtype));
  positions.forEach((position, flat) => (cells[position] = values[flat]));

  const base = device.array(cells, { dtype });
  const view = base
    .slice({ start: first, stop: first + sizeOf(block) })
    .reshape(block)
    .slice(...axes.map(([, part]) => part))
    .slice(...order.map((axis) => ({ stop: shape[axis] })))
    .transpose(order);
  return { view, base, positions };
}

/** The contents of an array, in row-major order. */
export async function download(array: GpuArray): Promise<HostArray> {
  const { dtype, shape } = array;
  const data = await array.data();
  const element = (i: number): Element => {
    if (isComplex(dtype)) return { re: Number(data[2 * i]), im: Number(data[2 * i + 1]) };
    // Any byte but 0 and 1 shows up as a number, which no bool equals.
    return dtype === "bool" && data[i] <= 1 ? data[i] === 1 : data[i];
  };
  return new HostArray(dtype, shape, range(sizeOf(shape)).map(element));
}
