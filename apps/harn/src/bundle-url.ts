/** Stands in for `import.meta` in a CommonJS bundle. Most runs never ask for the URL. */
export const bundle = {
  get url(): URL {
    return process.getBuiltinModule("node:url").pathToFileURL(__filename);
  },
};
