export { cdist, type Metric } from "./cdist.js";
