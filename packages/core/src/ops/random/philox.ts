// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
import { mulHigh } from "../../ir/lower/integers.js";
import { constant } from "../../ir/machine.js";
import type { Value } from "../../ir/value.js";

const ROUNDS = 10;
const MULTIPLIERS = [0xd2511f53, 0xcd9e8d57];
const KEY_STEPS = [0x9e3779b9, 0xbb67ae85];

/** Four random words from a counter of four and a key of two, all uint32. */
export function philox(counter: readonly Value[], key: readonly Value[]): Value[] {
  const [m0, m1] = MULTIPLIERS.map((multiplier) => constant(multiplier, "uint32"));
  let [a, b, c, d] = counter;
  for (let round = 0; round < ROUNDS; round++) {
    const [k0, k1] = key.map((word, i) => word.add((round * KEY_STEPS[i]) >>> 0));
    [a, b, c, d] = [
      mulHigh(c, m1).xor(b).xor(k0),
      c.mul(m1),
      mulHigh(a, m0).xor(d).xor(k1),
      a.mul(m0),
    ];
  }
  return [a, b, c, d];
}
