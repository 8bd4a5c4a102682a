import type { Case } from "../../case.js";
import { cumulativeCases } from "./cumulative.js";
import { partitionCases } from "./partition.js";
import { quantileCases } from "./quantiles.js";
import { setCases } from "./sets.js";
import { sortingCases } from "./sorting.js";

export const cases: Case[] = [
  ...cumulativeCases,
  ...sortingCases,
  ...partitionCases,
  ...quantileCases,
  ...setCases,
];
