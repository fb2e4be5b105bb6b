export { type Credential, CredentialFinder, hintOf } from "./finder.js";
export { Masker, REDACTED } from "./masker.js";
