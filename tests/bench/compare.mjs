// node tests/bench/compare.mjs OTHER/glovebox: this build against another. They take turns, so that both meet the same machine.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { Engine, post } from "../clients/engine.mjs";

async function act({ sandbox }, input) {
  const response = await post(sandbox, "act/anthropic", input);
  await response.arrayBuffer();
  assert.equal(response.headers.get("glovebox-status"), "done");
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The time of a command that makes a sandbox, which is then removed. */
async function timeToMake({ engine }, ...command) {
  let made;
  const time = await timed(async () => ([made] = await engine.list(...command)));
  await engine.run("rm", made.id);
  return time;
}

const builds = [new Engine(path.resolve(process.argv[2])), new Engine()].map((engine) => ({ engine }));
const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

async function row(work, rounds, measure) {
  const times = builds.map(() => []);
  for (let round = 0; round < rounds; ++round) {
    for (const index of round % 2 ? [1, 0] : [0, 1]) times[index].push(await measure(builds[index], round));
  }
  const [other, own] = times.map(median);
  console.log(`| ${work} | ${other.toFixed(1)} ms | ${own.toFixed(1)} ms | ${(own / other).toFixed(2)} |`);
}

async function startEngines(settings) {
  for (const build of builds) {
    await build.engine.run("stop");
    fs.writeFileSync(path.join(build.engine.home, "engine.toml"), settings);
    [{ id: build.id }] = await build.engine.list("new");
    [build.sandbox] = await build.engine.list("endpoint", build.id);
  }
}

try {
  console.log("| Work | The other build | This one | Ratio |\n|---|---|---|---|");
  await startEngines("spares = 0");
  await row("`new` from the saved start", 9, (build) => timeToMake(build, "new"));
  await row("A click", 40, (build, round) => timed(() => act(build, { action: "left_click", coordinate: [300 + round, 300] })));
  await row("A screenshot of a changed screen", 11, async (build, round) => {
    await act(build, { action: "type", text: `sleep 0.5; seq ${round}000 ${round}400 | xargs\n` });
    await sleep(1200);
    return timed(() => act(build, { action: "screenshot" }));
  });
  for (const build of builds) await act(build, { action: "type", text: "clear; cat >/dev/null\n" });
  const text = "Some words to type, and then more of them in a row\n".repeat(20).slice(0, 1000);
  await row("Typing 1,000 characters", 7, (build) => timed(() => act(build, { action: "type", text })));
  await row("A checkpoint", 5, ({ engine, id }, round) => timed(() => engine.run("checkpoint", id, `mark${round}`)));
  await row("A fork", 7, (build) => timeToMake(build, "fork", build.id, "mark0"));
  await row("A rewind", 5, ({ engine, id }) => timed(() => engine.run("rewind", id, "mark0")));
  await startEngines("spares = 1");
  await row("`new` from a spare", 9, async (build) => {
    await sleep(2500);
    return timeToMake(build, "new");
  });
} finally {
  for (const { engine } of builds) await engine.close();
}
