import { base } from "../../tsup.base.js";

export default {
  ...base,
  entry: ["src/index.ts", "src/backend.ts", "src/conformance.ts", "src/library.ts", "src/node.ts"],
  platform: "neutral",
  external: [/^node:/],
  removeNodeProtocol: false,
};
