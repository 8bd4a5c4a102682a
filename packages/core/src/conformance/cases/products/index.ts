import type { Case } from "../../case.js";
import { einsumCases } from "./einsum.js";
import { namedCases } from "./named.js";

export const cases: Case[] = [...einsumCases, ...namedCases];
