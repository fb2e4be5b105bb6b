/** Stands in for `import.meta.url` in a CommonJS bundle. */
export const bundleUrl: URL = /* @__PURE__ */ (() => process.getBuiltinModule("node:url").pathToFileURL(__filename))();
