import { defineConfig } from "vitest/config";

// Apart from `npm test`, which must pass on a machine without a browser.
export default defineConfig({
  test: {
    projects: ["chromium", "firefox"].map((browser) => ({
      test: {
        name: browser,
        provide: { browser },
        include: ["apps/harn/browser-test/*.test.ts"],
        setupFiles: ["test-support/setup.ts"],
        testTimeout: 120_000,
        hookTimeout: 120_000,
      },
    })),
  },
});
