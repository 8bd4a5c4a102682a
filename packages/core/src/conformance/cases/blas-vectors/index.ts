import type { Case } from "../../case.js";
import { cases as errors } from "./errors.js";
import { cases as knownAnswers } from "./known-answers.js";
import { cases as lists } from "./lists.js";
import { cases as products } from "./products.js";
import { cases as rankUpdates } from "./rank-updates.js";
import { cases as rotations } from "./rotations.js";
import { cases as vectors } from "./vectors.js";

export const cases: Case[] = [
  ...vectors,
  ...rotations,
  ...products,
  ...rankUpdates,
  ...lists,
  ...knownAnswers,
  ...errors,
];
