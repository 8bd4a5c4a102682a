import type { Case } from "../../case.js";
import { curveCases } from "./curves.js";
import { matrixCases } from "./matrices.js";
import { vectorCases } from "./vectors.js";

export const cases: Case[] = [...matrixCases, ...vectorCases, ...curveCases];
