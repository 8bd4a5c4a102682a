// Counting and selecting, whose speed can depend on the data. So each also meets skewed data.
import { countIndices, histogramOf } from "../families/counting.js";
import { distinct, greatest, medianOf } from "../families/selecting.js";
import { input, type Input } from "../inputs.js";
import type { Workload } from "../workload.js";
import type { Scale } from "./scale.js";
import { aim, cuda, shares } from "./targets.js";

const noting = (workload: Workload, note: string): Workload => ({
  ...workload,
  name: `${workload.name}, ${note}`,
});

/** A workload with its target, and then the same on one value repeated. */
const aimedAndEqual = (ratio: number, x: Input, make: (x: Input) => Workload): Workload[] => [
  aim(make(x), cuda(ratio), shares(0.7)),
  noting(make({ ...x, high: x.low ?? 0 }), "all equal"),
];

export function counting({ side, count }: Scale): Workload[] {
  const indices = (high: number): Input => input([count(2 ** 25)], { dtype: "int32", high });
  const labels = (high: number): Input => input([count(2 ** 24)], { dtype: "int32", high });
  const values = input([count(2 ** 24)]);
  const scores = input([side(1024), side(65_536)], { low: 0.5, high: 1.5 });
  return [
    ...aimedAndEqual(3, indices(256), (x) => countIndices(x, 256)),
    countIndices(indices(2 ** 20), 2 ** 20),
    ...aimedAndEqual(1.5, values, (x) => histogramOf(x, 256)),
    noting(histogramOf({ ...values, low: 0.5, high: 0.503 }, 256), "all in one"),
    histogramOf(values, 65_536),
    histogramOf(values, 256, values),
    ...aimedAndEqual(2, scores, (x) => greatest(x, Math.min(100, x.shape[1]))),
    ...aimedAndEqual(3, { ...values, low: 0.5, high: 1.5 }, medianOf),
    ...aimedAndEqual(2, { ...scores, shape: [side(8192), side(8192)] }, medianOf),
    ...aimedAndEqual(0.7, labels(75_000), distinct),
    noting(distinct(labels(2 ** 24)), "a million distinct"),
  ];
}
