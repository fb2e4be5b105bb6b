// Preloaded into a measured process: reports its peak resident memory, in KiB, on descriptor 3.
const fs = require("node:fs");

// On Linux, getrusage starts from the parent's peak, so the kernel's own figure for this program comes first.
function peak() {
  const status = process.platform === "linux" ? fs.readFileSync("/proc/self/status", "utf8") : "";
  return /VmHWM:\s*(\d+)/.exec(status)?.[1] ?? String(process.resourceUsage().maxRSS);
}

process.on("exit", () => fs.writeSync(3, peak()));
