import { defineConfig } from "tsup";

// One minified CommonJS file starts faster than any other form, and needs nothing installed beside it.
export default defineConfig({
  entry: ["src/harn.ts"],
  format: "cjs",
  target: "node20",
  minify: true,
  metafile: true,
  clean: true,
  removeNodeProtocol: false,
});
