// Rows that are all alike, and rows of very uneven lengths.
import { laplacian, skewed, sparseProduct } from "../families/sparse.js";
import type { Workload } from "../workload.js";
import type { Scale } from "./scale.js";
import { aim, cuda, shares } from "./targets.js";

export function sparse({ side, count }: Scale): Workload[] {
  const [even, uneven] = [laplacian(side(2048)), skewed(count(2 ** 22), count(2 ** 25))];
  return [
    aim(sparseProduct(even), cuda(1.2), shares(0.7)),
    aim(sparseProduct(uneven), cuda(1), shares(0.7)),
    aim(sparseProduct(even, 32), cuda(2), shares(0.7)),
    aim(sparseProduct(uneven, 32), cuda(1.5), shares(0.7)),
  ];
}
