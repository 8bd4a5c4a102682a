import type { Case } from "../../case.js";
import { callCases } from "./calls.js";
import { compositeCases } from "./composites.js";
import { fusionCases } from "./fusion.js";
import { mistakeCases } from "./mistakes.js";
import { propertyCases } from "./properties.js";
import { semanticCases } from "./semantics.js";

export const cases: readonly Case[] = [
  ...semanticCases,
  ...callCases,
  ...mistakeCases,
  ...fusionCases,
  ...compositeCases,
  ...propertyCases,
];
