import * as neighbour from "../../ir/maths/neighbour.js";
import { binary } from "../elementwise/signatures.js";

/** The float next to `a` in the direction of `b`. */
export const nextafter = binary<"inexact">("nextafter", neighbour.nextafter);
