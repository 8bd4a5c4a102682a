import { distributionCases } from "./distributions.js";
import { generatorCases } from "./generator.js";
import { sequenceCases } from "./sequences.js";

export const cases = [...sequenceCases, ...distributionCases, ...generatorCases];
