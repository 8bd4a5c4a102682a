export { cdist } from "./cdist.js";
export { distance } from "./distance.js";
export { knn } from "./knn.js";
export type { Metric } from "./measure.js";
