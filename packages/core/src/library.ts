// What the author of a library needs, to take arguments and give results as core's functions do.
export {
  checkArray,
  checkChoice,
  checkFlag,
  checkInteger,
  checkOptions,
  results,
} from "./api/arguments.js";
export { unbroadcast } from "./transforms/grad/custom.js";
export { cachedTable } from "./device/tables.js";
export { show } from "./errors.js";
export { broadcastShapes as checkBroadcast, checkAxes, checkAxis } from "./layout/shape.js";
