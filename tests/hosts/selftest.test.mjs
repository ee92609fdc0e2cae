// `glovebox doctor --selftest`, with real VMs.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";

import { Engine, execute, program, until } from "../clients/engine.mjs";

const engine = new Engine();
const trialHome = path.join(engine.home, "selftest");
after(() => engine.close());

/** The processes that were started for the selftest's home, or that name it. */
function trialProcesses() {
  const mentions = (pid, file) => {
    try {
      return fs.readFileSync(`/proc/${pid}/${file}`, "utf8").includes(trialHome);
    } catch {
      return false;
    }
  };
  return fs.readdirSync("/proc").filter((pid) => mentions(pid, "environ") || mentions(pid, "cmdline"));
}

test("a failure names its step and its cause, and keeps the log", async () => {
  const broken = new Engine();
  // The engine may not write to this folder.
  fs.rmSync(path.join(broken.home, "images"));
  fs.mkdirSync(path.join(broken.home, "images"), { mode: 0o555 });
  const ran = await broken.run("doctor", "--selftest", "--json").catch((error) => error);
  assert.equal(ran.code, 1);
  const last = JSON.parse(ran.stdout.trim().split("\n").at(-1));
  assert.deepEqual([last.step, last.status], ["build", "failed"]);
  assert.match(last.detail, /images/);
  assert.match(ran.stderr, /failed at the step "build"/);
  assert.ok(fs.existsSync(path.join(broken.home, "selftest/engine.log")));
  await broken.close();
});

test("only one runs at a time, and one that is killed leaves no VM", async () => {
  const first = spawn(program, ["doctor", "--selftest"], { env: engine.env, stdio: "ignore" });
  const name = (pid) => fs.promises.readFile(`/proc/${pid}/comm`, "utf8").catch(() => "");
  await until(async () => (await Promise.all(trialProcesses().map(name))).some((text) => text.startsWith("qemu-system")));
  await assert.rejects(engine.run("doctor", "--selftest"), { stdout: /Another selftest is running/ });
  first.kill("SIGKILL");
  await once(first, "exit");
  await until(() => trialProcesses().length === 0);
});

test("it passes with a report that holds no secret, and leaves nothing", async () => {
  const env = { ...engine.env, https_proxy: "http://ann:hunter2@proxy.invalid:3128", XDG_CURRENT_DESKTOP: "GNOME" };
  const { stdout, stderr } = await execute(program, ["doctor", "--selftest"], { env });
  for (const part of ["Glovebox", "Kernel", "QEMU", "libvirt", "Qt"]) assert.match(stdout, new RegExp(`^${part} +\\d+\\.\\d`, "m"));
  assert.match(stdout, /^Desktop +GNOME/m);
  assert.match(stdout, /^note +proxy +https_proxy is set/m);
  assert.doesNotMatch(stdout + stderr, /hunter2|proxy\.invalid/);
  const steps = [...stdout.matchAll(/^ok +([a-z ]+?) +\d+\.\d s\b/gm)].map((match) => match[1]);
  assert.deepEqual(steps, ["engine", "build", "boot", "saved start", "clone", "type", "click", "checkpoint", "rewind", "fork"]);
  assert.match(stdout, /The selftest passed\.\n$/);

  assert.deepEqual(trialProcesses(), []);
  assert.ok(!fs.existsSync(trialHome));
  assert.deepEqual(await engine.list("sessions"), []);
  assert.notDeepEqual(fs.readdirSync(path.join(engine.home, "images")), []);
});
