// The kernel that copies selected elements out of an array.
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { CHECKED, type FaultLogArgument } from "../../api/launch.js";
import { when } from "../../ir/control.js";
import { apartFrom } from "../../kernels/map.js";
import { runWidth, spread, withLayout } from "../../kernels/operands.js";
import { coordinatesIn, sweep } from "../../kernels/sweep.js";
import { accessAlong } from "../../layout/access.js";
import { range, sizeOf } from "../../layout/shape.js";
import { collapse, inMemoryOrder, pickAxes } from "../../layout/strides.js";
import { alignedTo, distanceTo, selectionOf, type Selection, type Span } from "./selection.js";

interface Args extends Selection {
  readonly indices: GpuArray;
  readonly output: GpuArray;
  readonly length: number;
  readonly checker: FaultLogArgument;
}

/** Each item is a run of `width` neighbours that share one index. */
const gather = sweep<Args, { readonly width: number }>({
  name: "gather",
  fills: true,
  visit(run, { base, along, indices, output, length, checker }, { width }) {
    const at = coordinatesIn(output, run.mul(width));
    const { index, isValid } = checker.check(indices.at(...at), length);
    when(isValid, () => {
      const position = base.locate(at).add(distanceTo(along, index));
      output.storeRun(output.locate(at), base.loadRun(position, width, -1, "vector"));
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

  const [last, widest] = [to.ndim - 1, runWidth(planner, [base, output])];
  const isVectorised =
    by.strides[last] === 0 &&
    [to.shape[last], ...along.layout.strides].every((n) => n % widest === 0) &&
    [from, to].every((x) => accessAlong(x, last, widest) === "vector");
  const width = isVectorised ? widest : 1;
  const length = sizeOf(along.layout.shape);
  const args = { base: from, along, indices: by, output: to, length, checker: CHECKED };
  gather(planner, output.size / width, args, { width });
}

/** Fills `output` with what each of `indices` selects over `span`. Any of them may overlap. */
export function takeInto(
  planner: Planner,
  x: GpuArray,
  indices: GpuArray,
  span: Span,
  output: GpuArray,
): void {
  const [source, by] = [x, indices].map((input) => apartFrom(planner, input, [output]));
  gatherInto(planner, selectionOf(planner, source, span, by.shape), alignedTo(by, x, span), output);
}

/** As `takeInto`, but each line along `axis` has indices of its own. */
export function takeAlongInto(
  planner: Planner,
  x: GpuArray,
  indices: GpuArray,
  axis: number,
  output: GpuArray,
): void {
  const [source, by] = [x, indices].map((input) => apartFrom(planner, input, [output]));
  gatherInto(planner, selectionOf(planner, source, { first: axis, count: 1 }, [1]), by, output);
}
