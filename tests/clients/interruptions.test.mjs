// What is saved, and what is cleared away, when a sandbox, a build or a command ends before its time.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, describe, it } from "node:test";

import { Engine, execute, program, until } from "./engine.mjs";

const engine = new Engine();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "glovebox-ends-"));
after(async () => {
  await engine.close();
  fs.rmSync(folder, { recursive: true });
});

const newFolder = () => fs.mkdtempSync(path.join(folder, "out-"));
const filesIn = (where) => Object.fromEntries(fs.readdirSync(where).map((name) => [name, fs.readFileSync(path.join(where, name), "utf8")]));
const enginePid = async () => (await engine.list("status"))[0].pid;

/** The command lines of the processes that mention this text in theirs, or in their environment. */
function processesWith(text) {
  const read = (pid, name) => {
    try {
      return fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
    } catch {
      return "";
    }
  };
  const pids = fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.filter((pid) => (read(pid, "cmdline") + read(pid, "environ")).includes(text)).map((pid) => read(pid, "cmdline"));
}

describe("--output", () => {
  const held = (id) => path.join(engine.home, "downloads", id);
  const allowing = path.join(folder, "allowing.toml");
  fs.writeFileSync(allowing, `extends = "dev"\nrule = [{ on = "file", contains = "private_key", verdict = "deny" }]`);

  async function sandboxWithDownloads(policy) {
    const output = newFolder();
    const [sandbox] = await engine.list("new", "--template", "minimal", "--policy", policy, "--output", output);
    await engine.inGuest(sandbox.id, "printf saved > Downloads/report");
    return { ...sandbox, output };
  }

  for (const victim of ["engine", "VM"]) {
    it(`delivers what the policy allows after the ${victim} has crashed`, async () => {
      const { id, output, vm_pid } = await sandboxWithDownloads(allowing);
      await engine.inGuest(id, "printf -- '-----BEGIN OPENSSH PRIVATE KEY-----\\nAAAA\\n' > Downloads/key; printf later > Downloads/second");
      await until(() => fs.existsSync(held(id)) && fs.readFileSync(held(id)).includes("later"));
      assert.deepEqual(filesIn(output), {});
      process.kill(victim === "VM" ? vm_pid : await enginePid(), "SIGKILL");
      await until(() => !fs.existsSync(held(id)));
      assert.deepEqual(filesIn(output), { report: "saved", second: "later" });
    });
  }

  it("loses nothing to a stop, and holds what the policy asks about until a person wants it", async () => {
    const [allowed, asking, unwanted] = [await sandboxWithDownloads(allowing), await sandboxWithDownloads("standard"), await sandboxWithDownloads("standard")];
    const { stderr } = await execute(program, ["stop"], { env: engine.env });
    assert.deepEqual(processesWith(engine.home), []);
    assert.deepEqual([allowed, asking].map(({ output }) => filesIn(output)), [{ report: "saved" }, {}]);
    assert.ok(stderr.includes(`glovebox downloads ${asking.id} --output ${asking.output}`), stderr);
    assert.deepEqual(await engine.list("downloads", asking.id), [{ name: "report", size: 5, held: true }]);
    await engine.run("downloads", unwanted.id, "--discard");

    const terminal = spawn("script", ["--quiet", "--return", "--command", `'${program}' stop`, "/dev/null"], { env: engine.env });
    terminal.stdout.on("data", (data) => String(data).includes("[y/N]") && terminal.stdin.write("y\n"));
    assert.deepEqual(await once(terminal, "close"), [0, null]);
    assert.deepEqual([asking, unwanted].map(({ output }) => filesIn(output)), [{ report: "saved" }, {}]);
    assert.deepEqual(fs.readdirSync(path.dirname(held(asking.id))), []);
  });

  it("keeps nothing that a person has refused", async () => {
    const { id, output } = await sandboxWithDownloads("standard");
    await until(() => fs.existsSync(held(id)));
    const removed = engine.run("rm", id);
    await engine.run("deny", (await engine.nextApproval()).id);
    await removed;
    await engine.run("stop");
    assert.deepEqual(filesIn(output), {});
    assert.ok(!fs.existsSync(held(id)));
  });
});

describe("a long session", () => {
  /** It takes many seconds to export or to read, since each of its steps has a picture of noise. */
  const imported = async () => {
    const source = newFolder();
    const noise = ["-v", "error", "-f", "lavfi", "-i", "color=gray:s=640x480,noise=alls=100:allf=t", "-frames:v", "60"];
    await execute("ffmpeg", [...noise, path.join(source, "%d.png")]);
    const step = (_, index) => JSON.stringify({ step_num: index + 1, action: "pyautogui.click(1, 2)", screenshot_file: `${index + 1}.png` });
    fs.writeFileSync(path.join(source, "traj.jsonl"), Array.from({ length: 60 }, step).join("\n"));
    return (await engine.run("import", source)).trim();
  };
  let session;

  it("is no longer read after a stop", async () => {
    session = await imported();
    assert.match(processesWith(engine.home).join(), /sessions.index/);
    await engine.run("stop");
    assert.deepEqual(processesWith(engine.home), []);
  });

  const formats = { sqlite: "copy.sqlite", html: "report.html", video: "film.mp4", atif: "new/atif", osworld: "new/osworld" };
  for (const [index, [format, name]] of Object.entries(formats).entries()) {
    const signal = ["SIGINT", "SIGTERM", "SIGHUP"][index % 3];
    it(`leaves no file and no process when ${signal} ends its export as ${format}`, async () => {
      const output = newFolder();
      fs.writeFileSync(path.join(output, "mine"), "kept");
      const exporting = spawn(program, ["export", session, path.join(output, name), "--format", format], { env: engine.env });
      const ended = once(exporting, "close");
      const opened = () => fs.readdirSync(`/proc/${exporting.pid}/fd`).map((fd) => fs.readlinkSync(`/proc/${exporting.pid}/fd/${fd}`));
      const hasBegun = () => fs.readdirSync(output, { recursive: true }).some((file) => /\.(png|mp4)$|^\.draft/.test(file)) || (format === "html" && opened().join().includes(output));
      // Without a pause, since a session file is copied in a moment.
      for (const deadline = Date.now() + 120_000; Date.now() < deadline; ) {
        try {
          if (hasBegun()) break;
        } catch (error) {
          if (error.code !== "ENOENT") throw error;
        }
      }
      exporting.kill(signal);
      assert.deepEqual(await ended, [null, signal]);
      assert.deepEqual(fs.readdirSync(output), ["mine"]);
      await until(() => processesWith(output).length === 0);
    });
  }
});
