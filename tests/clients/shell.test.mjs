// Glovebox in scripts and shells: `glovebox run` with real VMs, and completion in real shells.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { Engine, program, until } from "./engine.mjs";

const engine = new Engine();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "glovebox-shell-"));
after(async () => {
  await engine.close();
  fs.rmSync(folder, { recursive: true });
});

function start(file, args) {
  const env = { ...engine.env, PATH: `${path.dirname(program)}:${process.env.PATH}`, HOME: folder, SHELL: "/bin/sh", TERM: "xterm" };
  const child = spawn(file, args, { env, cwd: folder });
  const started = { child, out: "", err: "", ended: once(child, "close").then(([status, signal]) => status ?? signal) };
  child.stdout.on("data", (data) => (started.out += data));
  child.stderr.on("data", (data) => (started.err += data));
  return started;
}

const inTerminal = (line) => start("script", ["--quiet", "--return", "--command", `exec ${line}`, "/dev/null"]);
const written = (name) => until(() => fs.existsSync(path.join(folder, name)));

/** A shell command that puts a file among the downloads of the sandbox of `glovebox run`. */
const download = (name, text) =>
  `glovebox act "$GLOVEBOX_SANDBOX" '{"type": "tool_use", "name": "bash", "input": {"command": "printf \\"'"${text}"'\\" > ~/Downloads/${name}"}}' > /dev/null`;

describe("glovebox run", () => {
  const run = (...args) => start(program, ["run", "--template", "minimal", ...args]);
  const allGone = () => until(async () => (await engine.list("list")).length === 0);
  const reasonOf = async (label) => (await until(async () => (await engine.list("sessions", "--label", label)).find((one) => one.reason))).reason;
  fs.writeFileSync(
    path.join(folder, "wait.sh"),
    `for signal in INT TERM HUP; do trap "echo $signal >> $1.signals; kill \\$!; exit 7" $signal; done
     sleep 300 &
     touch $1.ready
     wait`,
  );
  const signalsOf = (name) => fs.readFileSync(path.join(folder, `${name}.signals`), "utf8");

  it("has every option of new", async () => {
    const optionsOf = async (command) => (await engine.run(command, "--help")).match(/^ +-\S+/gm);
    const ofNew = await optionsOf("new");
    assert.ok(ofNew.length > 10);
    assert.deepEqual((await optionsOf("run")).filter((option) => !/--share|--hide|--sandbox|--unconfined/.test(option)), ofNew);
  });

  it("starts no sandbox for a command that cannot run", async () => {
    for (const [command, status] of [["./absent", 127], ["./wait.sh", 126], [folder, 126]]) {
      const ran = run("--", command);
      assert.equal(await ran.ended, status);
      assert.ok(ran.err.includes(command), ran.err);
    }
    assert.deepEqual(await engine.list("sessions"), []);
  });

  it("leaves the streams to the command, collects downloads, and passes on a failure", async () => {
    const script = `${download("note.txt", "$(cat)")}; printf '%s|' "$@"; exit 5`;
    const ran = run("--json", "--policy", "dev", "--output", "out", "--task", "Write", "--", "sh", "-c", script, "sh", "--json", "[a,b]", "");
    ran.child.stdin.end("from the script");
    assert.equal(await ran.ended, 5, ran.err);
    assert.equal(ran.out, "--json|[a,b]||");
    assert.equal(fs.readFileSync(path.join(folder, "out/note.txt"), "utf8"), "from the script");
    const { exit, task, policy, reason } = JSON.parse(ran.err.trim().split("\n").at(-1));
    assert.deepEqual({ exit, task, policy, reason }, { exit: 5, task: "Write", policy: "dev", reason: "removed" });
    assert.deepEqual(await engine.list("list"), []);
  });

  it("asks in its terminal before the downloads come out", async () => {
    fs.writeFileSync(path.join(folder, "fetch.sh"), download("asked.txt", "asked"));
    const terminal = inTerminal("glovebox run --template minimal --output asked -- sh fetch.sh");
    await until(() => terminal.out.includes("[y/N]"));
    assert.match(terminal.out, /asked\.txt \(5 B\)/);
    terminal.child.stdin.write("y\n");
    assert.equal(await terminal.ended, 0, terminal.out);
    assert.equal(fs.readFileSync(path.join(folder, "asked/asked.txt"), "utf8"), "asked");
  });

  it("reports a command's death by a signal as a shell does", async () => {
    const ran = run("--", "sh", "-c", "kill -KILL $$");
    assert.equal(await ran.ended, 137);
    assert.match(ran.err, /Actions: 0,[^]*exit status is 137/);
    assert.deepEqual(await engine.list("list"), []);
  });

  it("gives Ctrl+C to the command once, and then cleans up", async () => {
    const terminal = inTerminal("glovebox run --template minimal -- sh wait.sh interrupted");
    await written("interrupted.ready");
    terminal.child.stdin.write("\x03");
    assert.equal(await terminal.ended, 7);
    assert.equal(signalsOf("interrupted"), "INT\n");
    assert.deepEqual(await engine.list("list"), []);
  });

  it("ends the command and the sandbox when its terminal closes", async () => {
    const terminal = inTerminal("glovebox run --template minimal -- sh wait.sh closed");
    await written("closed.ready");
    terminal.child.kill("SIGKILL");
    await allGone();
    assert.equal(signalsOf("closed"), "HUP\n");
  });

  it("leaves neither the command nor the sandbox when it is killed", async () => {
    const ran = run("--label", "killed", "--", "sh", "wait.sh", "killed");
    await written("killed.ready");
    ran.child.kill("SIGKILL");
    await ran.ended;
    assert.equal(signalsOf("killed"), "TERM\n");
    assert.equal(await reasonOf("killed"), "owner_left");
    await allGone();
  });

  it("never starts the command if it is interrupted while the sandbox waits to start", async () => {
    fs.writeFileSync(path.join(engine.home, "engine.toml"), "spares = 0\nmemory_budget = '3GiB'");
    const first = run("--", "sh", "wait.sh", "first");
    await written("first.ready");
    const second = run("--", "touch", "second.ready");
    await until(async () => (await engine.list("list")).length === 2);
    second.child.kill("SIGINT");
    assert.equal(await second.ended, "SIGINT");
    await until(async () => (await engine.list("list")).length === 1);

    await engine.run("stop");
    first.child.kill("SIGTERM");
    assert.equal(await first.ended, 7);
    assert.match(first.err, /The sandbox ended before the command did/);
    assert.ok(!fs.existsSync(path.join(folder, "second.ready")));
  });
});

describe("a transfer that the policy holds", () => {
  let id;
  before(async () => {
    [{ id }] = await engine.list("new", "--template", "minimal");
    fs.writeFileSync(path.join(folder, "note.txt"), "a note");
  });
  after(() => engine.run("rm", id));

  async function asked(line) {
    const terminal = inTerminal(line);
    await until(() => terminal.out.includes("[y/N]"));
    return terminal;
  }

  it("is asked in the terminal of cp, and only a yes lets it through", async () => {
    for (const [answer, status, files] of [["\n", 3, ""], ["y\n", 0, "note.txt\n"]]) {
      const terminal = await asked(`glovebox cp note.txt ${id}:`);
      assert.match(terminal.out, /Copy "note\.txt" \(6 B\) into the sandbox/);
      terminal.child.stdin.write(answer);
      assert.equal(await terminal.ended, status, terminal.out);
      assert.equal(await engine.inGuest(id, "ls Downloads"), files);
    }
  });

  it("is asked there while the streams are taken, and the guest's text stays text", async () => {
    await engine.inGuest(id, "printf 'red\\033[31m' | xclip -selection clipboard");
    const terminal = await asked(`glovebox clipboard get ${id} < /dev/null > pasted`);
    assert.ok(terminal.out.includes("red") && !terminal.out.includes("\x1b[31m"), terminal.out);
    terminal.child.stdin.write("yes\n");
    assert.equal(await terminal.ended, 0, terminal.out);
    assert.equal(fs.readFileSync(path.join(folder, "pasted"), "utf8"), "red\x1b[31m");
  });

  it("can still be decided elsewhere", async () => {
    const terminal = await asked(`glovebox cp ${id}:Downloads/note.txt back.txt`);
    await engine.run("approve", (await engine.nextApproval()).id);
    assert.equal(await terminal.ended, 0, terminal.out);
    assert.equal(fs.readFileSync(path.join(folder, "back.txt"), "utf8"), "a note");
  });
});

// CommandLineTest has bash, and what is offered where.
describe("completion", () => {
  it("works in fish, and falls back to files", async () => {
    const fish = start("fish", ["--no-config", "-c", "glovebox completion fish | source; complete -C 'glovebox new --template mi'; complete -C 'glovebox import wai'"]);
    assert.equal(await fish.ended, 0, fish.err);
    assert.deepEqual(fish.out.match(/^\S+/gm), ["minimal", "wait.sh"]);
  });

  it("works in zsh", async () => {
    const zsh = inTerminal("zsh -f");
    zsh.child.stdin.write("autoload compinit; compinit -uD; source <(glovebox completion zsh); PS1=$((6 * 7))ready\n");
    await until(() => zsh.out.includes("42ready"));
    zsh.child.stdin.write("glovebox policy che\t loc\t && exit 9; exit 1\n");
    assert.equal(await zsh.ended, 9, zsh.out);
  });
});
