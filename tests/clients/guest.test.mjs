// What a template can choose for its guest, and what the agent may do there without root.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { Engine, execute, post, until } from "./engine.mjs";

const engine = new Engine();
after(() => engine.close());

function write(name, content, mode = 0o644) {
  const file = path.join(engine.home, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content, { mode });
  return file;
}

async function start(template, policy) {
  const [{ id }] = await engine.list("new", "--template", template, "--policy", policy);
  return (await engine.list("endpoint", id))[0];
}

async function useTool(sandbox, name, input) {
  const answer = await (await post(sandbox, `tools/${name}`, input)).json();
  assert.equal(answer.status, "done", JSON.stringify(answer));
  return answer;
}

/** An apt repository on loopback, with the one package `greeter`. */
async function serveRepository() {
  const control = "Package: greeter\nVersion: 1\nArchitecture: all\nMaintainer: Test\nDescription: greets\n";
  write("greeter/DEBIAN/control", control);
  write("greeter/usr/bin/greeter", "#!/bin/sh\necho hello\n", 0o755);
  await execute("dpkg-deb", ["--root-owner-group", "--build", path.join(engine.home, "greeter")]);
  const deb = path.join(engine.home, "greeter.deb");
  const [hash] = (await execute("sha256sum", [deb])).stdout.split(" ");
  const files = {
    "greeter.deb": fs.readFileSync(deb),
    Packages: `${control}Filename: ./greeter.deb\nSize: ${fs.statSync(deb).size}\nSHA256: ${hash}\n`,
  };
  const server = http.createServer((request, reply) => {
    const file = files[path.basename(request.url)];
    reply.writeHead(file ? 200 : 404, { "Content-Length": file?.length ?? 0 }).end(file);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

describe("minimal", () => {
  let sandbox, server, mirror, policy;
  const bash = (command) => useTool(sandbox, "bash", { command });

  before(async () => {
    server = await serveRepository();
    sandbox = await start("minimal", "locked");
    mirror = new URL((await engine.inGuest(sandbox.id, "cat /etc/apt/sources.list")).match(/https?:\S+/)[0]);
    // The image's mirror leads to the test's server, and apt is left no other source.
    const sources = `echo 'deb [trusted=yes] ${mirror.origin}/ ./' > /etc/apt/sources.list`;
    await engine.run("exec", sandbox.id, "--root", "--", "sh", "-c", sources);
    policy = write("mirror.toml", `extends = "dev"\nnetwork.map."${mirror.host}" = "http://127.0.0.1:${server.address().port}"`);
  });
  after(() => server.close());

  it("runs X as the user, and keeps its devices from the user's programs", async () => {
    assert.equal((await bash("ps -C Xorg -o user=,group= | xargs")).stdout, "user video\n");
    assert.equal((await bash("find /dev/dri /dev/input /dev/tty1 -type c '(' -readable -o -writable ')'")).stdout, "");
    await useTool(sandbox, "computer", { action: "type", text: "echo typed > typed\n" });
    await engine.expectFile(sandbox.id, "typed", "typed\n");
  });

  it("lets sudo run nothing else, and gives apt nothing but names", async () => {
    for (const command of ["sudo id", "sudo apt-get remove less", "/usr/bin/sudo apt-get update"])
      assert.match((await bash(command)).stderr, /not allowed/, command);
    for (const name of ["./greeter.deb", "less-", "-oDebug::NoLocking=1", "'less greeter'", "greeter --update", "''"])
      assert.match((await bash(`/usr/bin/sudo install-package ${name}`)).stderr, /is not the name of a Debian package/, name);
  });

  it("installs nothing while the policy keeps the mirror closed", async () => {
    assert.notEqual((await bash("install-package greeter")).exit, 0);
  });

  it("installs a package from the image's mirror once dev is loaded", async () => {
    await engine.run("policy", "reload", sandbox.id, policy);
    const installed = await bash("sudo apt-get update && sudo apt-get install -y greeter && greeter");
    assert.match(installed.stdout, /hello\n$/, installed.stderr);
    assert.match((await bash("install-package greete.r")).stderr, /Unable to locate package/);
  });

  it("opens that mirror for a saved template too, whatever its disk says, and replays alike", async () => {
    await engine.run("exec", sandbox.id, "--root", "--", "sh", "-c", "echo 'deb http://other.test/ ./' > /etc/apt/sources.list");
    await engine.run("template", "save", sandbox.id, "saved");
    await engine.run("rm", sandbox.id);
    fs.appendFileSync(policy, `\nnetwork.map."other.test" = "127.0.0.1:${server.address().port}"`);
    const [{ id }] = await engine.list("new", "--template", "saved", "--policy", policy, "--unattended");
    assert.match(await engine.inGuest(id, `curl -sS ${mirror.origin}/Packages`), /^Package: greeter/);
    assert.doesNotMatch(await engine.inGuest(id, "curl -s http://other.test/Packages; true"), /greeter/);
    await engine.run("rm", id);
    const replayed = (await engine.list("policy", "replay", "dev", id, "--all")).filter(({ kind }) => kind === "network");
    assert.deepEqual(replayed.map(({ was, verdict }) => `${was} ${verdict}`), ["allow allow", "ask ask"]);
  });
});

describe("a template's choices", () => {
  let sandbox;
  const output = (command) => engine.inGuest(sandbox.id, command);

  before(async () => {
    write(
      "templates/guest-choices/template.toml",
      `debian = 13
       keyboard = "de"
       language = "de_DE"
       timezone = "Asia/Tokyo"
       root = true
       services = ["slow", "id -un > /run/command; exec sleep infinity"]`,
    );
    write("templates/guest-choices/files/etc/init.d/slow", '#!/bin/sh\nsleep 3\necho "$1 $(id -un) $(pgrep -c Xorg)" >> /run/slow\n');
    sandbox = await start("guest-choices", "locked");
  });
  after(async () => {
    await engine.run("rm", sandbox.id);
    await engine.run("template", "rm", "guest-choices");
  });

  it("has Debian 13, the language and the time zone", async () => {
    assert.match(await output("cat /etc/debian_version"), /^13\./);
    assert.equal(await output("date -d @0 '+%A %H %Z'"), "Donnerstag 09 JST\n");
    assert.match(await output("ls /missing 2>&1; true"), /nicht gefunden/);
  });

  it("gives root", async () => {
    assert.equal(await output("sudo id -un"), "root\n");
  });

  it("starts services as root, and init scripts before the desktop", async () => {
    assert.equal(await output("cat /run/slow /run/command"), "start root 0\nroot\n");
  });

  it("types what the rules saw, under another layout", async () => {
    const computer = (action, text) => useTool(sandbox, "computer", { action, text });
    const ascii = String.fromCharCode(...Array.from({ length: 95 }, (_, i) => 32 + i));
    assert.match(await output("setxkbmap -query"), /layout: +de\n/);
    await computer("type", "cat > typed\n");
    await until(() => output("pgrep -x cat; true"));
    await computer("type", "lost");
    await computer("key", "ctrl+u");
    await computer("type", `${ascii}äß€\n`);
    for (const key of ["z", "Y", "minus", "slash", "at", "shift+z", "shift+7", "shift+equal", "shift+2", "y", "Return"]) await computer("key", key);
    await engine.expectFile(sandbox.id, "typed", `${ascii}äß€\nzY-/@Z&+@y\n`);
  });

  it("names a choice that Debian does not have", async () => {
    for (const [line, message] of [['keyboard = "de(none)"', /no keyboard layout "de\(none\)"/], ['timezone = "Europe/Atlantis"', /no time zone "Europe\/Atlantis"/]]) {
      write("templates/guest-mistake/template.toml", line);
      await assert.rejects(engine.run("template", "build", "guest-mistake"), message);
    }
  });
});
