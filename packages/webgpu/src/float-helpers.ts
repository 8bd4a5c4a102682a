// WGSL's float arithmetic, made IEEE's. Its compilers may assume that NaN, infinity and -0 never
// occur, so whatever depends on them uses bits.

const BITS = {
  from_bits: "fn from_bits(bits: u32) -> f32 { return bitcast<f32>(bits); }",
  // A conversion may round either way, but each half converts exactly and a sum rounds to nearest.
  from_word: "fn from_word(x: u32) -> f32 { return f32(x >> 16) * 65536.0 + f32(x & 0xffff); }",
  magnitude_bits: "fn magnitude_bits(x: f32) -> u32 { return bitcast<u32>(x) & 0x7fffffffu; }",
  is_nan: "fn is_nan(x: f32) -> bool { return magnitude_bits(x) > 0x7f800000u; }",
  ordered: "fn ordered(a: f32, b: f32) -> bool { return !(is_nan(a) | is_nan(b)); }",
  negate: "fn negate(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) ^ 0x80000000u); }",
  significand:
    "fn significand(x: f32) -> u32 { return (bitcast<u32>(x) & 0x7fffffu) | 0x800000u; }",
  with_exponent: `fn with_exponent(x: f32, exponent: u32) -> f32 {
  return from_bits((bitcast<u32>(x) & 0x7fffffu) | ((127u + exponent) << 23));
}`,
};

// The built-in division and root may be 2.5 ULP out. A Newton step makes 6 / 3 and √9 exact. Not
// every fma is fused, but in integers the residual is exact: it is small, so the bits that the
// products lose cancel.
const divide = (name: string): string => `fn ${name}(a: f32, b: f32) -> f32 {
  // 2^21 times the quotient of the significands, which no operand can make undefined.
  let divisor = with_exponent(b, 23u);
  let whole = u32(with_exponent(a, 44u) / divisor);
  let residual = bitcast<i32>((bitcast<u32>(a) << 21) - whole * significand(b));
  let quotient = f32(whole) + f32(residual) / divisor;
  // The exponents of a and of 2 / b. With the greater put in first, only the last step can leave the range.
  let up = bitcast<u32>(a) & 0x7f800000u;
  let down = ~bitcast<u32>(b) & 0x7f800000u;
  let greater = max(up, down);
  let lesser = min(up, down);
  let sign = (bitcast<u32>(a) ^ bitcast<u32>(b)) & 0x80000000u;
  let scaled = from_bits(bitcast<u32>(quotient) + max(greater, 3u << 23) + sign - (149u << 23));
  let is_infinite = greater == 0x7f800000u;
  let result = select(scaled * from_bits(lesser), from_bits(greater | sign), is_infinite);
  return select(from_bits(0x7fc00000u), result, ordered(a, b) & !(is_infinite & (lesser == 0u)));
}`;

// The normal numbers of a seed depend on every bit that this gives.
const squareRoot = (name: string): string => `fn ${name}(x: f32) -> f32 {
  let bits = bitcast<u32>(x);
  let root = sqrt(x);
  let shift = (bits + (150u << 23) - 2u * (bitcast<u32>(root) & 0x7f800000u)) >> 23;
  let residual = bitcast<i32>((bits << shift) - significand(root) * significand(root));
  let whole = with_exponent(root, 23u);
  let moved = whole + 0.5 * f32(residual) / whole;
  let refined = from_bits(bitcast<u32>(root) + bitcast<u32>(moved) - bitcast<u32>(whole));
  let special = select(select(root, x, magnitude_bits(x) >= 0x7f800000u), from_bits(0x7fc00000u), bits >= 0x80800000u);
  return select(special, refined, bits - 0x800000u < 0x7f000000u);
}`;

export const FLOAT_HELPERS = {
  ...BITS,
  divide: divide("divide"),
  square_root: squareRoot("square_root"),
};

/**
 * For NVIDIA's Vulkan driver, which does more than WGSL promises: fma is fused, exp2 is within 2 ULP,
 * and both carry NaN and infinity. These take under half the instructions, away from the ends of the
 * range. Its algebra would make each residual zero, so it sees a guess only through its bits.
 */
export const NVIDIA_FLOAT_HELPERS = {
  ...BITS,
  divide_any: divide("divide_any"),
  square_root_any: squareRoot("square_root_any"),
  divide: `fn divide(a: f32, b: f32) -> f32 {
  let inverse = 1.0 / b;
  let guess = from_bits(bitcast<u32>(a * inverse) | 1u);
  var quotient = fma(fma(-b, guess, a), inverse, guess);
  if (max(abs(a), abs(b)) > 0x1p60f) | (min(abs(a), abs(b)) < 0x1p-60f) { quotient = divide_any(a, b); }
  return quotient;
}`,
  square_root: `fn square_root(x: f32) -> f32 {
  let guess = from_bits(bitcast<u32>(sqrt(x)) | (bitcast<u32>(x) & 0x80000000u));
  var root = guess + 0.5 * fma(-guess, guess, x) / guess;
  if bitcast<u32>(x) - (32u << 23) >= (223u << 23) { root = square_root_any(x); }
  return root;
}`,
  exponential: `fn exponential(x: f32) -> f32 {
  let clamped = clamp(x, -87.0, 88.0);
  // Adding 1.5 · 2^23 rounds, and leaves the biased exponent in the low bits.
  let shifted = fma(clamped, 1.442695, 12583039.0);
  let n = f32(bitcast<i32>(shifted) - 0x4b40007f);
  let rest = fma(clamped, 1.925963e-8, fma(x, 1.442695, -n));
  return exp2(rest) * from_bits(bitcast<u32>(shifted) << 23);
}`,
};
