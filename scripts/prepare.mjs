// npm runs this before it packs the project, also for an install from git. It runs it after `npm ci` too, for nothing.
if (process.env.npm_command !== "ci") await import("./build.mjs");
