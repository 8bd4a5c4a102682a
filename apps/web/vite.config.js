import { defineConfig } from "vite";

export default defineConfig({
  // So that the built page works from any folder of a site.
  base: "./",
  // Not every browser has `using`.
  oxc: { target: "es2022" },
  worker: { format: "es" },
});
