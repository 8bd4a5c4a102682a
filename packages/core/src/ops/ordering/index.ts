export { cumprod, cumsum } from "./cumulative.js";
export { isin } from "./isin.js";
export { argpartition, partition } from "./partition.js";
export { median, nanmedian, nanquantile, percentile, quantile } from "./quantiles.js";
export { argsort, sort, topk } from "./sorting.js";
export { unique, uniqueAll } from "./unique.js";
