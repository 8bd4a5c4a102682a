import { defineConfig } from "vite";

export default defineConfig({
  // So that the built page works from any folder of a site.
  base: "./",
  // Not every browser has `using`.
  oxc: { target: "es2022" },
  // Only a page that is cross-origin isolated can share memory between threads.
  server: {
    headers: {
      "Cross-Origin-Opener-Policy": "same-origin",
      "Cross-Origin-Embedder-Policy": "require-corp",
    },
  },
  worker: { format: "es" },
});
