import type { Case } from "../../case.js";
import { cumulativeCases } from "./cumulative.js";
import { sortingCases } from "./sorting.js";

export const cases: Case[] = [...cumulativeCases, ...sortingCases];
