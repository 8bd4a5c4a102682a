// The specification's flag values. Its `GPUBufferUsage` and the like are globals only in browsers.
export const BUFFER = {
  MAP_READ: 0x1,
  COPY_SRC: 0x4,
  COPY_DST: 0x8,
  INDEX: 0x10,
  VERTEX: 0x20,
  UNIFORM: 0x40,
  STORAGE: 0x80,
  INDIRECT: 0x100,
  QUERY_RESOLVE: 0x200,
};
export const COMPUTE_STAGE = 0x4;
export const MAP_READ_MODE = 0x1;
