import { argmin, cdist, type GpuArray } from "@gpuarray/core";

/** For each row of `queries`, the index of the closest row of `known`. */
export function nearestNeighbours(
  queries: GpuArray<"float32">,
  known: GpuArray<"float32">,
): GpuArray<"int32"> {
  using distances = cdist(queries, known, { metric: "sqeuclidean" });
  return argmin(distances, { axis: 1 });
}
