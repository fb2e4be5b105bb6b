// Preloaded into harn: it takes the system for macOS, and finds no /proc. The programs that it starts are Linux's own.
const fs = require("node:fs");

Object.defineProperty(process, "platform", { value: "darwin" });
for (const name of ["openSync", "readFileSync", "readdirSync", "readlinkSync", "existsSync"]) {
  const original = fs[name];
  fs[name] = (path, ...rest) =>
    original(typeof path === "string" ? path.replace(/^\/proc\b/, "/no-proc") : path, ...rest);
}
