// The linters run as libraries, since each would take longer to start than to check a package.
import fs from "node:fs";
import { checkPackage, createPackageFromTarballData } from "@arethetypeswrong/core";
import { publint } from "publint";

/** The packages are ES modules, so a caller that resolves in these ways is promised no types. */
const UNSUPPORTED_RESOLUTIONS = ["node10", "node16-cjs"];

export async function faultsOfTarball(path: string): Promise<unknown[]> {
  const bytes = new Uint8Array(fs.readFileSync(path));
  const packed = createPackageFromTarballData(bytes);
  const missing = ["README.md", "LICENSE", "CHANGELOG.md"].filter(
    (name) => !packed.fileExists(`/node_modules/${packed.packageName}/${name}`),
  );
  const { messages } = await publint({ pack: { tarball: bytes.buffer }, level: "warning" });
  const analysis = await checkPackage(packed);
  const typeProblems = (analysis.types ? analysis.problems : []).filter(
    (problem) => !("resolutionKind" in problem && UNSUPPORTED_RESOLUTIONS.includes(problem.resolutionKind)),
  );
  return [...missing.map((name) => `it has no ${name}`), ...messages, ...typeProblems];
}
