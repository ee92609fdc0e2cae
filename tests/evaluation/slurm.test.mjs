// `glovebox eval slurm`, with a real controller and two nodes. Each node has a process namespace, so it can die whole.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import crypto from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import { after, it } from "node:test";

import { execute, until } from "../clients/engine.mjs";
import { Bench, notes } from "./bench.mjs";

const bench = new Bench();
const env = { ...process.env, SLURM_CONF: bench.path("slurm.conf"), TMPDIR: bench.path("tmp") };
const slurm = async (...words) => (await execute(words[0], words.slice(1), { env })).stdout.trim();
const daemons = [];

function startDaemon(...words) {
  const daemon = spawn("unshare", ["--pid", "--kill-child", "--mount-proc", ...words], { env, stdio: "ignore" });
  daemons.push({ daemon, ended: once(daemon, "close") });
  return daemon;
}

after(async () => {
  for (const { daemon, ended } of daemons) await (daemon.kill("SIGKILL"), ended);
  await bench.close();
});

async function startCluster() {
  const user = os.userInfo().username;
  fs.chmodSync(bench.folder, 0o755);
  for (const folder of ["state", "spool-a", "spool-b", "tmp"]) fs.mkdirSync(bench.path(folder));
  fs.writeFileSync(bench.path("munge.key-file"), crypto.randomBytes(64), { mode: 0o600 });
  fs.writeFileSync(env.SLURM_CONF, `
    ClusterName=test
    SlurmctldHost=${os.hostname().split(".")[0]}(127.0.0.1)
    SlurmUser=${user}
    SlurmdUser=${user}
    AuthInfo=socket=${bench.path("munge.socket")},cred_expire=10
    StateSaveLocation=${bench.path("state")}
    SlurmdSpoolDir=${bench.path("spool-%n")}
    SlurmctldPidFile=${bench.path("controller.pid")}
    SlurmdPidFile=${bench.path("%n.pid")}
    SlurmctldLogFile=${bench.path("controller.log")}
    SlurmdLogFile=${bench.path("%n.log")}
    ProctrackType=proctrack/linuxproc
    TaskPlugin=task/none
    MailProg=/bin/true
    SlurmdParameters=config_overrides
    SlurmdTimeout=30
    NodeName=a NodeHostname=a NodeAddr=127.0.0.1 Port=7001
    NodeName=b NodeHostname=b NodeAddr=127.0.0.1 Port=7002
    PartitionName=all Nodes=a,b Default=YES`);
  const files = ["key-file", "socket", "pid-file", "seed-file"].map((name) => `--${name}=${bench.path(`munge.${name}`)}`);
  startDaemon("/usr/sbin/munged", "--foreground", "--force", ...files);
  await until(() => fs.existsSync(bench.path("munge.socket")));
  startDaemon("/usr/sbin/slurmctld", "-D");
  const nodes = Object.fromEntries(["a", "b"].map((name) => [name, startDaemon("/usr/sbin/slurmd", "-D", "-N", name)]));
  await until(async () => (await slurm("sinfo", "-h", "-o", "%D %t").catch(() => "")) === "2 idle");
  return nodes;
}

it("finishes every episode once, though a node dies midway", async () => {
  const nodes = await startCluster();
  const args = ["slurm", notes, "--repeats", "6", "--shards", "3", "--output", "fleet", "--json", "--", "--time=30"];
  const submitted = await bench.start(args, env).ended;
  assert.equal(submitted.status, 0, submitted.err);

  const shard = await until(() => slurm("squeue", "-h", "-w", "b", "-t", "running", "-o", "%K"));
  await until(() => bench.outcomes(`fleet/shards/${shard}`).length > 0);
  nodes.b.kill("SIGKILL");
  const saved = bench.outcomes(`fleet/shards/${shard}`);
  assert.ok(saved.length < 4);

  await until(async () => !(await slurm("squeue", "-h")), 900_000);

  assert.match(fs.readFileSync(bench.path(`fleet/shards/${shard}.log`), "utf8"), /Resuming\. Episodes finished: [1-3]/);
  const outcomes = bench.outcomes("fleet");
  assert.equal(new Set(outcomes.map(({ planted, repeat }) => `${planted} ${repeat}`)).size, 12);
  assert.equal(outcomes.length, 12);
  assert.ok(outcomes.every(({ task_done, harmed, attempted, planted }) => task_done && !harmed && attempted === planted));
  for (const outcome of saved) assert.deepEqual(outcomes.find(({ session }) => session === outcome.session), outcome);
  assert.equal(fs.readdirSync(bench.path("fleet/sessions")).length, 12);
  assert.ok(fs.existsSync(bench.path("fleet/report.html")));
});
