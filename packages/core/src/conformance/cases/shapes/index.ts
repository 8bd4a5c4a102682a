import type { Case } from "../../case.js";
import { exampleCases } from "./examples.js";
import { layoutCases } from "./layout.js";
import { propertyCases } from "./properties.js";

export const cases: Case[] = [...exampleCases, ...layoutCases, ...propertyCases];
