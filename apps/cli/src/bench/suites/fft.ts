// Rows of each kind of length, and transforms that take several passes.
import { transforming } from "../families/fft.js";
import type { Workload } from "../workload.js";
import type { Scale } from "./scale.js";
import { aim, cuda, shares } from "./targets.js";

const aimed = (ratio: number, ...args: Parameters<typeof transforming>): Workload =>
  aim(transforming(...args), cuda(ratio), shares(0.7));

export const fft = ({ side, count }: Scale): Workload[] => [
  aimed(0.95, "fft", [count(32_768), 1024]),
  aimed(0.9, "fft", [count(32_768), 1000]),
  aimed(0.8, "fft", [count(32_768), 1009]),
  aimed(0.8, "fft", [count(2 ** 24)]),
  aimed(0.8, "fft2", [side(4096), side(4096)]),
  aimed(0.8, "fftn", [side(256), side(256), 256]),
  aimed(0.9, "rfft", [count(65_536), 1024]),
];
