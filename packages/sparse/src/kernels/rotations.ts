// GMRES's small least-squares problem, kept triangular by Givens rotations. One thread does a step.
import {
  conj,
  finfo,
  hypot,
  isfinite,
  kernel,
  type ComplexDType,
  type FloatDType,
} from "@gpuarray/core";
import { variants } from "./variants.js";

/** A pivot within so many roundings of its column is noise: the matrix is singular there. */
const NOISE = 4;

/**
 * Takes in a column of the Hessenberg matrix: `column` down to the diagonal, and `below` under it.
 * `target` is the rotated right side, whose last element so far is the residual's length.
 */
export const rotate = variants((dtype: FloatDType | ComplexDType) => {
  const { dtype: real, eps } = finfo(dtype);
  return kernel({
    name: "gmres",
    params: {
      column: { dtype },
      below: { dtype: real, rank: 0 },
      goal: { dtype: real, rank: 0 },
      triangle: { dtype, rank: 2, access: "readwrite" },
      rotations: { dtype, rank: 2, access: "readwrite" },
      target: { dtype, access: "readwrite" },
      progress: { dtype: "int32", access: "readwrite" },
    },
    groupSize: 1,
    checked: false,
    body(k, { column, below, goal, triangle, rotations, target, progress }) {
      k.when(progress.get(1), () => {
        const j = column.size.sub(1);
        const [diagonal, largest] = [k.variable(column.get(0)), k.variable(0, real)];
        k.loop(j, (i) => {
          const [cosine, sine] = [rotations.get([i, 0]), rotations.get([i, 1])];
          const [upper, lower] = [diagonal.get(), column.get(i.add(1))];
          const settled = conj(cosine).mul(upper).add(sine.mul(lower));
          triangle.set([i, j], settled);
          largest.set(largest.get().max(settled.abs()));
          diagonal.set(cosine.mul(lower).sub(sine.mul(upper)));
        });

        const pivot = hypot(diagonal.get().abs(), below.get([]));
        progress.set(1, 0);
        k.when(isfinite(pivot).and(pivot.gt(largest.get().mul(NOISE * eps))), () => {
          const [cosine, sine] = [diagonal.get().div(pivot), below.get([]).div(pivot)];
          const [reached, left] = [conj(cosine), sine.neg()].map((x) => x.mul(target.get(j)));
          rotations.set([j, 0], cosine);
          rotations.set([j, 1], sine);
          triangle.set([j, j], pivot);
          target.set(j, reached);
          target.set(j.add(1), left);
          progress.set(0, column.size);
          progress.set(1, left.abs().gt(goal.get([])));
        });
      });
    },
  });
});
