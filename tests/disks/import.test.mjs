// What `glovebox template import` takes and refuses. No VM starts.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, describe, it } from "node:test";

import { Engine, execute, until } from "../clients/engine.mjs";

describe("importing a disk", () => {
  const engine = new Engine();
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "glovebox-disks-"));
  after(async () => {
    await engine.close();
    fs.rmSync(folder, { recursive: true });
  });

  const at = (name) => path.join(folder, name);
  const qemuImg = (line) => execute("qemu-img", line.split(" "), { cwd: folder });
  const refused = (args, stderr) => assert.rejects(engine.run("template", "import", ...args), { code: 2, stderr });

  // Its second part is empty, and so is never sent.
  const content = Buffer.alloc(12 << 20);
  content.write("55aa", 510, "hex");
  content.write("the end", content.length - 7);
  fs.writeFileSync(at("mbr.raw"), content);
  fs.writeFileSync(at("gpt.raw"), Buffer.from(content).fill("EFI PART", 512, 520));

  for (const format of ["raw", "qcow2", "vdi", "vhdx", "vpc"]) {
    it(`takes ${format}, byte for byte`, async () => {
      await qemuImg(`convert -O ${format} mbr.raw disk.${format}`);
      const [imported] = await engine.list("template", "import", format, at(`disk.${format}`));
      assert.deepEqual(imported, { name: format, firmware: "bios", tpm: false, virtio: false });
      const saved = path.join(engine.home, "saved");
      const image = fs.readdirSync(saved).find((name) => name.startsWith(`${format}.`) && !name.endsWith(".json"));
      assert.ok(fs.readFileSync(path.join(saved, image, "disk")).subarray(0, content.length).equals(content));
    });
  }

  it("takes a GPT for UEFI, unless told otherwise", async () => {
    assert.equal((await engine.list("template", "import", "gpt", at("gpt.raw")))[0].firmware, "uefi");
    await engine.run("template", "import", "told", at("gpt.raw"), "--firmware", "bios", "--tpm", "--virtio");
    assert.match(await engine.run("template", "list"), /told .*Imported disk: BIOS, TPM, virtio/);
    await engine.run("template", "rm", "told");
  });

  for (const [what, making, complaint] of [
    ["a backing file", "-f qcow2 -F raw -b mbr.raw", /has a backing file/],
    ["a data file", "-f qcow2 -o data_file=data.raw", /has an external data file/],
    ["encryption", "-f qcow2 --object secret,id=key,data=x -o encrypt.format=aes,encrypt.key-secret=key", /is encrypted/],
    ["another format", "-f vmdk", /format is "vmdk"/],
    ["no boot signature", "-f qcow2", /no boot signature/],
  ]) {
    it(`refuses a file with ${what}`, async () => {
      await qemuImg(`create ${making} odd 12M`);
      await refused(["odd", at("odd")], complaint);
    });
  }

  it("refuses a disk that is huge, damaged or absent", async () => {
    await qemuImg("create -f qcow2 huge 3T");
    await refused(["odd", at("huge")], /larger than/);
    fs.writeFileSync(at("damaged"), fs.readFileSync(at("disk.qcow2")).fill(0xff, 20, 100));
    await refused(["odd", at("damaged")], /cannot be read as a disk/);
    fs.writeFileSync(at("empty"), "");
    await refused(["odd", at("empty")], /between 512 bytes/);
    await refused(["odd", folder], /not a file/);
  });

  it("refuses a name that is taken, and an unknown firmware", async () => {
    for (const name of ["desktop", "raw"]) await refused([name, at("mbr.raw")], /already/);
    await refused(["odd", at("mbr.raw"), "--firmware", "coreboot"], /bios or uefi/);
  });

  it("leaves nothing of what it refused", async () => {
    assert.doesNotMatch(await engine.run("template", "list"), /^odd/m);
    await until(() => !fs.readdirSync(path.join(engine.home, "machines")).some((name) => name.startsWith("scratch-")));
  });
});
