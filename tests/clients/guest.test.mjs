// What the agent may do in a guest without root.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { Engine, execute, useTool } from "./engine.mjs";

const engine = new Engine();
after(() => engine.close());

/** An apt repository on loopback, with the one package `greeter`. */
async function serveRepository() {
  const control = "Package: greeter\nVersion: 1\nArchitecture: all\nMaintainer: Test\nDescription: greets\n";
  engine.write("greeter/DEBIAN/control", control);
  engine.write("greeter/usr/bin/greeter", "#!/bin/sh\necho hello\n", 0o755);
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
    sandbox = await engine.newSandbox("minimal", "locked");
    mirror = new URL((await engine.inGuest(sandbox.id, "cat /etc/apt/sources.list")).match(/https?:\S+/)[0]);
    // The image's mirror leads to the test's server, and apt is left no other source.
    const sources = `echo 'deb [trusted=yes] ${mirror.origin}/ ./' > /etc/apt/sources.list`;
    await engine.run("exec", sandbox.id, "--root", "--", "sh", "-c", sources);
    policy = engine.write("mirror.toml", `extends = "dev"\nnetwork.map."${mirror.host}" = "http://127.0.0.1:${server.address().port}"`);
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
