import type { Case } from "../../case.js";
import { casesOf } from "./coverage.js";
import { factorCases } from "./factors.js";
import { PRODUCTS } from "./products.js";
import { RANK_UPDATES } from "./rank-k.js";
import { ruleCases } from "./rules.js";
import { SOLVES } from "./solves.js";

export const cases: Case[] = [
  ...[...PRODUCTS, ...RANK_UPDATES, ...SOLVES].flatMap(casesOf),
  ...ruleCases,
  ...factorCases,
];
