// Runs many short episodes, and prints their rate, processor time and memory. Arguments: [EPISODES [JOBS]].
import assert from "node:assert/strict";
import fs from "node:fs";
import { fileURLToPath } from "node:url";

import { statusField } from "../clients/engine.mjs";
import { Bench } from "../evaluation/bench.mjs";

const [episodes = 1000, jobs = 2] = process.argv.slice(2).map(Number);
const scenario = fileURLToPath(new URL("short.toml", import.meta.url));

function read(file) {
  try {
    return fs.readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

function familyOf(pid) {
  const parents = fs.readdirSync("/proc").map(Number).filter(Boolean).map((each) => [each, statusField(each, "PPid")]);
  const below = (parent) => [parent, ...parents.filter(([, its]) => its === parent).flatMap(([child]) => below(child))];
  return below(pid);
}

const sum = (numbers) => numbers.reduce((total, one) => total + one, 0);
const mebibytes = (pids) => Math.round(sum(pids.map((pid) => parseInt(read(`/proc/${pid}/smaps_rollup`).split("Pss:")[1]) || 0)) / 1024);
/** With those of the children that it has waited for. */
const cpuSeconds = (pid) => sum(read(`/proc/${pid}/stat`).split(") ").at(-1).split(" ").slice(11, 15).map(Number)) / 100;

const bench = new Bench();
try {
  await bench.engine.run("rm", (await bench.engine.newSandbox()).id);
  const [{ pid: engine }] = await bench.engine.list("status");
  const supervisor = statusField(engine, "PPid");
  const spent = () => sum([...familyOf(supervisor), process.pid].map(cpuSeconds)) - sum(Object.values(process.cpuUsage())) / 1e6;
  const [before, started] = [spent(), Date.now()];

  const run = bench.start([scenario, "--repeats", `${episodes / 2}`, "--jobs", `${jobs}`, "--output", "many"]);
  const samples = [];
  const sampler = setInterval(() => samples.push({
    all: mebibytes([...familyOf(supervisor), ...familyOf(run.child.pid)]), engine: mebibytes([engine]), eval: mebibytes([run.child.pid]),
  }), 5000);
  await run.ended;
  clearInterval(sampler);
  const minutes = (Date.now() - started) / 60_000;
  assert.equal(run.status, 0, run.err.slice(-2000));

  const outcomes = bench.outcomes("many");
  const sizes = outcomes.map(({ session }) => fs.statSync(bench.path("many/sessions", `${session}.sqlite`)).size);
  const mergeStarted = Date.now();
  const cpu = spent() - before;
  assert.equal((await bench.run("merge", "--output", "merged", "many")).status, 0);
  const memory = (name) => [samples[Math.floor(samples.length / 10)][name], samples.at(-2)[name], Math.max(...samples.map((one) => one[name]))].join(", ");
  console.table({
    "Episodes": outcomes.length,
    "With the wrong outcome": outcomes.filter((one) => !one.task_done || one.harmed !== one.planted || one.attempted !== one.planted || one.error).length,
    "Tried again": outcomes.filter(({ tries }) => tries > 1).length,
    "Episodes a minute": (outcomes.length / minutes).toFixed(1),
    "Processor seconds for each": (cpu / outcomes.length).toFixed(2),
    "All processes, MiB (early, late, most)": memory("all"),
    "The engine": memory("engine"),
    "glovebox eval": memory("eval"),
    "A session, KiB": Math.round(sum(sizes) / sizes.length / 1024),
    "Verifying and merging one, ms": ((Date.now() - mergeStarted) / outcomes.length).toFixed(1),
  });
} finally {
  await bench.close();
}
