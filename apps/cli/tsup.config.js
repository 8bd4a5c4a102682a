import { base } from "../../tsup.base.js";

export default {
  ...base,
  entry: {
    main: "src/main.ts",
    bench: "src/bench/index.ts",
    cases: "src/conformance/cases.ts",
    filter: "src/filter.ts",
    sinkhorn: "src/transport/sinkhorn.ts",
  },
};
