import type { Case } from "../../case.js";
import { atomicCases } from "./atomics.js";
import { boundsCases } from "./bounds.js";
import { builderCases } from "./builder.js";
import { groupCases } from "./groups.js";
import { launchCases } from "./launching.js";
import { mistakeCases } from "./mistakes.js";
import { rawCases } from "./raw.js";

export const cases: readonly Case[] = [
  ...builderCases,
  ...groupCases,
  ...atomicCases,
  ...boundsCases,
  ...launchCases,
  ...mistakeCases,
  ...rawCases,
];
