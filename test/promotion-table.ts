// The dtype of an operation on each pair of dtypes, for both the type checker and a device.
const b = "bool";
const i8 = "int8";
const i16 = "int16";
const i32 = "int32";
const i64 = "int64";
const u8 = "uint8";
const u16 = "uint16";
const u32 = "uint32";
const u64 = "uint64";
const f16 = "float16";
const f32 = "float32";
const f64 = "float64";
const c64 = "complex64";
const c128 = "complex128";

/** No dtype holds both. */
const no = null;

/** The order of the columns below. */
export const DTYPES = [b, i8, i16, i32, i64, u8, u16, u32, u64, f16, f32, f64, c64, c128] as const;

// prettier-ignore
export const PROMOTIONS = {
  bool:       [b,    i8,   i16,  i32,  i64,  u8,   u16,  u32,  u64,  f16,  f32,  f64,  c64,  c128],
  int8:       [i8,   i8,   i16,  i32,  i64,  i16,  i32,  i64,  no,   f16,  f32,  f64,  c64,  c128],
  int16:      [i16,  i16,  i16,  i32,  i64,  i16,  i32,  i64,  no,   f16,  f32,  f64,  c64,  c128],
  int32:      [i32,  i32,  i32,  i32,  i64,  i32,  i32,  i64,  no,   f16,  f32,  f64,  c64,  c128],
  int64:      [i64,  i64,  i64,  i64,  i64,  i64,  i64,  i64,  no,   f16,  f32,  f64,  c64,  c128],
  uint8:      [u8,   i16,  i16,  i32,  i64,  u8,   u16,  u32,  u64,  f16,  f32,  f64,  c64,  c128],
  uint16:     [u16,  i32,  i32,  i32,  i64,  u16,  u16,  u32,  u64,  f16,  f32,  f64,  c64,  c128],
  uint32:     [u32,  i64,  i64,  i64,  i64,  u32,  u32,  u32,  u64,  f16,  f32,  f64,  c64,  c128],
  uint64:     [u64,  no,   no,   no,   no,   u64,  u64,  u64,  u64,  f16,  f32,  f64,  c64,  c128],
  float16:    [f16,  f16,  f16,  f16,  f16,  f16,  f16,  f16,  f16,  f16,  f32,  f64,  c64,  c128],
  float32:    [f32,  f32,  f32,  f32,  f32,  f32,  f32,  f32,  f32,  f32,  f32,  f64,  c64,  c128],
  float64:    [f64,  f64,  f64,  f64,  f64,  f64,  f64,  f64,  f64,  f64,  f64,  f64,  c128, c128],
  complex64:  [c64,  c64,  c64,  c64,  c64,  c64,  c64,  c64,  c64,  c64,  c64,  c128, c64,  c128],
  complex128: [c128, c128, c128, c128, c128, c128, c128, c128, c128, c128, c128, c128, c128, c128],
} as const;
