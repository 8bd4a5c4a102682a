export { digitize } from "./digitize.js";
export { histogram, histogram2d } from "./histogram.js";
