import type { Case } from "../../case.js";
import { callCases } from "./calls.js";
import { mistakeCases } from "./mistakes.js";
import { pointCases } from "./points.js";
import { programCases } from "./programs.js";
import { ruleCases } from "./rules.js";

export const cases: readonly Case[] = [
  ...pointCases,
  ...callCases,
  ...mistakeCases,
  ...ruleCases,
  ...programCases,
];
