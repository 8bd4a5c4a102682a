// Which team suits a matrix on a device.
import type { Device, DType, GpuArray } from "@gpuarray/core";
import { bytesOf, isComplex, isDouble } from "../dtypes.js";
import { batchOf, sidesOf, sizeOf } from "../matrices.js";
import { PADDING } from "./register-panel.js";
import type { Crew } from "./team.js";

/** Up to this side, a matrix takes one thread, on devices that gain from unrolled code. */
const TINY = 4;

/** In so large a batch, somewhat larger ones do too. A few of those are done sooner by groups. */
export const MANY = 1024;

/** Each is a class of sizes that share their programs. */
const CAPACITIES = [16, 32, 64];
const PANEL_HEIGHTS = [256, 1024, 2048, 4096];

/** The shared memory that a kernel takes beside its matrices. */
const SPARE_BYTES = 5120;

/** A narrower panel costs more in launches than it saves. */
const NARROWEST_PANEL = 8;

type Grid = readonly [down: number, across: number];

/** No more threads than the device's profile puts in `groups` groups. A CPU's has very few. */
export function crewOnMemory({ device }: GpuArray, [down, across]: Grid, groups = 1): Crew {
  const { profile, limits } = device.info;
  const most = Math.min(
    groups * profile.groupSize,
    2 ** Math.floor(Math.log2(limits.maxGroupSize)),
  );
  const wide = Math.min(across, most);
  return { capacity: 0, down: Math.min(down, most / wide), across: wide };
}

/** What a thread keeps of a matrix in registers. Its group can then have 512 threads. */
const REGISTER_BYTES = 256;

/** The most columns of a tall matrix that are factored in registers at once. */
export const WIDEST_IN_REGISTERS = 32;

/** The most copies of a step that are worth compiling. In software, each is a hundred times as long. */
function longestUnrollFor({ device: { info }, dtype }: GpuArray): number {
  return info.features.softwareFloat64 && isDouble(dtype) ? 1 : info.profile.longestUnroll;
}

/** A crew with `height` rows in its registers, and as many of the `columns` as fit, if those are enough. */
export type CrewInRegisters = (like: GpuArray, grid: Grid) => Crew | undefined;

/** For elimination: each thread has whole rows. */
export const crewOfRows: CrewInRegisters = (like, [height, columns]) => {
  // A whole subgroup finds its pivots by shuffles.
  const crew = crewOnMemory(like, [1, Math.max(32, height)], 2);
  const count = Math.ceil(height / crew.across);
  const cells = Math.min(REGISTER_BYTES / bytesOf(like.dtype), longestUnrollFor(like));
  const width = Math.min(columns, 2 ** Math.floor(Math.log2(cells / count)));
  return width >= NARROWEST_PANEL ? { ...crew, registers: [count, width] } : undefined;
};

/** For reflections: each thread has a stretch of one column. */
export const crewOfColumns: CrewInRegisters = (like, [height, columns]) => {
  const { limits } = like.device.info;
  const bytes = bytesOf(like.dtype);
  // A short panel has threads to spare.
  const rowsEach = Math.min(height, REGISTER_BYTES / bytes / (height <= PANEL_HEIGHTS[0] ? 2 : 1));
  const down = height / rowsEach;
  const across = crewOnMemory(like, [1, down * columns], 2).across / down;
  const shared = 2 * down * (rowsEach + PADDING + across + 1) * bytes + SPARE_BYTES;
  const fits = rowsEach <= longestUnrollFor(like) && shared <= limits.maxSharedBytes;
  return fits && across >= NARROWEST_PANEL
    ? { capacity: 0, down, across, rowsEach, isByRows: true }
    : undefined;
};

/** How many columns such a crew takes. */
export const widthOf = ({ registers, across }: Crew): number => registers?.[1] ?? across;

/** For a panel of `a` with so many rows, if there is room. */
export function crewForPanel(kind: CrewInRegisters, a: GpuArray, rows: number): Crew | undefined {
  const height = PANEL_HEIGHTS.find((own) => own >= rows);
  return height ? kind(a, [height, WIDEST_IN_REGISTERS]) : undefined;
}

/** The longest side of which a group can hold `count` matrices of a dtype. */
export function largestHeld(device: Device, dtype: DType, count: number): number {
  const room = (device.info.limits.maxSharedBytes - SPARE_BYTES) / (count * bytesOf(dtype));
  return CAPACITIES.findLast((side) => side * (side + 1) <= room) ?? CAPACITIES[0];
}

export const canHold = (dtype: DType, ...matrices: GpuArray[]): boolean =>
  Math.max(...matrices.flatMap(sidesOf)) <= largestHeld(matrices[0].device, dtype, matrices.length);

/**
 * The crew that holds these matrices near at hand, which they must be small enough for. Real ones
 * up to `longestLone` are worth the time that it takes to compile them unrolled.
 */
export function crewHolding(
  matrices: readonly GpuArray[],
  grid: (capacity: number) => Grid,
  longestLone = 6,
): Crew {
  const [first] = matrices;
  const side = Math.max(...matrices.flatMap(sidesOf));
  const isOneOfMany =
    sizeOf(batchOf(first)) >= MANY && side <= longestLone - (isComplex(first.dtype) ? 2 : 0);
  if ((side <= TINY || isOneOfMany) && longestUnrollFor(first) >= TINY) {
    // Jacobi's methods pair the columns off.
    return { capacity: Math.max(2, side + (side % 2)), down: 1, across: 1, isLone: true };
  }
  const capacity = CAPACITIES.find((own) => own >= side) as number;
  return { ...crewOnMemory(first, grid(capacity)), capacity, isByRows: true };
}

/** As `crewHolding`, and with the first matrix in registers if there is room. */
export function crewToFactor(kind: CrewInRegisters, ...matrices: GpuArray[]): Crew {
  const crew = crewHolding(matrices, (capacity) => [1, capacity], 8);
  const { capacity, isLone } = crew;
  const own = isLone ? undefined : kind(matrices[0], [capacity, capacity]);
  const fits = own && widthOf(own) === capacity && (own.registers?.[0] ?? 1) === 1;
  return fits ? { ...own, capacity } : crew;
}

/** How many groups of a split crew it takes to give each of `length` columns to a thread. */
export const groupsFor = ({ across }: Crew, length: number): number => Math.ceil(length / across);
