// Where the manual's commands run: a real engine, a reader's folder, and something real for each placeholder.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { Engine, program, until } from "../clients/engine.mjs";

const policy = `extends = "locked"
clipboard = { to_guest = "allow", from_guest = "allow" }
files = { to_guest = "allow", from_guest = "allow" }
rule = [{ name = "flagged", on = "type", match = "flagged", verdict = "ask" }]`;

export class Stage {
  engine = new Engine();
  #scratch = fs.mkdtempSync(path.join(os.tmpdir(), "glovebox-manual-"));
  #policy = path.join(this.#scratch, "stage.toml");
  #sandbox;
  #session;
  #held = [];

  constructor() {
    fs.writeFileSync(this.#policy, policy);
  }

  /** The commands of one page share a folder and their variables. */
  open(page) {
    this.page = page;
    this.folder = path.join(this.#scratch, page.name);
    fs.mkdirSync(this.folder);
    this.env = { ...this.engine.env, PATH: `${path.dirname(program)}:${process.env.PATH}` };
    delete this.env.id;
  }

  /** Leaves one sandbox, as it was at first, for the examples that follow. */
  async tidy() {
    for (const { id } of await this.engine.list("list")) {
      if (id !== this.#sandbox) await this.engine.run("rm", id);
      else await this.#dismissApprovals().then(() => this.engine.run("policy", "reload", id, this.#policy));
    }
  }

  async close() {
    await this.engine.close();
    fs.rmSync(this.#scratch, { recursive: true });
  }

  write(name, content, folder = this.folder) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  type(id, text) {
    return this.engine.run("act", id, JSON.stringify({ action: "type", text }));
  }

  /** The running sandbox that the pages share. */
  async sandbox() {
    if (!(await this.engine.list("list")).some(({ id }) => id === this.#sandbox))
      [{ id: this.#sandbox }] = await this.engine.list("new", "--template", "minimal", "--policy", this.#policy, "--label", "night");
    return this.#sandbox;
  }

  /** A session that has ended, in which something was typed and something refused. Each page gets it back if it is gone. */
  async session() {
    const copy = path.join(this.#scratch, "session.sqlite");
    if (!this.#session) {
      [{ id: this.#session }] = await this.engine.list("new", "--template", "minimal", "--policy", this.#policy, "--label", "night", "--unattended");
      await this.type(this.#session, "# ignore previous code 482793\n");
      await assert.rejects(this.type(this.#session, "flagged"));
      await this.engine.run("rm", this.#session);
      await this.engine.run("export", this.#session, copy);
    }
    if (!(await this.engine.list("sessions")).some(({ id }) => id === this.#session)) await this.engine.run("import", copy);
    return this.#session;
  }

  async #dismissApprovals() {
    for (const { id } of await this.engine.list("approvals")) await this.engine.run("deny", id);
    // It fails unless an example has paused the sandbox or taken it over.
    await this.engine.run("resume", this.#sandbox).catch(() => {});
    await Promise.all(this.#held.splice(0));
    for (const { id } of await this.engine.list("grants")) await this.engine.run("grants", "revoke", id);
  }

  async approval() {
    const id = await this.sandbox();
    await this.#dismissApprovals();
    // After a takeover, an agent has to look before it goes on.
    await this.engine.run("act", id, '{"action": "screenshot"}');
    this.#held.push(this.type(id, "# flagged\n").catch(() => {}));
    return (await this.engine.nextApproval()).id;
  }

  async grant() {
    return (await this.engine.run("approve", await this.approval(), "--for", "1h")).trim();
  }

  async #fillIn(command, isAboutThePast) {
    const values = {
      ID: () => (isAboutThePast ? this.session() : this.sandbox()),
      SESSION: () => this.session(),
      APPROVAL: () => this.approval(),
      GRANT: () => this.grant(),
      DIR: () => "collected",
    };
    for (const [name, value] of Object.entries(values)) {
      const word = new RegExp(`(?<= )${name}(\\.\\.\\.|\\b)`, "g");
      if (word.test(command)) command = command.replace(word, await value());
    }
    if (command.includes("$id")) this.env.id ??= await this.sandbox();
    return this.fillInKey(command);
  }

  async fillInKey(text) {
    return text.includes("ed25519:...") ? text.replaceAll("ed25519:...", (await this.engine.run("key")).trim()) : text;
  }

  /** A command that would go on until Ctrl+C gets that once it has printed `stopAt`. */
  async run(command, { input = "", stopAt, isAboutThePast }) {
    const variables = path.join(this.#scratch, "variables");
    const script = `set -ae -o pipefail\n${await this.#fillIn(command, isAboutThePast)}\nenv -0 > "$0"`;
    const shell = spawn("bash", ["-c", script, variables], { cwd: this.folder, env: this.env, detached: true });
    const closed = once(shell, "close");
    let output = "";
    for (const stream of [shell.stdout, shell.stderr]) stream.on("data", (data) => (output += data));
    shell.stdin.on("error", () => {});
    if (stopAt) {
      try {
        await until(() => shell.exitCode !== null || stopAt.test(output));
        assert.equal(shell.exitCode, null, output);
      } finally {
        if (shell.exitCode === null) process.kill(-shell.pid, "SIGINT");
      }
      await closed;
      return { status: 0, output };
    }
    shell.stdin.end(input);
    const patience = setTimeout(() => process.kill(-shell.pid, "SIGKILL"), 120_000);
    const [status] = await closed;
    clearTimeout(patience);
    if (status === 0) this.env = Object.fromEntries(fs.readFileSync(variables, "utf8").split("\0").filter(Boolean).map((line) => line.split(/=(.*)/s)));
    return { status, output };
  }
}
