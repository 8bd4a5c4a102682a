// float64 in software, beside a device's own.
import { add, hyperbolicTangent } from "../families/elementwise.js";
import { matmul } from "../families/products.js";
import { sum } from "../families/reductions.js";
import { input } from "../inputs.js";
import type { Workload } from "../workload.js";
import type { Scale } from "./scale.js";
import { aim } from "./targets.js";

const runner = "webgpu-software";

export function float64({ side }: Scale): Workload[] {
  const [large, small] = [side(8192), side(2048)].map((n) => input([n, n], { dtype: "float64" }));
  // That is 0.1 TFLOP/s.
  const limits = [{ runners: [runner], microseconds: (2 * side(2048) ** 3) / 1e5 }];
  return [
    aim(add(large), { runner, against: ["cuda"], ratio: 0.8 }),
    aim(sum(large), { runner, against: ["cuda"], ratio: 0.3 }),
    { ...matmul(small), limits },
    hyperbolicTangent(large),
  ];
}
