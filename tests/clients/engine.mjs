// The real `glovebox` program in a temporary home that borrows the images of the user's own.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const program = process.env.GLOVEBOX_PROGRAM ?? fileURLToPath(new URL("../../build/bin/glovebox", import.meta.url));
export const execute = promisify(execFile);

function sharedImages() {
  const cache = process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache");
  const usual = process.geteuid() === 0 ? "/var/lib/glovebox" : path.join(cache, "glovebox");
  return path.resolve(process.env.GLOVEBOX_HOME || usual, "images");
}

export async function until(probe, patience = 120_000) {
  for (const deadline = Date.now() + patience; Date.now() < deadline; await sleep(100)) {
    const value = await probe();
    if (value) return value;
  }
  assert.fail(`Still not so: ${probe}`);
}

export function pngSize(base64) {
  const png = Buffer.from(base64, "base64");
  assert.equal(png.subarray(1, 4).toString(), "PNG");
  return [png.readUInt32BE(16), png.readUInt32BE(20)];
}

/** A number from a process's status, or NaN once it is gone. Sizes are in KiB. */
export function statusField(pid, name) {
  try {
    return parseInt(fs.readFileSync(`/proc/${pid}/status`, "utf8").split(`\n${name}:`)[1]);
  } catch {
    return NaN;
  }
}

export function post({ url, token }, route, body, headers = {}) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return fetch(`${url}/${route}`, { method: "POST", headers: { Authorization: `Bearer ${token}`, ...headers }, body: text });
}

export async function useTool(sandbox, name, input) {
  const answer = await (await post(sandbox, `tools/${name}`, input)).json();
  assert.equal(answer.status, "done", JSON.stringify(answer));
  return answer;
}

export class Engine {
  constructor(executable = program) {
    this.program = executable;
    this.home = fs.mkdtempSync(path.join(os.tmpdir(), "glovebox-"));
    this.env = { ...process.env, GLOVEBOX_HOME: this.home };
    fs.symlinkSync(sharedImages(), path.join(this.home, "images"));
    fs.writeFileSync(path.join(this.home, "engine.toml"), "spares = 0");
    this.policy = path.join(this.home, "policy.toml");
    fs.writeFileSync(
      this.policy,
      `[tools]
       run_code = false
       [[rule]]
       name = "flagged"
       on = "type"
       match = "flagged"
       verdict = "ask"
       [[rule]]
       name = "forbidden"
       on = "type"
       match = "forbidden"
       verdict = "deny"`,
    );
  }

  async run(...args) {
    return (await execute(this.program, args, { env: this.env, maxBuffer: 1 << 26 })).stdout;
  }

  /** As a person does: from a process that does not descend from this one, which may be an MCP client. */
  async runAsPerson(...args) {
    // Its input ends once the shell that started it has gone.
    const script = 'exec 3<&0; (read -r _ <&3; "$@" 2>&1 && echo done) &';
    const shell = spawn("sh", ["-c", script, "sh", this.program, ...args], { env: this.env });
    let printed = "";
    shell.stdout.on("data", (data) => (printed += data));
    await once(shell, "close");
    assert.match(printed, /done\n$/);
  }

  async list(...args) {
    return (await this.run(...args, "--json")).split("\n").filter(Boolean).map((line) => JSON.parse(line));
  }

  /** Writes a file in the home, and returns its path. */
  write(name, content, mode = 0o644) {
    const file = path.join(this.home, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content, { mode });
    return file;
  }

  async newSandbox(template = "minimal", policy = this.policy) {
    const [{ id }] = await this.list("new", "--template", template, "--policy", policy);
    return (await this.list("endpoint", id))[0];
  }

  inGuest(id, command) {
    return this.run("exec", id, "--", "bash", "-c", command);
  }

  /** Waits until the guest's terminal has written this to the file. */
  async expectFile(id, name, content) {
    const read = () => this.inGuest(id, `cat ${name} 2>/dev/null; true`);
    await until(async () => (await read()).length >= content.length);
    assert.equal(await read(), content);
  }

  nextApproval() {
    return until(async () => (await this.list("approvals"))[0]);
  }

  async close() {
    await this.run("stop");
    // A search leaves a reader of screens, which gets its turn at the index once the engine's own has gone.
    await until(() => {
      try {
        fs.rmSync(this.home, { recursive: true, force: true });
        return true;
      } catch (error) {
        if (error.code !== "ENOTEMPTY") throw error;
        return false;
      }
    });
  }
}
