export { average } from "./average.js";
export { allclose, isclose, type CloseOptions } from "./closeness.js";
export { corrcoef, cov } from "./covariance.js";
export { argmax, argmin, max, maxAndArgmax, min } from "./extrema.js";
export {
  nanargmax,
  nanargmin,
  nanmax,
  nanmean,
  nanmin,
  nanprod,
  nanstd,
  nansum,
  nanvar,
} from "./ignoring-nan.js";
export { norm } from "./norm.js";
export { logsumexp, softmax } from "./softmax.js";
export { mean, prod, sum } from "./sums.js";
export { all, any, countNonzero } from "./truth.js";
export { std, variance } from "./variance.js";
