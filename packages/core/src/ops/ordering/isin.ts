import { checkArray, checkFlag, checkOptions, checkOut, run } from "../../api/arguments.js";
import { isGpuArray, type GpuArray, type MaybeArray, type OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result } from "../../api/inference.js";
import { ScalarArgument } from "../../api/launch.js";
import { fits, type Scalar } from "../../dtype/scalars.js";
import { unify } from "../../ir/coerce.js";
import { constant } from "../../ir/machine.js";
import type { Value } from "../../ir/value.js";
import { bisect } from "../../kernels/bisect.js";
import { mapInto, passThrough, type Compute } from "../../kernels/map.js";
import { resultArray } from "../../kernels/operands.js";
import { areEqual, precedes, sortKey } from "../../kernels/sort-keys.js";
import { readLists } from "../arrays/host-data.js";
import { uploadValues, type HostValues } from "../indexing/host-lists.js";
import { sortedAlong } from "./lines.js";

export interface IsinOptions<Out extends MaybeArray> extends OutOption<Out> {
  /** Marks the elements that are not among them instead. */
  readonly invert?: boolean;
}

const isAmong: Compute<{ sorted: GpuArray; invert: boolean }> = ([x], { sorted, invert }) => {
  const last = sorted.length(0).sub(1);
  const pairAt = (i: Value): Value[] => unify(sorted.at(i), x);
  const place = bisect(constant(0, last.dtype), last, (i) => {
    const [member, sought] = pairAt(i).map((own) => sortKey(own, "ascending"));
    return precedes(member, sought);
  });
  const [member, sought] = pairAt(place);
  return [areEqual(member, sought).xor(invert)];
};

function planIsin(
  planner: Planner,
  x: GpuArray,
  members: GpuArray,
  invert: boolean,
  out?: GpuArray,
): GpuArray {
  const result = resultArray(planner, out, x.shape, "bool");
  if (members.size === 0) {
    mapInto(planner, passThrough, [new ScalarArgument(invert)], [result]);
  } else {
    const sorted = sortedAlong(planner, members.reshape(members.size), 0);
    mapInto(planner, isAmong, [x], [result], { sorted, invert });
  }
  return result;
}

/** In `x`'s dtype, so that no large integer is rounded. Those that it cannot hold match nothing. */
function uploadMembers(x: GpuArray, members: unknown): GpuArray | undefined {
  if (isGpuArray(members)) return undefined;
  const { runs } = readLists("isin", members);
  // A detached typed array is empty, but has no iterator.
  const scalars = runs.flatMap((own) => (own.length > 0 ? Array.from<Scalar>(own) : []));
  return uploadValues(
    "isin",
    x,
    scalars.filter((value) => fits(value, x.dtype)),
    x.dtype,
  );
}

/** Whether each element of `x` equals any of `members`, which may have any shape. NaN equals nothing. */
export function isin<Out extends MaybeArray = undefined>(
  x: GpuArray,
  members: GpuArray | HostValues,
  options?: IsinOptions<Out>,
): Result<"bool", Out> {
  const name = "isin";
  const { invert = false, out } = checkOptions(name, options, ["invert", "out"]);
  using listed = uploadMembers(checkArray(name, "x", x), members);
  const given = listed ?? checkArray(name, "members", members);
  return run(
    name,
    planIsin,
    x,
    given,
    checkFlag(name, "invert", invert),
    checkOut(name, out),
  ) as Result<"bool", Out>;
}
