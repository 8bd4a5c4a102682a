/** One ESM build per package; `require` loads it too on Node 20.19 and later. */
export const base = { format: "esm", target: "es2022", sourcemap: true, clean: true };
