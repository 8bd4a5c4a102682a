// Going backwards: the cotangents of what memory holds. Each is kept with the view that it came by,
// so that it reaches the step that wrote there as a view too, and fusion need store none of them.
import { viewOf } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { DType } from "../../dtype/dtypes.js";
import { workingOf } from "../../dtype/promotion.js";
import { mappingOf, through } from "../../graph/mapping.js";
import { coincide, extent, mayOverlapItself } from "../../layout/overlap.js";
import { broadcastShapes, range } from "../../layout/shape.js";
import { broadcast, collapse, inMemoryOrder, pickAxes, type Layout } from "../../layout/strides.js";
import { addAt } from "../../ops/indexing/put.js";
import type { Variable } from "./dependence.js";
import { Regions } from "./regions.js";
import { inDType, positions } from "./rules/arrays.js";

/** `values` has the shape of `layout`, which has no two elements in one place. */
interface Part {
  readonly layout: Layout;
  readonly values: GpuArray;
  /** Whether it mirrors a whole stretch of memory in an array of its own, which later steps change. */
  readonly isMirror?: true;
}

const moved = ({ shape, strides, offset }: Layout, by: number): Layout => ({
  shape,
  strides,
  offset: offset + by,
});

/** The values of a part at a view that lies inside it, if strides can express that. */
function valuesAt({ layout, values }: Part, view: Layout): GpuArray | undefined {
  const axes = inMemoryOrder(layout, range(layout.shape.length));
  const [from, own] = collapse([layout, values].map((each) => pickAxes(each, axes)));
  const mapping = mappingOf(view, from);
  return mapping && viewOf("grad", values, { shape: view.shape, ...through(mapping, own) });
}

const mirrorAt = ({ layout, values }: Part, view: Layout): GpuArray =>
  viewOf("grad", values, moved(view, -layout.offset));

function blankMirror({ device }: GpuArray, views: readonly Layout[], dtype: DType): Part {
  const ends = views.flatMap(extent).sort((a, b) => a - b);
  const [offset, length] = [ends[0], ends[ends.length - 1] - ends[0] + 1];
  const layout = { shape: [length], strides: [1], offset };
  return { layout, values: device.zeros(length, { dtype }), isMirror: true };
}

/** One part for several, which also covers `x`. */
function merged(parts: readonly Part[], x: GpuArray): Part {
  const views = [x, ...parts.map(({ layout }) => layout)];
  const holdsAll = ({ layout, isMirror }: Part): boolean =>
    isMirror === true && views.every((view) => mappingOf(view, layout));
  const mirror = parts.find(holdsAll) ?? blankMirror(x, views, workingOf(x.dtype));
  for (const { layout, values } of parts.filter((part) => part !== mirror)) {
    const out = mirrorAt(mirror, layout);
    out.add(values, { out });
  }
  return mirror;
}

/** For a view such as a sliding window, whose elements share places. */
function scattered(x: GpuArray, { layout, values }: Part): Part {
  const mirror = blankMirror(x, [layout], workingOf(x.dtype));
  const places = positions(x, layout.shape, moved(layout, -mirror.layout.offset));
  addAt(mirror.values, places, values);
  return mirror;
}

/** A cotangent, summed over the axes along which `x` is broadcast. */
function partFor(x: GpuArray, cotangent: GpuArray): Part {
  const shape = broadcastShapes("grad", [x.shape, cotangent.shape]);
  const { strides, offset } = broadcast("grad", x, shape);
  const axis = range(shape.length).filter((own) => strides[own] === 0 && shape[own] !== 1);
  const terms = cotangent.broadcastTo(shape);
  const dtype = workingOf(terms.dtype);
  const values = axis.length > 0 ? terms.sum({ axis, keepdims: true, dtype }) : terms;
  const part = { layout: { shape: values.shape, strides, offset }, values };
  return mayOverlapItself(part.layout) ? scattered(x, part) : part;
}

const added = (a: GpuArray, b: GpuArray): GpuArray => inDType(a, workingOf(a.dtype)).add(b);

export class Cotangents {
  readonly #parts = new Regions<Variable, Part>();

  add(variable: Variable, x: GpuArray, cotangent: GpuArray): void {
    const part = partFor(x, cotangent);
    const { layout } = part;
    // Adding at once lets the terms of a long sum be freed.
    const same = this.#parts.remove(
      variable,
      layout,
      (other) => !other.isMirror && coincide(other.layout, layout),
    );
    const values = [...same, part].map((own) => own.values).reduce(added);
    this.#parts.add(variable, layout, same.length > 0 ? { layout, values } : part);
  }

  reach(variable: Variable, x: GpuArray): boolean {
    return this.#parts.meets(variable, x);
  }

  /** The cotangent of what a step wrote to `x`. With `clears`, what was there before must not get it too. */
  take(variable: Variable, x: GpuArray, clears: boolean): GpuArray | undefined {
    const touching = this.#parts.remove(variable, x);
    if (touching.length === 0) return undefined;
    const larger = touching.filter(({ values }) => values.size > x.size);
    const views = touching.map((part) => valuesAt(part, x));
    if (
      views.every((view) => view !== undefined) &&
      larger.every(({ isMirror }) => !clears && !isMirror)
    ) {
      for (const part of larger) this.#parts.add(variable, part.layout, part);
      return inDType(views.reduce(added), x.dtype);
    }
    const mirror = merged(touching, x);
    const view = mirrorAt(mirror, x);
    if (mirror.values.size === x.size) return inDType(view, x.dtype);
    this.#parts.add(variable, mirror.layout, mirror);
    const cotangent = view.astype(x.dtype);
    if (clears) view.assign(0);
    return cotangent;
  }
}
