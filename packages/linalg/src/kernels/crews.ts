// Which team suits a matrix on a device.
import type { Device, DType, GpuArray } from "@gpuarray/core";
import { bytesOf } from "../dtypes.js";
import { sidesOf } from "../matrices.js";
import type { Crew } from "./team.js";

/** Up to this side, a matrix takes one thread, on devices that gain from unrolled code. */
export const TINY = 4;

/** Each is a class of sizes that share their programs. */
const CAPACITIES = [16, 32, 64];

/** The shared memory that a kernel takes beside its matrices. */
const SPARE_BYTES = 5120;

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

/** The longest side of which a group can hold `count` matrices of a dtype. */
export function largestHeld(device: Device, dtype: DType, count: number): number {
  const room = (device.info.limits.maxSharedBytes - SPARE_BYTES) / (count * bytesOf(dtype));
  return CAPACITIES.findLast((side) => side * (side + 1) <= room) ?? CAPACITIES[0];
}

/** The crew that holds these matrices near at hand, which they must be small enough for. */
export function crewHolding(matrices: readonly GpuArray[], grid: (capacity: number) => Grid): Crew {
  const side = Math.max(...matrices.flatMap(sidesOf));
  const { longestUnroll } = matrices[0].device.info.profile;
  if (side <= TINY && longestUnroll >= TINY) return { capacity: TINY, down: 1, across: 1 };
  const capacity = CAPACITIES.find((own) => own >= side) as number;
  return { ...crewOnMemory(matrices[0], grid(capacity)), capacity, isByRows: true };
}

export const canHold = (dtype: DType, ...matrices: GpuArray[]): boolean =>
  Math.max(...matrices.flatMap(sidesOf)) <= largestHeld(matrices[0].device, dtype, matrices.length);

/** The largest matrices get more threads than rows, to load them sooner. */
export const threadPerRow = (capacity: number): Grid => [
  capacity > 32 ? 4 * capacity : capacity,
  1,
];

/** How many groups of a split crew it takes to give each of `length` columns to a thread. */
export const groupsFor = ({ across }: Crew, length: number): number => Math.ceil(length / across);
