// A bundle of its own, so that commands that read no YAML do not pay for parsing its parser.
export { parse } from "yaml";
