import { base } from "../../tsup.base.js";

/**
 * The suite looks functions up by name, in an object of them all. Made in the entry's own chunk, that
 * object would keep a user's bundler from shaking any out, so the suite gets a module of its own for it.
 */
const entryOfSuite = {
  name: "entry-of-suite",
  setup(build) {
    build.onResolve({ filter: /^(\.\.\/)+index\.js$/ }, ({ importer }) =>
      /src.conformance/.test(importer) ? { path: "entry", namespace: "suite" } : undefined,
    );
    build.onLoad({ filter: /^entry$/, namespace: "suite" }, () => ({
      contents: 'export * from "./src/index.ts";',
      resolveDir: process.cwd(),
    }));
  },
};

export default {
  ...base,
  entry: ["src/index.ts", "src/backend.ts", "src/conformance.ts", "src/library.ts", "src/node.ts"],
  platform: "neutral",
  external: [/^node:/],
  removeNodeProtocol: false,
  esbuildPlugins: [entryOfSuite],
};
