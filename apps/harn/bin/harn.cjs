#!/usr/bin/env node
require("../dist/harn.cjs").start();
