#!/usr/bin/env node
import { createRequire } from "node:module";

await createRequire(import.meta.url)("../dist/load.js")
  .load("check")
  .start("sessions", "check");
