export { loadArchive, saveArchive } from "./archive.js";
export type { LoadArchiveOptions, SaveArchiveOptions } from "./archive.js";
export type { Bytes } from "./arguments.js";
export { load, save, type LoadOptions } from "./array.js";
