import { checkArray, viewOf } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import { range } from "../../layout/shape.js";
import { elementAlone, elementCells } from "./elements.js";

// NumPy's default print options.
const THRESHOLD = 1000;
const EDGE_ITEMS = 3;
const LINE_WIDTH = 75;

/** How many items of an axis are printed, and whether those in the middle are left out. */
interface Shown {
  readonly count: number;
  readonly isCut: boolean;
}

/** A view of just the printed elements: each cut axis becomes two, for which end and where in it. */
function edgesOf(x: GpuArray, axes: readonly Shown[]): GpuArray {
  return viewOf("format", x, {
    shape: axes.flatMap(({ count, isCut }) => (isCut ? [2, EDGE_ITEMS] : [count])),
    strides: x.strides.flatMap((stride, axis) =>
      axes[axis].isCut ? [(x.shape[axis] - EDGE_ITEMS) * stride, stride] : [stride],
    ),
    offset: x.offset,
  });
}

function wrap(words: readonly string[], width: number): string[] {
  const lines = [words[0]];
  for (const word of words.slice(1)) {
    const line = lines[lines.length - 1];
    const fits = line.length + 1 + word.length <= width;
    lines.splice(-1, 1, ...(fits ? [`${line} ${word}`] : [line.trimEnd(), word]));
  }
  return lines;
}

/** Row-major cells in nested brackets, from axis `depth` inward. */
function nest(cells: readonly string[], axes: readonly Shown[], depth: number): string {
  const { count, isCut } = axes[depth];
  const inner = axes.length - depth - 1;
  const step = cells.length / count;
  const items = range(count).map((i) =>
    inner === 0 ? cells[i] : nest(cells.slice(i * step, (i + 1) * step), axes, depth + 1),
  );
  if (isCut) items.splice(EDGE_ITEMS, 0, "...");
  // Each axis takes a column for its opening bracket, and one for its closing one.
  const lines = inner === 0 ? wrap(items, LINE_WIDTH - 2 * axes.length) : items;
  return `[${lines.join("\n".repeat(Math.max(1, inner)) + " ".repeat(depth + 1))}]`;
}

/**
 * The elements as NumPy's `print` shows them. Above 1000 elements only the first and last three
 * along each axis are shown, and only those are read from the device.
 */
export async function format(x: GpuArray): Promise<string> {
  const { dtype, shape, size } = checkArray("format", "x", x);
  const axes = shape.map((length) => {
    const isCut = size > THRESHOLD && length > 2 * EDGE_ITEMS;
    return { count: isCut ? 2 * EDGE_ITEMS : length, isCut };
  });
  const data = await edgesOf(x, axes).data();
  if (size === 0) return "[]";
  return shape.length === 0 ? elementAlone(data, dtype) : nest(elementCells(data, dtype), axes, 0);
}
