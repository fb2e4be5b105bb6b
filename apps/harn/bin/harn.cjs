#!/usr/bin/env node
const ownBundles = { "sessions check": "check", "transcripts keep": "keep" };
require("../dist/load.js")
  .load(ownBundles[`${process.argv[2]} ${process.argv[3]}`] ?? "harn")
  .start();
