// A short axis, such as x, y and z, is spelled out: each of its indices becomes operands of its own.
import { keyedBy, type Input } from "../api/launch.js";
import { constant } from "../ir/machine.js";
import { asData } from "../ir/tensor.js";
import { Accumulator, type Fold } from "../kernels/fold.js";
import type { Compute } from "../kernels/map.js";
import { settledFor } from "../kernels/probe.js";
import { range, sizeOf } from "../layout/shape.js";
import { pickAxes } from "../layout/strides.js";
import { isAlongRows, type Computation, type FoldRule, type Operand } from "./computation.js";
import { accumulatorsOf, jointFold, piecesOf } from "./folds.js";

const LONGEST_SHORT_AXIS = 4;

/** Each operand at index 0 of an axis, then each at index 1, and so on. */
function sliced<T extends Input>(
  operands: readonly Operand<T>[],
  axis: number,
  length: number,
): Operand<T>[] {
  return range(length).flatMap((index) =>
    operands.map(({ input, layout }) => {
      const others = pickAxes(layout, range(layout.shape.length).toSpliced(axis, 1));
      return { input, layout: { ...others, offset: layout.offset + index * layout.strides[axis] } };
    }),
  );
}

const evenly = <T>(items: readonly T[], count: number): T[][] =>
  piecesOf(items, Array<number>(count).fill(items.length / count));

/** A reduction over a short axis as a map, which can be computed wherever it is wanted. */
export function asMap(reduction: Computation): Computation | undefined {
  const { rule, kept, reduced, inputs, extras, isTiled } = reduction;
  const length = sizeOf(reduced);
  if (!("fold" in rule)) return undefined;
  const { fold, accumulator } = rule;
  // A product may be tensor cores' work, which rounds in its own way.
  const longest = isTiled && fold.product ? 1 : LONGEST_SHORT_AXIS;
  if (reduced.length > 1 || length > longest) return undefined;
  const folded = reduced.length > 0 ? sliced(inputs, kept.length, length) : inputs;
  const compute: Compute<unknown> = (values) => {
    const total = new Accumulator(fold, accumulator);
    for (const row of evenly(values.slice(0, folded.length), length)) total.add(row);
    const count = asData(constant(length, "int32"));
    return fold.finish(total.get(), { count, extras: values.slice(folded.length) });
  };
  return {
    ...reduction,
    work: undefined,
    rule: { compute: keyedBy([rule, length, inputs.length], compute) },
    reduced: [],
    inputs: [...folded, ...extras],
    extras: [],
    cost: length * reduction.cost,
    isTiled: false,
  };
}

/** A reduction whose last kept axis is short, as one with several results. They then share their work. */
export function acrossShortAxis(reduction: Computation): Computation | undefined {
  const { rule, kept, reduced, inputs, extras, outputs, isTiled } = reduction;
  const [axis, length] = [kept.length - 1, kept[kept.length - 1]];
  if (!("fold" in rule) || isTiled || axis < 0) return undefined;
  if (length * rule.accumulator.length > LONGEST_SHORT_AXIS) return undefined;
  const { fold, accumulator } = rule;
  const rules = Array<FoldRule>(length).fill(rule);
  const map: Fold["map"] = (values) =>
    evenly(values, length).flatMap((own) => fold.map(settledFor(fold.map, own)));
  const finish: Fold["finish"] = (joint, { count, extras: all }) =>
    accumulatorsOf(rules, joint).flatMap((own, i) =>
      fold.finish(own, { count, extras: evenly(all, length)[i] }),
    );
  const operands = sliced(inputs, axis, length);
  return {
    ...reduction,
    work: undefined,
    isRowwise: isAlongRows(operands, axis),
    rule: {
      fold: jointFold(rules, rules, { map, finish }, reduced.length === 1),
      accumulator: rules.flatMap(() => accumulator),
    },
    kept: kept.slice(0, axis),
    inputs: operands,
    extras: sliced(extras, axis, length),
    outputs: sliced(outputs, axis, length),
    cost: length * reduction.cost,
  };
}
