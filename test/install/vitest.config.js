// `npm run test:install`. These tests are slow and need the registry, so `npm test` leaves them out.
import base from "../../vitest.config.js";

export default {
  ...base,
  test: {
    ...base.test,
    include: ["test/install/*.test.ts"],
    exclude: [],
    globalSetup: [base.test.globalSetup, "test/install/pack-workspaces.ts"],
    // What matters here is that the addons build, which is quicker without optimising.
    env: { ...base.test.env, CXXFLAGS: "-O0" },
    testTimeout: 600_000,
    hookTimeout: 600_000,
    typecheck: { enabled: false },
  },
};
