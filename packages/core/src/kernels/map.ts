// The elementwise engine: one kernel for any function of broadcast inputs, on any layout.
import { isGpuArray, type GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import type { Input, Template, Traced } from "../api/launch.js";
import { unravel } from "../ir/tensor.js";
import type { Value, ValueLike } from "../ir/value.js";
import { accessAlong, type Access } from "../layout/access.js";
import { coincide } from "../layout/overlap.js";
import { ceilDiv, range } from "../layout/shape.js";
import { collapse, inMemoryOrder, pickAxes, type Order } from "../layout/strides.js";
import { overlaps, runWidth, spread, withLayout } from "./operands.js";
import { settleScalars } from "./probe.js";

/** One element of each output, from one of each input. `extras` are not broadcast. */
export type Compute<Extras = undefined> = (
  values: Value[],
  extras: Traced<Extras>,
) => readonly ValueLike[];

interface Args {
  readonly input: readonly Input[];
  readonly output: readonly GpuArray[];
  readonly extras: unknown;
  /** Whole runs in all, and in each row of the last axis. */
  readonly runs: number;
  readonly runsPerRow: number;
}

interface Spec {
  readonly compute: Compute<unknown>;
  readonly width: number;
  readonly runsPerThread: number;
  readonly access: readonly Access[];
  /** Whether the only axis ends in part of a run. */
  readonly hasTail: boolean;
}

const mapTemplate: Template<Args, Spec> = {
  name: "map",
  fills: true,
  body(k, { input, output, extras, runs, runsPerRow }, spec) {
    const { width, runsPerThread, access } = spec;
    const last = output[0].geometry.rank - 1;

    const handle = (coordinates: Value[], count: number): void => {
      const loaded = input.map((source, i) =>
        source.loadRun(source.locate(coordinates), count, last, count > 1 ? access[i] : "strided"),
      );
      const lanes = range(count).map((lane) =>
        spec.compute(settleScalars(loaded.map((run) => run[lane])), extras),
      );
      for (const [i, tensor] of output.entries()) {
        const run = lanes.map((results) => results[i]);
        tensor.storeRun(tensor.locate(coordinates), run);
      }
    };
    const handleRun = (run: Value): void => {
      const lengths = [...range(last).map((axis) => output[0].length(axis)), runsPerRow];
      const coordinates = unravel(run, lengths);
      handle(coordinates.with(last, coordinates[last].mul(width)), width);
    };

    const span = k.groupSize * runsPerThread;
    const first = k.group.mul(span).add(k.thread);
    if (runsPerThread === 1) k.when(first.lt(runs), () => handleRun(first));
    else
      k.loop(
        { start: first, stop: k.group.add(1).mul(span).min(runs), step: k.groupSize },
        handleRun,
      );

    if (spec.hasTail) {
      k.when(first.eq(0), () => {
        k.loop({ start: runs.mul(width), stop: output[0].length(0) }, (i) => handle([i], 1));
      });
    }
  },
};

/**
 * Fills `outputs`, which have one shape, from `inputs` broadcast to it. Inputs may overlap the
 * outputs, but arrays among `extras` must not.
 */
export function mapInto<Extras = undefined>(
  planner: Planner,
  compute: Compute<Extras>,
  given: readonly Input[],
  outputs: readonly GpuArray[],
  extras?: Extras,
): void {
  const { shape, size, ndim } = outputs[0];
  const inputs = given.map((input) => apartFrom(planner, input, outputs, "unless aligned"));
  const order = inMemoryOrder(outputs[0], range(ndim));
  const spreads = [...inputs, ...outputs].map((input) =>
    pickAxes(spread(planner, input, shape), order),
  );
  if (size === 0) return;

  const layouts = collapse(spreads);
  const lengths = layouts[0].shape;
  const last = lengths.length - 1;
  const widest = runWidth(planner, [...inputs, ...outputs]);
  const isVectorised =
    (last === 0 || lengths[last] % widest === 0) &&
    layouts.slice(inputs.length).every((layout) => accessAlong(layout, last, widest) === "vector");
  const width = isVectorised ? widest : 1;
  const runs = Math.floor(size / width);
  const { groupSize, vectorsPerThread } = planner.profile;

  planner.launch(mapTemplate, {
    args: {
      input: inputs.map((input, i) => withLayout(planner, input, layouts[i])),
      output: outputs.map((output, i) => withLayout(planner, output, layouts[inputs.length + i])),
      extras,
      runs,
      runsPerRow: Math.floor(lengths[last] / width),
    },
    spec: {
      compute: compute as Compute<unknown>,
      width,
      runsPerThread: vectorsPerThread,
      access: inputs.map((_, i) => accessAlong(layouts[i], last, width)),
      hasTail: size % width !== 0,
    },
    groups: Math.max(1, ceilDiv(runs, groupSize * vectorsPerThread)),
  });
}

/** Each output is its input, converted to the output's dtype. */
export const passThrough: Compute = (values) => values;

export function copyOf<A extends GpuArray>(planner: Planner, x: A, order?: Order): A {
  const copy = planner.allocate(x.shape, x.dtype, order);
  mapInto(planner, passThrough, [x], [copy]);
  return copy as A;
}

/**
 * `input`, or a copy if writing `outputs` could change it. With `"unless aligned"`, an input that is
 * the output element for element needs no copy, because each thread reads its own before it writes.
 */
export function apartFrom<T extends Input>(
  planner: Planner,
  input: T,
  outputs: readonly GpuArray[],
  when: "always" | "unless aligned" = "always",
): T {
  if (!isGpuArray(input)) return input;
  const clashes = (output: GpuArray): boolean =>
    overlaps(input, output) &&
    (when === "always" || !coincide(spread(planner, input, output.shape), output));
  return outputs.some(clashes) ? copyOf(planner, input) : input;
}
