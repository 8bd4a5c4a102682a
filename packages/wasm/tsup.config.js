import { base } from "../../tsup.base.js";

export default {
  ...base,
  entry: ["src/index.ts", "src/browser.ts", "src/node-worker.ts", "src/browser-worker.ts"],
  platform: "neutral",
  external: [/^node:/],
  removeNodeProtocol: false,
};
