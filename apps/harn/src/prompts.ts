// A file of its own, because only a repair on a terminal asks anything.
export { confirm } from "@clack/prompts";
