// Made at run time, so that nothing in the repository looks like a credential.
import { createHash } from "node:crypto";

const ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

export function random(length, seed = "", alphabet = ALPHANUMERIC) {
  const bytes = createHash("shake256", { outputLength: length }).update(`seed ${seed}`).digest();
  return [...bytes].map((byte) => alphabet[byte % alphabet.length]).join("");
}

export const githubToken = (seed = "") => `ghp_${random(36, seed)}`;

export function privateKey(seed = "") {
  const lines = [1, 2, 3].map((line) => random(64, `${seed} ${line}`)).concat(`${random(18, seed)}==`);
  const fence = (word) => `-----${word} ${"RSA PRIVATE"} KEY-----`;
  return { lines, text: [fence("BEGIN"), ...lines, fence("END")].join("\n") };
}
