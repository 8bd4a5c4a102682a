// What the author of a backend needs from Node. No other entry imports anything of Node's.
export { DiskCache, type DiskCacheOptions } from "./node/disk-cache.js";
export { requireAddon } from "./node/addon.js";
export {
  findSavedProfile,
  forgetProfile,
  profileFileOf,
  saveProfile,
} from "./node/saved-profiles.js";
export { Precompiler, type CompileJob } from "./node/precompiler.js";
export { stopAtExit } from "./node/exit.js";
