// Dividing an integer by zero gives 0, as in NumPy.
import * as division from "../../ir/maths/division.js";
import { binary } from "../elementwise/signatures.js";

/** `a / b`, rounded down to a whole number in the operands' own dtype. */
export const floorDivide = binary<"numeric">("floorDivide", division.floorDivide);

/** What `floorDivide` leaves over, with the sign of `b`, like Python's `%`. */
export const remainder = binary<"numeric">("remainder", division.remainder);

/** What division toward zero leaves over, with the sign of `a`, like JavaScript's `%`. */
export const fmod = binary<"numeric">("fmod", division.fmod);
