// Preloaded into harn: kills it before the KILL_STEP-th call that changes something in KILL_DIR.
const fs = require("node:fs");

const { KILL_DIR, KILL_STEP, KILL_NO_LINKS } = process.env;
const CALLS = "writeFileSync copyFileSync chmodSync linkSync symlinkSync renameSync unlinkSync rmSync".split(" ");
let step = 0;

for (const name of CALLS) {
  const real = fs[name];
  fs[name] = (...args) => {
    const isOurs = args.slice(0, 2).some((arg) => typeof arg === "string" && arg.startsWith(KILL_DIR));
    if (isOurs && ++step === Number(KILL_STEP)) process.kill(process.pid, "SIGKILL");
    if (isOurs && name === "linkSync" && KILL_NO_LINKS)
      throw Object.assign(new Error("EPERM: injected"), { code: "EPERM", syscall: "link" });
    return real(...args);
  };
}
