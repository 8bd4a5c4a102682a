import { creationCases } from "./creation.js";
import { errorCases } from "./errors.js";
import { memoryCases } from "./memory.js";
import { viewCases } from "./views.js";

export const cases = [...creationCases, ...viewCases, ...memoryCases, ...errorCases];
