export { cumprod, cumsum } from "./cumulative.js";
export { argsort, sort, topk } from "./sorting.js";
