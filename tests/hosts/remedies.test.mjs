// The command that cures a machine, in doctor and in the error. The faults are staged in namespaces of the test's own.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";

import { execute, program } from "../clients/engine.mjs";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "glovebox-"));
after(() => fs.rmSync(folder, { recursive: true }));
const env = { ...process.env, GLOVEBOX_HOME: path.join(folder, "home") };

/** Runs `staging` with mounts of its own, and then the command as the account nobody. */
function staged(staging, ...command) {
  const script = `${staging} && exec unshare --map-user=65534 --map-group=65534 "$@"`;
  return execute("unshare", ["--map-root-user", "--mount", "sh", "-c", script, "sh", ...command], { env, cwd: folder }).catch(
    (error) => error,
  );
}

const findingIn = ({ stdout }, check) =>
  stdout.split("\n").filter(Boolean).map((line) => JSON.parse(line)).find((one) => one.check.startsWith(check));

test("doctor tries the confinement", async () => {
  assert.equal(findingIn(await staged("true", program, "doctor", "--json"), "confining").status, "ok");
});

test("under Ubuntu's restriction, a profile for this very program is offered", async () => {
  // Once a part of /proc is covered, the kernel refuses a new one, so the confinement really fails.
  const restrict = "mount -t tmpfs none /proc/sys/kernel && echo 1 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
  const copy = path.join(folder, `it's "a" *{b}`, "glovebox");
  fs.cpSync(program, copy);
  fs.cpSync(`${program}-tools`, `${copy}-tools`);
  const { status, remedy } = findingIn(await staged(restrict, copy, "doctor", "--json"), "confining");
  assert.equal(status, "note");
  const refused = await staged(restrict, copy, "run", "--", "true");
  assert.equal(refused.code, 1);
  assert.ok(refused.stderr.includes(remedy), refused.stderr);

  const [, printing, name] = remedy.match(/`(.*) \| sudo sh -c 'tee \/etc\/apparmor\.d\/(glovebox-\w+) \| apparmor_parser -r'`/);
  const { stdout: profile } = await execute("sh", ["-c", printing]);
  const [, quoted] = profile.match(`^abi <abi/4.0>, profile ${name} "([\\w/.~\\\\-]+)" flags=\\(unconfined\\) { userns, }\n$`);
  assert.equal(decodeURIComponent(quoted.replaceAll("\\x", "%")), fs.realpathSync(`${copy}-tools`));
});

test("missing subordinate ids get a range that nobody has", async () => {
  const ids = path.join(folder, "ids");
  fs.writeFileSync(ids, "ann:100000:65536\n");
  const ran = await staged("mount --bind ids /etc/subuid && mount --bind ids /etc/subgid", program, "doctor", "--json");
  assert.equal(ran.code, 1);
  assert.equal(
    findingIn(ran, "subordinate ids").remedy,
    "Run `sudo usermod --add-subuids 165536-231071 --add-subgids 165536-231071 nobody`.",
  );
});
