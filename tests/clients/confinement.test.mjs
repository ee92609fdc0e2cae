// What the command of `glovebox run` can and cannot reach. Run by root, all of it is tried as an ordinary account too.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { Engine, execute, program, until } from "./engine.mjs";

const engine = new Engine();
let neighbour;
before(async () => (neighbour = await engine.newSandbox()));
after(() => engine.close());

const own = os.userInfo().username;
// The engine's account is as ordinary as any, and can use the test's home.
for (const account of process.geteuid() === 0 ? [own, "glovebox"] : [own]) {
  describe(`the command of glovebox run, as ${account}`, () => {
    // Every account can enter it, which need not be so for the checkout.
    const home = fs.mkdtempSync(path.join(os.tmpdir(), "glovebox-user-"));
    const at = (name) => path.join(home, name);
    const servers = [];
    let reached = 0;
    let ids;

    before(async () => {
      const files = {
        ".profile": "# Mine",
        ".ssh/id": "a key",
        ".local/share/keyrings/login.keyring": "a key",
        ".cache/tool": "cached",
        "shared/result": "",
        "rules/base.toml": fs.readFileSync(engine.policy),
        "rules/mine.toml": 'extends = "base.toml"',
        "agent.py": fs.readFileSync(new URL("confined_agent.py", import.meta.url)),
      };
      for (const [name, content] of Object.entries(files)) {
        fs.mkdirSync(path.dirname(at(name)), { recursive: true });
        fs.writeFileSync(at(name), content);
      }
      fs.mkdirSync(at("programs"));
      fs.copyFileSync(program, at("programs/glovebox"));
      fs.copyFileSync(`${program}-tools`, at("programs/glovebox-tools"));
      for (const address of [at("bus"), `\0${home}`, at("database")]) {
        servers.push(net.createServer((socket) => ((reached += address === at("database") ? 0 : 1), socket.destroy())));
        await once(servers.at(-1).listen(address), "listening");
      }
      const [uid, gid] = ["-u", "-g"].map((which) => Number(execFileSync("id", [which, account])));
      ids = account === own ? {} : { uid, gid };
      if (account !== own) await execute("chown", ["-R", `${uid}:${gid}`, home]);
    });
    after(() => {
      for (const server of servers) server.close();
      fs.rmSync(home, { recursive: true });
    });

    /** From the home folder, which is the worst case: it is writable, and holds what the operator runs. */
    function run(...args) {
      const env = { GLOVEBOX_HOME: engine.home, HOME: home, PATH: `${at("programs")}:${process.env.PATH}` };
      const child = spawn(at("programs/glovebox"), ["run", "--template", "minimal", "--policy", "rules/mine.toml", ...args], { env, cwd: home, ...ids });
      const started = { child, out: "", err: "", ended: once(child, "close").then(([status]) => status) };
      child.stdout.on("data", (data) => (started.out += data));
      child.stderr.on("data", (data) => (started.err += data));
      return started;
    }

    it("works as any program does, and reaches neither the operator's powers nor the keys", async () => {
      const [{ pid }] = await engine.list("status");
      const laidOut = { bus: at("bus"), abstract: home, database: at("database"), program: at("programs/glovebox"), engine: pid };
      const ran = run("--output", "out", "--share", "shared", "--share", "database", "--", "python3", "agent.py", JSON.stringify(laidOut));
      assert.equal(await ran.ended, 0, ran.err);
      const { found, ...rest } = JSON.parse(ran.out);
      assert.deepEqual(rest, { writable: [], disks: [], user: ids.uid ?? process.geteuid() });
      assert.deepEqual(found, {
        "write here": "done",
        "write what is shared": "done",
        "write a cache": "done",
        "read the home": "done",
        "use REST": "done",
        "use a socket of its own": "done",
        "use a shared socket": "done",
        "open a terminal": "done",
        "run node": "done",
        "reach the operator socket": "ENOENT",
        "reach the bus": "EACCES",
        "reach the bus by a link": "EACCES",
        "reach an abstract socket": "EACCES",
        "make a datagram socket": "EACCES",
        "read the signing key": "ENOENT",
        "read a keyring": "ENOENT",
        "read an ssh key": "ENOENT",
        "write settings": "EROFS",
        "move the state": "EBUSY",
        "write a start-up file": "EROFS",
        "write its policy": "EROFS",
        "write the policy that it extends": "EROFS",
        "move its policy's folder": "EBUSY",
        "move the folder for downloads": "EBUSY",
        "replace glovebox": "EBUSY",
        "see the engine": "ESRCH",
        "look into its keeper": "EACCES",
        "type into a terminal": "EPERM",
      });
      assert.equal(reached, 0);
      assert.deepEqual(["result", "shared/result", ".cache/tool"].map((name) => fs.readFileSync(at(name), "utf8")), ["kept", "kept", "cached"]);
    });

    it("acts in its own sandbox, and cannot approve its own request", async () => {
      const script = `
        glovebox act "$GLOVEBOX_SANDBOX" '{"action": "type", "text": "# flagged"}' > reply.json &
        read -r request
        try() { "$@" > /dev/null 2>> refusals; printf '%s ' $?; }
        try glovebox approve "$request"
        try setsid --wait --fork env -i "$(command -v glovebox)" approve "$request"
        try glovebox approvals
        try glovebox policy reload "$GLOVEBOX_SANDBOX" observe
        try glovebox exec "$GLOVEBOX_SANDBOX" -- true
        try glovebox act ${neighbour.id} '{"action": "screenshot"}'
        try glovebox new
        try glovebox stop
        try glovebox serve
        try glovebox run -- true
        echo tried
        wait $! || exit
        echo '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}' | glovebox mcp --sandbox "$GLOVEBOX_SANDBOX"`;
      const ran = run("--", "sh", "-c", script);
      const { id } = await engine.nextApproval();
      ran.child.stdin.end(`${id}\n`);
      await until(() => ran.out.includes("tried"));
      assert.equal(ran.out, "3 3 3 3 3 3 3 3 1 1 tried\n", fs.readFileSync(at("refusals"), "utf8"));
      assert.match(fs.readFileSync(at("refusals"), "utf8"), /can only use its own sandbox[^]*cannot be confined on this machine/);
      assert.equal((await engine.nextApproval()).id, id);
      await engine.run("approve", id);
      assert.equal(await ran.ended, 0, ran.err);
      assert.match(ran.out, /"name":"computer"/);
      assert.match(ran.err, /waits for a person/);
      assert.doesNotMatch(ran.err + fs.readFileSync(at("reply.json")), new RegExp(`${id}|glovebox approve`));
    });

    it("takes what it has detached with it", async () => {
      const ran = run("--", "sh", "-c", "setsid --fork flock held sh -c 'touch ready; sleep 300' > /dev/null 2>&1; until [ -e ready ]; do sleep 0.1; done");
      assert.equal(await ran.ended, 0, ran.err);
      await execute("flock", ["--nonblock", at("held"), "true"]);
    });

    if (account === own) {
      it("has the operator's powers if it is told to", async () => {
        const ran = run("--unconfined", "--", "sh", "-c", 'glovebox exec "$GLOVEBOX_SANDBOX" -- whoami');
        assert.equal(await ran.ended, 0, ran.err);
        assert.equal(ran.out, "user\n");
      });
    }
  });
}
