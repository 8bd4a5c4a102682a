// The rule of every map: another map, which computes the function again and goes back through it.
import { INTERNALS, isGpuArray, type GpuArray } from "../../../api/array.js";
import type { Planner } from "../../../api/context.js";
import { keyedBy, type Input } from "../../../api/launch.js";
import { isFloat, type DType } from "../../../dtype/dtypes.js";
import { workingOf } from "../../../dtype/promotion.js";
import type { Value } from "../../../ir/value.js";
import { flatten, localsRead } from "../../../ir/walk.js";
import type { Compute } from "../../../kernels/map.js";
import { probe, settledFor, stepsTo, unknownValue } from "../../../kernels/probe.js";
import type { Shape } from "../../../layout/shape.js";
import { cotangentOf } from "../scalar/derivation.js";
import type { Pullback } from "../step.js";
import { planMapped } from "./arrays.js";

type Cotangents = readonly (GpuArray | undefined)[];

/** A map over `shape`. Its function must settle its own scalars, and be keyed by its structure. */
export interface Mapping {
  readonly forward: Compute;
  readonly inputs: readonly Input[];
  readonly shape: Shape;
}

/** A function with its scalars settled as the engines would, and its extras given. */
export const standalone = <Extras>(
  compute: Compute<Extras>,
  extras?: Parameters<typeof compute>[1],
): Compute =>
  keyedBy([compute, extras], (values) => compute(settledFor(compute, values), extras as never));

/** The operands that a cotangent is computed from, and whether it is simply the one of those. */
interface Needs {
  readonly used: readonly number[];
  readonly isCopy: boolean;
}

function needsOf(
  backward: (values: Value[]) => Value | undefined,
  values: Value[],
): Needs | undefined {
  let result: Value[] = [];
  const steps = stepsTo(() => (result = [backward(values) ?? []].flat()));
  if (result.length === 0) return undefined;
  const read = new Set([...flatten(steps).flatMap(localsRead), ...result[0].parts]);
  const used = values.flatMap((x, i) =>
    x.untyped || x.parts.some((part) => read.has(part)) ? [i] : [],
  );
  return { used, isCopy: steps.length === 0 && result[0].parts[0].kind === "local" };
}

/** The cotangent of the chosen inputs, which are one array, before any sum over broadcast axes. */
function planPull(
  planner: Planner,
  { forward, inputs, shape }: Mapping,
  cotangents: Cotangents,
  isChosen: readonly boolean[],
): GpuArray | void {
  const x = inputs[isChosen.indexOf(true)] as GpuArray;
  const isGiven = cotangents.map((cotangent) => cotangent !== undefined);
  const operands = [...inputs, ...cotangents.filter(isGpuArray)];
  const backward = (values: Value[]): Value | undefined => {
    const given = values.slice(isChosen.length);
    return cotangentOf(
      values[isChosen.indexOf(true)],
      (own) =>
        forward(
          isChosen.map((is, i) => (is ? own : values[i])),
          undefined,
        ),
      isGiven.map((is) => (is ? given.shift() : undefined)),
    );
  };
  const structure = [forward, isChosen, isGiven];
  const { needs } = probe(planner, ["pull", structure], operands, (values) => ({
    needs: needsOf(backward, values),
  }));
  if (!needs || !isFloat(x.dtype)) return undefined;
  const { used, isCopy } = needs;
  const taken = used.map((i) => operands[i]);
  if (isCopy) return taken.find(isGpuArray);

  // What the derivative does not read is left out, so that it need not be kept.
  const dtypes = operands.map((own): DType => (isGpuArray(own) ? own.dtype : "int32"));
  const compute: Compute = (values) => [
    backward(dtypes.map((dtype, i) => values[used.indexOf(i)] ?? unknownValue(dtype))) as Value,
  ];
  return planMapped(
    planner,
    keyedBy([structure, used, dtypes], compute),
    taken,
    shape,
    workingOf(x.dtype),
  );
}

export const pullThrough = (
  operation: string,
  mapping: Mapping,
  cotangents: Cotangents,
  x: GpuArray,
): GpuArray | undefined =>
  x[INTERNALS].context.run(`grad(${operation})`, planPull, [
    mapping,
    cotangents,
    mapping.inputs.map((input) => input === x),
  ]) ?? undefined;

export function pullMap(
  back: Pullback,
  compute: Compute<unknown>,
  inputs: readonly Input[],
  extras: unknown,
): void {
  const { shape } = back.results[0];
  const mapping = { forward: standalone(compute, extras), inputs, shape };
  for (const x of back.dependents.filter(({ dtype }) => dtype !== "bool")) {
    // An integer gets nothing, but it is an error for it to carry the bits of a float.
    const cotangent = pullThrough(back.operation, mapping, back.cotangents, x);
    back.give(x, () => cotangent);
  }
}
