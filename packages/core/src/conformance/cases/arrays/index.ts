import { creationCases } from "./creation.js";
import { dtypeQueryCases } from "./dtype-queries.js";
import { errorCases } from "./errors.js";
import { makingCases } from "./making.js";
import { memoryCases } from "./memory.js";
import { viewCases } from "./views.js";

export const cases = [
  ...creationCases,
  ...makingCases,
  ...dtypeQueryCases,
  ...viewCases,
  ...memoryCases,
  ...errorCases,
];
