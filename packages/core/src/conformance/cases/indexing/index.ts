import type { Case } from "../../case.js";
import { hostListCases } from "./host-lists.js";
import { lateErrorCases } from "./late-errors.js";
import { scatteringCases } from "./scattering.js";
import { searchingCases } from "./searching.js";
import { selectingCases } from "./selecting.js";

export const cases: Case[] = [
  ...selectingCases,
  ...scatteringCases,
  ...searchingCases,
  ...hostListCases,
  ...lateErrorCases,
];
