import type { Case } from "../../case.js";
import { PRODUCTS } from "./products.js";
import { RANK_UPDATES } from "./rank-k.js";
import { ruleCases } from "./rules.js";
import { SOLVES } from "./solves.js";
import { sweep } from "./sweep.js";

export const cases: Case[] = [
  ...[...PRODUCTS, ...RANK_UPDATES, ...SOLVES].flatMap(sweep),
  ...ruleCases,
];
