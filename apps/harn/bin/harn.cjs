#!/usr/bin/env node
const isCheck = process.argv[2] === "sessions" && process.argv[3] === "check";
require("../dist/load.js")
  .load(isCheck ? "check" : "harn")
  .start();
