import type { Case } from "../../case.js";
import { scaledCases } from "./scaled.js";
import { windowCases } from "./windows.js";

export const cases: Case[] = [...scaledCases, ...windowCases];
