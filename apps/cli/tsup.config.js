import { base } from "../../tsup.base.js";

export default {
  ...base,
  entry: {
    main: "src/main.ts",
    bench: "src/bench/index.ts",
    sinkhorn: "src/transport/sinkhorn.ts",
  },
};
