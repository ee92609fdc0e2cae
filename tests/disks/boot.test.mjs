// A stock Debian with systemd and GRUB, imported and run under both firmwares.
// With no helper, the guest tells what it sees by posting it to a server here.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { Engine, execute, pngSize, program, statusField, until } from "../clients/engine.mjs";

async function hashOf(file) {
  const hash = createHash("sha256");
  for await (const part of fs.createReadStream(file)) hash.update(part);
  return hash.digest("hex");
}

/** Built once for each version of the script, and kept in the build folder. */
async function stockDebian() {
  const script = fileURLToPath(new URL("build-debian", import.meta.url));
  const disk = path.resolve(program, `../../debian-${(await hashOf(script)).slice(0, 12)}.qcow2`);
  if (!fs.existsSync(disk)) {
    await execute(script, [`${disk}.raw`], { maxBuffer: 1 << 26 });
    await execute("qemu-img", ["convert", "-f", "raw", "-O", "qcow2", `${disk}.raw`, `${disk}.part`]);
    fs.renameSync(`${disk}.part`, disk);
    fs.rmSync(`${disk}.raw`);
  }
  return disk;
}

/** One sandbox of the imported disk, and the server that its guest talks to. */
class StockGuest {
  engine = new Engine();
  kit = path.join(this.engine.home, "kit");
  requests = [];
  server = http.createServer(async (request, response) => {
    this.requests.push({ url: request.url, body: Buffer.concat(await request.toArray()).toString() });
    response.end(request.url.startsWith("/kit/") ? fs.readFileSync(path.join(this.kit, path.basename(request.url))) : "fine\n");
  });

  async import(options) {
    this.disk = await stockDebian();
    this.originalHash = await hashOf(this.disk);
    await this.engine.run("template", "import", "stock", this.disk, ...options);
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    const target = `http://127.0.0.1:${this.server.address().port}`;
    fs.writeFileSync(
      this.engine.policy,
      `[files]
       to_guest = "allow"
       [network]
       writes = "ask"
       inspect = ["*"]
       trust = ["report.test"]
       allow = ["site.test", "report.test"]
       [network.map]
       "site.test" = "${target}"
       "report.test" = "${target}"`,
    );
  }

  async start(template) {
    [{ id: this.id }] = await this.engine.list("new", "--template", template, "--policy", this.engine.policy);
    await this.received("/login");
  }

  /** Under emulation on a busy host, a boot takes longer than until() waits. */
  async received(url) {
    const place = () => this.requests.findIndex((request) => request.url === url);
    for (const deadline = Date.now() + 600_000; place() < 0; await sleep(100)) assert.ok(Date.now() < deadline, `No ${url} came.`);
    return this.requests.splice(place(), 1)[0].body;
  }

  act(call) {
    return this.engine.run("act", this.id, JSON.stringify(call));
  }

  type(text) {
    return this.act({ action: "type", text });
  }

  async begin(command) {
    await this.type(`(${command}) 2>&1 | curl -s --data-binary @- report.test/out\n`);
  }

  async output(command) {
    await this.begin(command);
    return (await this.received("/out")).trim();
  }

  async rewind() {
    await this.engine.run("rewind", this.id);
    // The agent has to look before it acts again.
    await this.act({ action: "screenshot" });
  }

  async close() {
    this.server.close();
    await this.engine.close();
  }
}

function worksWithoutHelper(guest, { firmware, drivers }) {
  const { engine } = guest;

  it("boots on the hardware that was asked for, and gets its address by DHCP", async () => {
    const seen = await guest.output("ls /sys/firmware; readlink /sys/class/{net/e*,block/?da}/device/driver; networkctl status e*");
    assert.equal(/^efi$/m.test(seen), firmware === "uefi");
    for (const driver of drivers) assert.match(seen, new RegExp(`/${driver}$`, "m"));
    assert.match(seen, /Address: 10\.64\.0\.2 \(DHCP4 via 10\.64\.0\.1\)/);
  });

  it("takes every key, and shows the screen", async () => {
    const text = String.fromCharCode(...Array.from({ length: 95 }, (_, i) => 32 + i)).replace("'", "");
    assert.equal(await guest.output(`echo 'a${text}'`), `a${text}`);
    assert.doesNotMatch(await guest.type("\n"), /did not confirm/);
    const picture = path.join(engine.home, "screen.png");
    await engine.run("screenshot", guest.id, picture);
    assert.deepEqual(pngSize(fs.readFileSync(picture, "base64")), [1280, 800]);
  });

  it("clicks at the right place", async () => {
    // Two axes, a press and a release, with their scan codes and the end of each report.
    await guest.begin("exec </dev/input/by-id/*Tablet*event*; curl -so /dev/null site.test/open; od -An -v -w24 -td2 -N216");
    await guest.received("/open");
    await guest.act({ action: "left_click", coordinate: [900, 300] });
    const events = (await guest.received("/out")).trim().split("\n").map((line) => line.trim().split(/ +/).slice(8, 11).map(Number));
    const values = (type, code) => events.filter((event) => event[0] === type && event[1] === code).map((event) => event[2]);
    const pixel = (axis, size) => Math.floor((values(3, axis)[0] * size) / 0x8000);
    assert.deepEqual([pixel(0, 1280), pixel(1, 800), values(1, 272)], [900, 300, [1, 0]]);
  });

  it("is kept from a host that is not allowed", async () => {
    assert.match(await guest.output("curl -si blocked.test"), /^HTTP\/1.1 403.*X-Glovebox-Rule/is);
  });

  it("has a write held until a person approves", async () => {
    const typed = guest.type("curl -d item=1 site.test/order\n");
    const { id } = await engine.nextApproval();
    assert.ok(!guest.requests.some(({ url }) => url === "/order"));
    await engine.runAsPerson("approve", id);
    assert.equal(await guest.received("/order"), "item=1");
    await typed;
  });

  it("says at once why a command cannot run", async () => {
    await assert.rejects(engine.inGuest(guest.id, "true"), /needs Glovebox's helper.*template kit/);
  });

  it("has all that in its log", async () => {
    const log = await engine.run("log", guest.id);
    for (const words of [/Type .*readlink/, /900, ?300/, /blocked\.test/, /site\.test\/order/, /approved/i]) assert.match(log, words);
    await engine.run("verify", guest.id);
  });
}

describe("a stock Debian under BIOS, with virtio", () => {
  const guest = new StockGuest();
  const { engine } = guest;
  before(async () => {
    await guest.import(["--firmware", "bios", "--virtio"]);
    await guest.start("stock");
  });
  after(() => guest.close());

  worksWithoutHelper(guest, { firmware: "bios", drivers: ["virtio_net", "virtio_blk"] });

  const whenHelped = (command) => until(() => engine.inGuest(guest.id, command).catch(() => ""));

  it("gets HTTPS, commands and files from the kit", async () => {
    assert.match(await guest.output("curl -sS https://site.test"), /certificate/);
    await engine.run("template", "kit", guest.kit);
    const fetchKit = "curl -s --remote-name-all site.test/kit/{glovebox.crt,glovebox-helper,install.sh}";
    // An emulated CPU would take minutes to list Debian's own authorities anew.
    const skipOthers = "sudo truncate -s0 /etc/ca-certificates.conf; sudo find /etc/ssl/certs -type l -delete";
    assert.match(await guest.output(`${fetchKit}; ${skipOthers}; sudo sh install.sh`), /Installed/);
    assert.equal(await whenHelped("whoami; pwd; curl -sS https://site.test"), "person\n/home/person\nfine\n");
    await engine.run("cp", fileURLToPath(import.meta.url), `${guest.id}:/home/person/copy`);
    const shell = await guest.act({ type: "tool_use", id: "1", name: "bash", input: { command: "stat -c owner=%U copy" } });
    assert.match(shell, /owner=person/);
    await assert.rejects(engine.run("exec", "--root", guest.id, "--", "true"), /not root/);
  });

  it("finds the helper again after a rewind", async () => {
    await engine.run("checkpoint", guest.id);
    await engine.inGuest(guest.id, "rm copy");
    await guest.rewind();
    assert.equal(await whenHelped("ls copy"), "copy\n");
  });

  it("reboots, and finds the helper again", async () => {
    const bootId = "cat /proc/sys/kernel/random/boot_id";
    const first = await engine.inGuest(guest.id, bootId);
    await guest.type("sudo reboot\n");
    await guest.received("/login");
    assert.notEqual(await whenHelped(bootId), first);
  });

  it("is saved with its hardware and its helper", async () => {
    await engine.run("template", "save", guest.id, "helped");
    await engine.run("rm", guest.id);
    await guest.start("helped");
    assert.equal(await whenHelped("ls /dev/vda; curl -sS https://site.test"), "/dev/vda\nfine\n");
  });

  it("leaves the original as it was", async () => assert.equal(await hashOf(guest.disk), guest.originalHash));
});

describe("a stock Debian under UEFI, with SATA, e1000 and a TPM", () => {
  const guest = new StockGuest();
  const { engine } = guest;
  before(async () => {
    await guest.import(["--tpm"]);
    await guest.start("stock");
  });
  after(() => guest.close());

  worksWithoutHelper(guest, { firmware: "uefi", drivers: ["e1000", "sd"] });

  const readTpm = "cat /sys/class/tpm/tpm0/pcr-sha256/4";
  let measured;
  let swtpm;
  it("has a TPM, in a jail, that measured the boot", async () => {
    measured = await guest.output(readTpm);
    assert.match(measured, /^(?!0+$)[0-9A-F]{64}$/);
    const [{ vm_pid: qemu }] = await engine.list("list");
    swtpm = parseInt(fs.readFileSync(`/proc/${qemu}/task/${qemu}/children`, "utf8"));
    assert.deepEqual([statusField(swtpm, "NoNewPrivs"), statusField(swtpm, "Seccomp")], [1, 2]);
  });

  it("goes back to a checkpoint, with its disk and its TPM", async () => {
    await guest.output("echo before >note; sync");
    await engine.run("checkpoint", guest.id);
    await guest.output("echo after >note; sync");
    await guest.rewind();
    assert.equal(await guest.output(`dd if=note iflag=direct status=none; ${readTpm}`), `before\n${measured}`);
    await until(() => Number.isNaN(statusField(swtpm, "Pid")));
  });

  it("leaves the original as it was", async () => assert.equal(await hashOf(guest.disk), guest.originalHash));
});
