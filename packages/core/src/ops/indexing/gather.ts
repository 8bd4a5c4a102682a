// The kernel that copies selected elements out of an array.
import type { GpuArray } from "../../api/array.js";
import { asOneStep, type Planner } from "../../api/context.js";
import { CHECKED, type FaultLogArgument } from "../../api/launch.js";
import { when } from "../../ir/control.js";
import { unravel } from "../../ir/tensor.js";
import { apartFrom } from "../../kernels/map.js";
import { runWidth, spread, withLayout } from "../../kernels/operands.js";
import { sweep } from "../../kernels/sweep.js";
import { accessAlong } from "../../layout/access.js";
import { ceilDiv, range, sizeOf } from "../../layout/shape.js";
import { collapse, inMemoryOrder, pickAxes } from "../../layout/strides.js";
import { alignedTo, distanceTo, selectionOf, type Selection, type Span } from "./selection.js";

interface Args extends Selection {
  readonly indices: GpuArray;
  readonly output: GpuArray;
  readonly length: number;
  readonly gap: number;
  readonly checker: FaultLogArgument;
}

/** Loads wait for their index, so a thread needs several in flight to keep memory busy. */
const PARTS = 4;

/**
 * Long rows are taken in slabs of this many runs, one slab of every row before the next. Where an
 * index repeats, its slab is then still in the cache.
 */
const SLAB = 128;

/** Each item is `parts` runs of `width` neighbours, `gap` apart in a row, that share one index. */
const gather = sweep<Args, { readonly width: number; readonly parts: number }>({
  name: "gather",
  fills: true,
  visit(item, { base, along, indices, output, length, gap, checker }, { width, parts }) {
    const outer = range(output.geometry.rank - 1).map((axis) => output.length(axis));
    const rowLength = output.length(-1);
    const inSlabs = parts > 1 ? [rowLength] : [];
    const place = unravel(item.mul(width), [...inSlabs, ...outer, gap]);
    const at = place.slice(inSlabs.length);
    const first = at[outer.length].add(parts > 1 ? place[0].mul(gap).mul(parts) : 0);
    const { index, isValid } = checker.check(indices.at(...at), length);
    when(isValid, () => {
      const columns = range(parts).map((part) => first.add(gap.mul(part)));
      const runs = columns.map((column) => {
        const inside = at.with(-1, column.min(rowLength.sub(width)));
        const position = base.locate(inside).add(distanceTo(along, index));
        return base.loadRun(position, width, -1, width > 1 ? "vector" : "strided");
      });
      for (const [part, column] of columns.entries()) {
        when(column.lt(rowLength), () =>
          output.storeRun(output.locate(at.with(-1, column)), runs[part]),
        );
      }
    });
  },
});

/** Fills `output` from a selection and indices that broadcast to it, and do not overlap it. */
function gatherInto(
  planner: Planner,
  { base, along }: Selection,
  indices: GpuArray,
  output: GpuArray,
): void {
  const order = inMemoryOrder(output, range(output.ndim));
  const arrays = [base, indices, output];
  const layouts = collapse(arrays.map((x) => pickAxes(spread(planner, x, output.shape), order)));
  const [from, by, to] = arrays.map((x, i) => withLayout(planner, x, layouts[i]));

  if (output.size === 0) return;
  const last = to.ndim - 1;
  const fits = (width: number): boolean =>
    by.strides[last] === 0 &&
    [to.shape[last], ...along.layout.strides].every((n) => n % width === 0) &&
    [from, to].every((x) => accessAlong(x, last, width) === "vector");
  const width = [runWidth(planner, [base, output]), planner.profile.vectorWidth].find(fits) ?? 1;
  const length = sizeOf(along.layout.shape);
  const runs = to.shape[last] / width;
  const parts = by.strides[last] === 0 && runs >= PARTS ** 2 ? PARTS : 1;
  const slabs = parts > 1 ? ceilDiv(runs, SLAB) : 1;
  const gap = ceilDiv(runs, slabs * parts) * width;
  const args = { base: from, along, indices: by, output: to, length, gap, checker: CHECKED };
  gather(planner, (slabs * sizeOf(to.shape.slice(0, -1)) * gap) / width, args, { width, parts });
}

/** Fills `output` with what each of `indices` selects over `span`. Any of them may overlap. */
export const takeInto = /* @__PURE__ */ asOneStep(function (
  planner: Planner,
  x: GpuArray,
  indices: GpuArray,
  span: Span,
  output: GpuArray,
): void {
  const [source, by] = [x, indices].map((input) => apartFrom(planner, input, [output]));
  gatherInto(planner, selectionOf(planner, source, span, by.shape), alignedTo(by, x, span), output);
});

/** As `takeInto`, but each line along `axis` has indices of its own. */
export const takeAlongInto = /* @__PURE__ */ asOneStep(function (
  planner: Planner,
  x: GpuArray,
  indices: GpuArray,
  axis: number,
  output: GpuArray,
): void {
  const [source, by] = [x, indices].map((input) => apartFrom(planner, input, [output]));
  gatherInto(planner, selectionOf(planner, source, { first: axis, count: 1 }, [1]), by, output);
});
