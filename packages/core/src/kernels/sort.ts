// The sort engine: a stable sort of each row of some matrices, which are contiguous and not empty.
// Its kernels see only unsigned fields, so a few programs serve every dtype, layout and direction.
import type { GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import { itemSize, type DType } from "../dtype/dtypes.js";
import { indexDTypeFor } from "./operands.js";
import { byLeadingFields, PLAIN_ORDER, type KeyOrder } from "./sort-keys.js";
import { mergePasses, mergeSort } from "./sort-merge.js";
import { beatsMerging, radixSort } from "./sort-radix.js";

/** Sorts by whichever way is quicker. Only merging can compare several fields. */
function sortRecords(
  planner: Planner,
  given: readonly GpuArray[],
  fields: readonly DType[],
  { precedes, keyOf }: KeyOrder,
  bits = 8 * itemSize(fields[0]),
): readonly GpuArray[] {
  const merges = mergePasses(planner, given[0].shape[1], fields);
  return given.length === 1 && beatsMerging(planner, fields[0], bits, merges)
    ? radixSort(planner, given[0], fields, keyOf, bits)
    : mergeSort(planner, given, fields, precedes);
}

/**
 * The keys of each row in order, then the columns that they came from. `keys` has a matrix for each
 * field. A single field that is known to fit in fewer `bits` sorts sooner.
 */
export function orderRows(
  planner: Planner,
  keys: readonly GpuArray[],
  bits?: number,
): readonly GpuArray[] {
  const fields = [...keys.map(({ dtype }) => dtype), indexDTypeFor(planner, keys[0].shape[1])];
  return sortRecords(planner, keys, fields, { ...PLAIN_ORDER, precedes: byLeadingFields }, bits);
}

/** As `orderRows`, but carrying no columns halves the traffic. */
export function sortRows(
  planner: Planner,
  codes: readonly GpuArray[],
  order = PLAIN_ORDER,
  bits?: number,
): readonly GpuArray[] {
  const fields = codes.map(({ dtype }) => dtype);
  return sortRecords(planner, codes, fields, order, bits);
}
