export const MAX_LINE_BYTES = 64 * 1024 * 1024;
export const MAX_DEPTH = 512;
