// The sort engine: a stable merge sort of each row of some keys. Its kernels see only unsigned
// fields, so a few programs serve every dtype, layout and direction.
import type { GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import { itemSize, type DType } from "../dtype/dtypes.js";
import type { IndexDType } from "../ir/builder.js";
import { ceilDiv } from "../layout/shape.js";
import { mergeRuns, RECORDS_PER_THREAD, sortTiles, type Pass } from "./sort-kernels.js";

/** What every device has, less the two cuts of a merge. */
const TILE_BYTES = 2 ** 14 - 16;

/** Each tile of a merge costs a search, so even a profile of single threads gets this many. */
const FEWEST_THREADS = 32;

/** The dtype of a temporary that holds numbers up to `most`. */
export const indexDTypeFor = ({ profile }: Planner, most: number): IndexDType =>
  most > profile.narrowIndexLimit ? "int64" : "int32";

function threadsFor({ profile, info }: Planner, fields: readonly DType[]): number {
  const recordBytes = fields.reduce((sum, dtype) => sum + itemSize(dtype), 0);
  const most = Math.min(TILE_BYTES / (recordBytes * RECORDS_PER_THREAD), info.limits.maxGroupSize);
  return Math.min(Math.max(profile.groupSize, FEWEST_THREADS), 2 ** Math.floor(Math.log2(most)));
}

/** The length of a row once each of its runs of `span` is cut to `kept`. */
const cutTo = (length: number, span: number, kept: number): number =>
  Math.floor(length / span) * kept + Math.min(length % span, kept);

export interface Sorted {
  readonly keys: readonly GpuArray[];
  /** Where in its row each key came from. */
  readonly order: GpuArray;
}

/**
 * The least `count` keys of each row, in order. `keys` has a matrix for each field, and is not
 * empty. Runs are cut to `count` as they are merged, so a small one saves nearly all the merging.
 */
export function sortRows(
  planner: Planner,
  keys: readonly GpuArray[],
  count = keys[0].shape[1],
): Sorted {
  const [rows, width] = keys[0].shape;
  const fields = [...keys.map(({ dtype }) => dtype), indexDTypeFor(planner, width)];
  const groupSize = threadsFor(planner, fields);
  const tileSize = groupSize * RECORDS_PER_THREAD;
  const passOver = (input: readonly GpuArray[], span: number): Pass => {
    const [length, kept] = [input[0].shape[1], Math.min(span, count)];
    const shape = [rows, cutTo(length, span, kept)];
    const output = fields.map((dtype) => planner.allocate(shape, dtype));
    return { input, output, runs: ceilDiv(length, span), kept };
  };

  const levels = Math.ceil(Math.log2(Math.min(ceilDiv(width, RECORDS_PER_THREAD), groupSize)));
  let pass = passOver(keys, RECORDS_PER_THREAD * 2 ** levels);
  planner.launch(sortTiles, {
    args: { ...pass, levels },
    spec: undefined,
    groups: ceilDiv(rows * pass.runs * 2 ** levels, groupSize),
    groupSize,
  });
  while (pass.runs > 1) {
    const length = pass.kept;
    pass = passOver(pass.output, 2 * length);
    const tiles = ceilDiv(Math.min(pass.kept, pass.output[0].shape[1]), tileSize);
    planner.launch(mergeRuns, {
      args: { ...pass, length, tiles },
      spec: undefined,
      groups: rows * pass.runs * tiles,
      groupSize,
    });
  }
  return { keys: pass.output.slice(0, -1), order: pass.output[keys.length] };
}
