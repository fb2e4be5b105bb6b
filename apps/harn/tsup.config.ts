import { defineConfig } from "tsup";

const common = { target: "node20", minify: true, removeNodeProtocol: false } as const;

export default defineConfig([
  {
    // Minified CommonJS starts faster than any other form, and needs nothing installed beside it.
    ...common,
    entry: ["src/harn.ts", "src/yaml.ts"],
    format: "cjs",
    metafile: true,
    banner: { js: 'const bundleUrl = require("node:url").pathToFileURL(__filename);' },
    define: { "import.meta.url": "bundleUrl" },
    esbuildPlugins: [
      {
        // Otherwise esbuild copies all of fs's properties once for each module that imports it: 5 ms in all.
        name: "one-fs",
        setup(build) {
          build.onResolve({ filter: /^(node:)?fs$/ }, ({ kind }) =>
            kind === "import-statement" ? { path: "fs", namespace: "one-fs" } : undefined,
          );
          build.onLoad({ filter: /./, namespace: "one-fs" }, () => ({
            contents: 'export default process.getBuiltinModule("node:fs");',
          }));
        },
      },
      {
        name: "yaml-in-its-own-file",
        setup(build) {
          build.onResolve({ filter: /^yaml$/ }, ({ kind }) =>
            kind === "dynamic-import" ? { path: "./yaml.cjs", external: true } : undefined,
          );
        },
      },
    ],
  },
  {
    ...common,
    entry: { "screen-worker": "../../packages/repair-engine/dist/screen-worker.js" },
    format: "esm",
    splitting: false,
    external: ["yaml"],
  },
]);
