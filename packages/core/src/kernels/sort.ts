// The sort engine: a stable merge sort of each row of some keys. Its kernels see only unsigned
// fields, so a few programs serve every dtype, layout and direction.
import type { GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import { itemSize, type DType } from "../dtype/dtypes.js";
import { ceilDiv, floorToPowerOfTwo } from "../layout/shape.js";
import { indexDTypeFor } from "./operands.js";
import { findCuts, mergeRuns, sortTiles, type Pass, type Precedes } from "./sort-kernels.js";
import { byLeadingFields } from "./sort-keys.js";

/** What every device has. */
const TILE_BYTES = 2 ** 14;

/** Each tile of a merge costs a search, so even a profile of single threads gets this many. */
const FEWEST_THREADS = 32;

function tileFor(
  { profile, info }: Planner,
  fields: readonly DType[],
): { each: number; groupSize: number } {
  const recordBytes = fields.reduce((sum, dtype) => sum + itemSize(dtype), 0);
  const each = recordBytes === 4 ? 15 : 7;
  const most = Math.min(TILE_BYTES / (recordBytes * each), info.limits.maxGroupSize);
  const wanted = Math.max(profile.groupSize, FEWEST_THREADS);
  return { each, groupSize: Math.min(wanted, floorToPowerOfTwo(most)) };
}

/** The length of a row once each of its runs of `span` is cut to `kept`. */
const cutTo = (length: number, span: number, kept: number): number =>
  Math.floor(length / span) * kept + Math.min(length % span, kept);

/** Matrices of `fields`, of which `keys` gives the first. One more gets each key's column. */
function sortRecords(
  planner: Planner,
  keys: readonly GpuArray[],
  fields: readonly DType[],
  precedes: Precedes,
  count: number,
): readonly GpuArray[] {
  const [rows, width] = keys[0].shape;
  const { each, groupSize } = tileFor(planner, fields);
  const tileSize = groupSize * each;
  const passOver = (input: readonly GpuArray[], span: number): Pass => {
    const [length, kept] = [input[0].shape[1], Math.min(span, count)];
    const shape = [rows, cutTo(length, span, kept)];
    const output = fields.map((dtype) => planner.allocate(shape, dtype));
    return { input, output, runs: ceilDiv(length, span), kept };
  };

  const levels = Math.ceil(Math.log2(Math.min(ceilDiv(width, each), groupSize)));
  let pass = passOver(keys, each * 2 ** levels);
  planner.launch(sortTiles, {
    args: { ...pass, levels },
    spec: { precedes, each },
    groups: ceilDiv(rows * pass.runs * 2 ** levels, groupSize),
    groupSize,
  });
  while (pass.runs > 1) {
    const length = pass.kept;
    pass = passOver(pass.output, 2 * length);
    const tiles = ceilDiv(Math.min(pass.kept, pass.output[0].shape[1]), tileSize);
    const cuts = planner.allocate([rows, pass.runs, tiles + 1], indexDTypeFor(planner, width));
    const args = { ...pass, length, tiles, tileSize, cuts };
    findCuts(planner, cuts.size, args, precedes);
    const groups = rows * pass.runs * tiles;
    planner.launch(mergeRuns, { args, spec: { precedes, each }, groups, groupSize });
  }
  return pass.output;
}

/**
 * The least `count` keys of each row in order, then the columns that they came from. `keys` has a
 * matrix for each field, and is not empty. A small `count` saves nearly all the merging.
 */
export function orderRows(
  planner: Planner,
  keys: readonly GpuArray[],
  count = keys[0].shape[1],
): readonly GpuArray[] {
  const fields = [...keys.map(({ dtype }) => dtype), indexDTypeFor(planner, keys[0].shape[1])];
  return sortRecords(planner, keys, fields, byLeadingFields, count);
}

/** Each row of a matrix that is not empty, in order. Carrying no columns halves the traffic. */
export const sortRows = (planner: Planner, codes: GpuArray, precedes: Precedes): GpuArray =>
  sortRecords(planner, [codes], [codes.dtype], precedes, codes.shape[1])[0];
