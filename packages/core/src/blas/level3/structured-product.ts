// The ways to multiply by a matrix of which one triangle is stored.
import type { GpuArray } from "../../api/array.js";
import { asOneStep, type Planner } from "../../api/context.js";
import { Positions } from "../../api/launch.js";
import { workingOf } from "../../dtype/promotion.js";
import { conjugate, realPart } from "../../ir/complex-parts.js";
import { mapInto, passThrough, type Compute } from "../../kernels/map.js";
import { withLayout } from "../../kernels/operands.js";
import { stridedSource, tileInto } from "../../kernels/pairwise.js";
import {
  multiplyInto,
  ONE,
  productFold,
  scaling,
  swapLastAxes,
  ZERO,
  type Factor,
} from "../../kernels/product.js";
import { applyTransposition } from "../conjugate.js";
import type { Matrix } from "../formats.js";
import { openMirrored, openTriangular } from "./panels.js";

/** `target = alpha · matrix · source + beta · target`, where nothing overlaps `target`. A triangle's `beta` is 0. */
interface Product {
  readonly matrix: Matrix;
  readonly source: GpuArray;
  readonly target: GpuArray;
  readonly alpha: Factor;
  readonly beta: Factor;
}

/** Reads the matrix as it is stored, which only the tile kernel can. */
function multiplyAsStored(
  planner: Planner,
  { matrix, source, target, alpha, beta }: Product,
): void {
  const { data, ...traits } = matrix;
  tileInto(planner, productFold, {
    sources: [
      {
        array: data.broadcastTo([...target.shape.slice(0, -2), matrix.rows, matrix.rows]),
        settings: traits,
        open: matrix.structure === "triangular" ? openTriangular : openMirrored,
      },
      stridedSource(swapLastAxes(source)),
    ],
    depth: matrix.rows,
    outputs: [target],
    extras: scaling(alpha, beta, target),
  });
}

/** `inside` is how far an element lies inside the stored triangle. */
const MIRRORS: Readonly<Record<string, Compute>> = {
  symmetric: ([own, across, inside]) => [inside.lt(0).select(across, own)],
  hermitian: ([own, across, inside]) => [
    inside.eq(0).select(realPart(own), inside.lt(0).select(conjugate(across), own)),
  ],
};

function multiplyMirrored(
  planner: Planner,
  { matrix, source, target, alpha, beta }: Product,
): void {
  const { data, structure, rows, above } = matrix;
  const dense = planner.allocate(data.shape, data.dtype);
  const inside = new Positions({
    shape: [rows, rows],
    strides: above ? [-1, 1] : [1, -1],
    offset: 0,
  });
  mapInto(planner, MIRRORS[structure], [data, swapLastAxes(data), inside], [dense]);
  multiplyInto(planner, dense, source, target, alpha, beta);
}

/**
 * Zeros must not meet the other factor, so the blocks on the diagonal are read as they are stored.
 * The rest of the triangle is cut into ever larger squares.
 */
function multiplyTriangle(planner: Planner, product: Product, side: number): void {
  const { matrix, source, target, alpha } = product;
  const { data, rows, above, below, isConjugated } = matrix;
  const dtype = workingOf(target.dtype);
  const sums = dtype === target.dtype ? target : planner.allocate(target.shape, dtype);

  const multiplyBlocks = (first: number, count: number, length: number): void => {
    const blocksOf = (x: GpuArray, isSquare = false): GpuArray => {
      const [down, across] = x.strides.slice(-2);
      const step = isSquare ? down + across : down;
      return withLayout(planner, x, {
        shape: [...x.shape.slice(0, -2), count, length, isSquare ? length : x.shape[x.ndim - 1]],
        strides: [...x.strides.slice(0, -2), length * step, down, across],
        offset: x.offset + first * step,
      });
    };
    const [own, reach] = [
      { rows: length, columns: length },
      { above: above && length - 1, below: below && length - 1 },
    ];
    const blocks = { ...matrix, ...own, ...reach, data: blocksOf(data, true) };
    multiplyAsStored(planner, {
      matrix: blocks,
      source: blocksOf(source),
      target: blocksOf(sums),
      alpha,
      beta: ZERO,
    });
  };
  const rest = rows % side;
  multiplyBlocks(0, (rows - rest) / side, side);
  if (rest > 0) multiplyBlocks(rows - rest, 1, rest);

  for (let half = side; half < rows; half *= 2) {
    for (let middle = half; middle < rows; middle += 2 * half) {
      const halves = [
        { start: middle - half, stop: middle },
        { start: middle, stop: middle + half },
      ];
      const [to, from] = above ? halves : halves.reverse();
      const square = data.slice("...", to, from);
      const left = isConjugated ? applyTransposition(swapLastAxes(square), "conjugate") : square;
      multiplyInto(
        planner,
        left,
        source.slice("...", from, ":"),
        sums.slice("...", to, ":"),
        alpha,
        ONE,
      );
    }
  }
  if (sums !== target) mapInto(planner, passThrough, [sums], [target]);
}

export const multiplyStructured = /* @__PURE__ */ asOneStep(function (
  planner: Planner,
  product: Product,
): void {
  const { matrix, target } = product;
  // From a few tiles on, the device's fastest product repays the launches that prepare for it.
  const tile = planner.profile.tileThreads * planner.profile.tileResults;
  const isLarge =
    matrix.rows >= 4 * tile && target.shape[target.ndim - 1] >= tile && target.size > 0;
  if (!isLarge) multiplyAsStored(planner, product);
  else if (matrix.structure === "triangular") multiplyTriangle(planner, product, 2 * tile);
  else multiplyMirrored(planner, product);
});
