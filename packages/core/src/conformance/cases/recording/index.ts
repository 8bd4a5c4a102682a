import type { Case } from "../../case.js";
import { ownershipCases } from "./ownership.js";
import { profilingCases } from "./profiling.js";
import { replayCases } from "./replay.js";

export const cases: readonly Case[] = [...replayCases, ...ownershipCases, ...profilingCases];
