import type { Case } from "../../case.js";
import { exampleCases } from "./examples.js";
import { joiningCases } from "./joining.js";
import { layoutCases } from "./layout.js";
import { propertyCases } from "./properties.js";
import { rearrangingCases } from "./rearranging.js";

export const cases: Case[] = [
  ...exampleCases,
  ...joiningCases,
  ...layoutCases,
  ...propertyCases,
  ...rearrangingCases,
];
