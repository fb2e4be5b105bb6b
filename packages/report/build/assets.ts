// The page's script and styles, minified into strings, so that a report needs no file beside it.
import fs from "node:fs";
import { buildSync } from "esbuild";

function bundled(entry: string): string {
  const { outputFiles } = buildSync({ entryPoints: [entry], bundle: true, minify: true, write: false });
  return JSON.stringify(outputFiles.map(({ text }) => text).join(""));
}

fs.mkdirSync("generated", { recursive: true });
fs.writeFileSync(
  "generated/assets.ts",
  `export const SCRIPT: string = ${bundled("browser/main.ts")};
export const STYLES: string = ${bundled("browser/styles.css")};
`,
);
