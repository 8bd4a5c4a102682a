export { bitcast } from "./bitcast.js";
export { canCast, finfo, iinfo, isdtype, resultType } from "./dtype-queries.js";
export { emptyLike, fullLike, onesLike, zerosLike } from "./like.js";
export { logspace } from "./ranges.js";
