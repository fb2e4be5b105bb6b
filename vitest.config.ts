import { readdirSync } from "node:fs";
import { defineConfig } from "vitest/config";

const workspaces = ["packages", "apps"].flatMap((group) =>
  readdirSync(new URL(group, import.meta.url)).map((name) => `${group}/${name}`),
);

export default defineConfig({
  test: {
    projects: workspaces.map((folder) => ({
      test: {
        name: folder,
        include: [`${folder}/test/**/*.test.ts`],
        setupFiles: ["test-support/setup.ts"],
        testTimeout: 120_000,
      },
    })),
  },
});
