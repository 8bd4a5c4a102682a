import type { Case } from "../../case.js";
import { cases as complex } from "./complex.js";
import { cases as division } from "./division.js";
import { cases as float64 } from "./float64.js";
import { cases as neighbour } from "./neighbour.js";
import { cases as real } from "./real.js";

export const cases: Case[] = [...real, ...complex, ...division, ...neighbour, ...float64];
