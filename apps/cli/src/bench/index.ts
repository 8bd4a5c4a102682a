// `@gpuarray/cli/bench`: what the browser app needs to run the same benchmark as the command.
export { selectWorkloads, type Selection, type SuiteName } from "./catalogue.js";
export { rateOf, type Row } from "./report.js";
export { runWorkload } from "./run.js";
export { DEFAULT_BATCH_MILLISECONDS } from "./timing.js";
