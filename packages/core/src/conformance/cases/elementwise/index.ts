import type { Case } from "../../case.js";
import { roundingCases } from "./rounding.js";
import { selectionCases } from "./selection.js";
import { valueCases } from "./values.js";

export const cases: Case[] = [...valueCases, ...roundingCases, ...selectionCases];
