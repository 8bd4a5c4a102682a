import type { Case } from "../../case.js";
import { closenessCases } from "./closeness.js";
import { covarianceCases } from "./covariance.js";
import { edgeCases } from "./edges.js";
import { halfCases } from "./half.js";
import { hugeCases } from "./huge.js";
import { ignoringNanCases } from "./ignoring-nan.js";
import { propertyCases } from "./properties.js";

export const cases: Case[] = [
  ...propertyCases,
  ...edgeCases,
  ...closenessCases,
  ...ignoringNanCases,
  ...covarianceCases,
  ...halfCases,
  ...hugeCases,
];
