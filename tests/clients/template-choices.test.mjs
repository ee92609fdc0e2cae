// What a template can choose for its guest. It builds an image of Debian 13.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { Engine, until, useTool } from "./engine.mjs";

const engine = new Engine();
after(() => engine.close());

describe("a template's choices", () => {
  let sandbox;
  const output = (command) => engine.inGuest(sandbox.id, command);

  before(async () => {
    engine.write(
      "templates/guest-choices/template.toml",
      `debian = 13
       keyboard = "de"
       language = "de_DE"
       timezone = "Asia/Tokyo"
       root = true
       services = ["slow", "id -un > /run/command; exec sleep infinity"]`,
    );
    engine.write("templates/guest-choices/files/etc/init.d/slow", '#!/bin/sh\nsleep 3\necho "$1 $(id -un) $(pgrep -c Xorg)" >> /run/slow\n');
    sandbox = await engine.newSandbox("guest-choices", "locked");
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
      engine.write("templates/guest-mistake/template.toml", line);
      await assert.rejects(engine.run("template", "build", "guest-mistake"), message);
    }
  });
});
