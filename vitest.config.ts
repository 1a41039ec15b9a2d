import { defineConfig } from "vitest/config";

/** These replace a global, or test the sandbox's own processes. Every other file shares a worker, and its warm children. */
const ISOLATED_FILES = [
  "test/sandbox/*.test.ts",
  "test/proposer/proposer.test.ts",
  "test/platforms/slack-network.test.ts",
];

// Many tests start real processes; the limits only catch a hang.
export default defineConfig({
  test: {
    maxWorkers: 2,
    testTimeout: 300_000,
    hookTimeout: 120_000,
    // Examples, and so the seeded searches, depend on the date.
    env: { APEL_TODAY: "2025-06-18" },
    projects: [
      { extends: true, test: { name: "isolated", include: ISOLATED_FILES } },
      {
        extends: true,
        test: {
          name: "shared",
          include: ["test/**/*.test.ts"],
          exclude: ISOLATED_FILES,
          isolate: false,
          setupFiles: ["test/helpers/shared-worker-setup.ts"],
        },
      },
    ],
  },
});
