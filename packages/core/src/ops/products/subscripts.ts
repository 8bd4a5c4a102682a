// Reads einsum's notation, such as "...ij,jk->...ik".
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { checkShape, range, type Shape } from "../../layout/shape.js";
import type { Label } from "./order.js";

/** A label for each axis of each operand and of the result. */
export interface Labelling {
  readonly inputs: readonly (readonly Label[])[];
  readonly output: readonly Label[];
  /** The result's. */
  readonly shape: Shape;
}

const ELLIPSIS = "...";

/** The axes under an ellipsis broadcast from the right, so they are numbered from there. */
const unnamed = (count: number): Label[] => range(count).map((axis) => axis - count);

const expanded = (tokens: readonly string[], count: number): Label[] =>
  tokens.flatMap((token) => (token === ELLIPSIS ? unnamed(count) : [token]));

const bad = (subscripts: string, cause: string): ArgumentError =>
  new ArgumentError(`einsum: in ${show(subscripts)}, ${cause}.`);

function tokensOf(subscripts: string, term: string): string[] {
  const tokens: string[] = term.match(/\.\.\.|\S/gu) ?? [];
  const stray = tokens.find((token) => token !== ELLIPSIS && !/^[a-zA-Z]$/.test(token));
  if (stray) throw bad(subscripts, `${show(stray)} is no label. Use a to z, A to Z, or "..."`);
  if (tokens.indexOf(ELLIPSIS) !== tokens.lastIndexOf(ELLIPSIS))
    throw bad(subscripts, `${show(term)} has more than one "...". Name the axes of the others`);
  return tokens;
}

function inputLabels(subscripts: string, term: string, shape: Shape): Label[] {
  const tokens = tokensOf(subscripts, term);
  const named = tokens.filter((token) => token !== ELLIPSIS).length;
  const labels = expanded(tokens, shape.length - named);
  if (labels.length === shape.length) return labels;
  throw new ShapeError(
    `einsum: ${show(term)} names ${named} axes, but its operand has shape ${show(shape)}. ` +
      `Give each axis a label, or write "..." for the rest.`,
  );
}

/** With no term for it, the result has the unnamed axes and then the labels used once, sorted. */
function outputLabels(subscripts: string, term: string | undefined, all: Label[]): Label[] {
  const count = new Set(all.filter((label) => typeof label === "number")).size;
  if (term === undefined) {
    const once = all.filter((label) => all.indexOf(label) === all.lastIndexOf(label));
    return [...unnamed(count), ...once.filter((label) => typeof label === "string").sort()];
  }
  const tokens = tokensOf(subscripts, term);
  if (count > 0 && !tokens.includes(ELLIPSIS))
    throw bad(subscripts, `the result needs "..." too. To sum over those axes, name them`);
  const labels = expanded(tokens, count);
  for (const [i, label] of labels.entries()) {
    if (!all.includes(label)) throw bad(subscripts, `no operand has the result's ${show(label)}`);
    if (labels.indexOf(label) < i) throw bad(subscripts, `the result has ${show(label)} twice`);
  }
  return labels;
}

/** Lengths broadcast between operands, but not within one. */
function lengthsOf(inputs: readonly Label[][], shapes: readonly Shape[]): Map<Label, number> {
  const lengths = new Map<Label, number>();
  for (const [i, labels] of inputs.entries()) {
    for (const [axis, label] of labels.entries()) {
      const length = shapes[i][axis];
      const isRepeat = labels.indexOf(label) < axis;
      const known = isRepeat ? shapes[i][labels.indexOf(label)] : (lengths.get(label) ?? 1);
      if (known !== length && (isRepeat || (known !== 1 && length !== 1))) {
        throw new ShapeError(
          `einsum: ${show(typeof label === "string" ? label : ELLIPSIS)} stands for lengths ${known} ` +
            `and ${length} in shapes ${shapes.map(show).join(" and ")}. ` +
            `They must be equal${isRepeat ? " along a diagonal" : ", or 1"}.`,
        );
      }
      if (length !== 1 || !lengths.has(label)) lengths.set(label, length);
    }
  }
  return lengths;
}

export function parseSubscripts(subscripts: string, shapes: readonly Shape[]): Labelling {
  const sides = subscripts.split("->");
  if (sides.length > 2) throw bad(subscripts, `there is more than one "->"`);
  const terms = sides[0].split(",");
  if (terms.length !== shapes.length)
    throw bad(subscripts, `there are terms for ${terms.length} arrays, but ${shapes.length} came`);
  const inputs = terms.map((term, i) => inputLabels(subscripts, term, shapes[i]));
  const output = outputLabels(subscripts, sides.at(1), inputs.flat());
  const lengths = lengthsOf(inputs, shapes);
  const shape = output.map((label) => lengths.get(label));
  return { inputs, output, shape: checkShape("einsum", shape) };
}
