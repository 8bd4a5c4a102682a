export { bincount } from "./bincount.js";
export { compress, nonzero } from "./masks.js";
export { addAt, maximumAt, minimumAt, put, putAlongAxis } from "./put.js";
export { searchsorted } from "./searchsorted.js";
export { take, takeAlongAxis } from "./take.js";
