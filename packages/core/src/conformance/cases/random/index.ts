import { choiceCases } from "./choice.js";
import { continuousCases } from "./continuous.js";
import { countCases } from "./counts.js";
import { distributionCases } from "./distributions.js";
import { generatorCases } from "./generator.js";
import { sequenceCases } from "./sequences.js";

export const cases = [
  ...sequenceCases,
  ...distributionCases,
  ...continuousCases,
  ...countCases,
  ...choiceCases,
  ...generatorCases,
];
