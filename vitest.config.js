import { configDefaults, defineConfig } from "vitest/config";

const shared = { testTimeout: 120_000, hookTimeout: 120_000, setupFiles: ["test/rig/isolate.js"] };

export default defineConfig({
  test: {
    // Most tests wait on child processes, so even two cores keep three files busy.
    maxWorkers: 3,
    projects: [
      {
        test: {
          ...shared,
          name: "unit",
          include: ["test/**/*.test.js"],
          exclude: [...configDefaults.exclude, "test/e2e"],
        },
      },
      {
        test: {
          ...shared,
          name: "e2e",
          include: ["test/e2e/**/*.test.js"],
          globalSetup: ["test/rig/pack.js"],
        },
      },
    ],
  },
});
