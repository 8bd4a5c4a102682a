// The entry for browsers and bundlers. It imports nothing from Node.
import type { OpenDevice } from "@gpuarray/core";
import { open } from "./open.js";

export { listDevices } from "./open.js";

export const openDevice: OpenDevice = (options) => open(options);
