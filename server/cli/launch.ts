#!/usr/bin/env node
// Compiling the command line takes a quarter of a short run. Node 22 and later can cache the compiled code, but
// only of files that are loaded after the cache is enabled, so this is a bundle of its own.
import module from "node:module";

(module as { enableCompileCache?: () => unknown }).enableCompileCache?.();
module.createRequire(__filename)("./cli-main.js");
