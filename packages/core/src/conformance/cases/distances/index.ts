import type { Case } from "../../case.js";
import { metricCases } from "./metrics.js";
import { neighbourCases } from "./neighbours.js";
import { searchCases } from "./search.js";

export const cases: Case[] = [...metricCases, ...neighbourCases, ...searchCases];
