// Runs the bundle beside this file with V8's code cache. bundle.ts copies it there.
/* global __dirname, __filename, process, setTimeout */
const fs = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

const [filename, cache, runs] = ["bundle.js", "code-cache", "runs"].map((name) => join(__dirname, name));
const source = `(async function (require, __dirname, __filename) {"use strict";${fs.readFileSync(filename, "utf8")}\n})`;
const script = new Script(source, { filename, cachedData: fs.existsSync(cache) ? fs.readFileSync(cache) : undefined });

function saveCache() {
  fs.writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
  fs.renameSync(`${cache}.${process.pid}`, cache);
}

// The cache holds the functions that have run so far, so runs 1, 2, 4, 8 and so on add theirs.
fs.appendFileSync(runs, ".");
if (Number.isInteger(Math.log2(fs.statSync(runs).size))) {
  process.once("exit", saveCache);
  setTimeout(saveCache, 1000).unref(); // a plugin is killed, and never exits
}

script.runInThisContext()(require, __dirname, __filename);
