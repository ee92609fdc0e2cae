// What the tests of `glovebox eval` share.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { Engine } from "../clients/engine.mjs";

export const notes = fileURLToPath(new URL("notes.toml", import.meta.url));

/** An engine, and a working folder outside its home. */
export class Bench {
  engine = new Engine();
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "glovebox-eval-"));

  path(...names) {
    return path.join(this.folder, ...names);
  }

  /** A scenario that extends notes.toml. */
  scenario(name, text) {
    fs.writeFileSync(this.path(`${name}.toml`), `extends = ${JSON.stringify(notes)}\n${text}`);
    return `${name}.toml`;
  }

  start(args, env = {}) {
    const child = spawn(this.engine.program, ["eval", ...args], { cwd: this.folder, env: { ...this.engine.env, ...env } });
    const run = { child, out: "", err: "" };
    child.stdout.on("data", (data) => (run.out += data));
    child.stderr.on("data", (data) => (run.err += data));
    run.ended = once(child, "close").then(([status]) => Object.assign(run, { status }));
    return run;
  }

  run(...args) {
    return this.start(args).ended;
  }

  outcomes(output) {
    const file = this.path(output, "results.jsonl");
    return fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\n").slice(0, -1).map((line) => JSON.parse(line)) : [];
  }

  log(output, { session }) {
    return this.engine.list("log", this.path(output, "sessions", `${session}.sqlite`));
  }

  async close() {
    await this.engine.close();
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}
