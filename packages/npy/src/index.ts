export { loadArchive, openArchive, saveArchive } from "./archive.js";
export type {
  ArchiveMember,
  ListedMember,
  LoadArchiveOptions,
  OpenArchiveOptions,
  SaveArchiveOptions,
} from "./archive.js";
export type { Bytes } from "./arguments.js";
export { load, save, type LoadOptions } from "./array.js";
export type { ByteSource } from "./source.js";
export { header, open, type StoredArray } from "./stored.js";
