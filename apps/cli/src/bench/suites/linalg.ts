// Batches of tiny and of small matrices, and single large ones.
import { decomposing, type Decomposition } from "../families/linalg.js";
import type { Workload } from "../workload.js";
import type { Scale } from "./scale.js";
import { aim, cuda, shares } from "./targets.js";

const aimed = (
  ratios: Partial<Record<Decomposition, number>>,
  count: number,
  m: number,
  n = m,
): Workload[] =>
  Object.entries(ratios).map(([operation, ratio]) =>
    aim(decomposing(operation as Decomposition, count, m, n), cuda(ratio), shares(0.7)),
  );

export const linalg = ({ side, count }: Scale): Workload[] => [
  ...aimed({ cholesky: 20, solve: 15, inv: 5 }, count(2 ** 20), 3),
  ...aimed({ eigh: 5, svd: 100 }, count(16_384), 3),
  ...aimed({ cholesky: 3, solve: 2, eigh: 1 }, count(16_384), 32),
  ...aimed({ qr: 500 }, count(1024), 32),
  ...aimed({ svd: 1.5 }, count(4096), 32),
  ...aimed({ cholesky: 0.6, solve: 0.7, eigh: 0.4, svd: 1 }, 1, side(512)),
  ...aimed({ cholesky: 0.6, solve: 0.6, qr: 0.6 }, 1, side(4096)),
  ...aimed({ eigh: 0.3, svd: 1 }, 1, side(2048)),
  ...aimed({ qr: 2 }, 1, side(2 ** 20), side(64)),
  ...aimed({ svd: 1 }, 1, side(65_536), side(128)),
];
