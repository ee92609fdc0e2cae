// Runs a WASI module: run-wasi.js MODULE FOLDERS_AS_JSON ARGUMENT...
// Node does not confine a module's files. The jail does, by holding no folders but the granted ones.
"use strict";
const { readFileSync } = require("node:fs");
const { WASI } = require("node:wasi");

const [modulePath, folders, ...args] = process.argv.slice(2);
const wasi = new WASI({
  version: "preview1",
  args: ["main.wasm", ...args],
  preopens: Object.fromEntries(JSON.parse(folders).map((path) => [path, path])),
  returnOnExit: true,
});
try {
  const compiled = new WebAssembly.Module(readFileSync(modulePath));
  process.exitCode = wasi.start(new WebAssembly.Instance(compiled, { wasi_snapshot_preview1: wasi.wasiImport }));
} catch (error) {
  console.error(String(error));
  process.exitCode = 1;
}
