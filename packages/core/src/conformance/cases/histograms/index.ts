import type { Case } from "../../case.js";
import { binCases } from "./bins.js";
import { countCases } from "./counts.js";

export const cases: Case[] = [...countCases, ...binCases];
