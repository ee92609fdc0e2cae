// node tests/bench/isolation.mjs: what a busy sandbox costs the engine and its neighbour.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

import { Engine, post, program, statusField } from "../clients/engine.mjs";

const page = gzipSync('<p><a href="/next">Some words</a> <img src="/a.png"></p>\n'.repeat(140_000));
const web = http.createServer((_, reply) => reply.writeHead(200, { "Content-Type": "text/html", "Content-Encoding": "gzip" }).end(page));
await once(web.listen(0, "127.0.0.1"), "listening");

async function act(sandbox, input) {
  const response = await post(sandbox, "act/anthropic", input);
  await response.arrayBuffer();
  assert.equal(response.headers.get("glovebox-status"), "done");
}

/** The median and the longest time of `probe`, repeated until `load` has ended. */
async function timeDuring(load, probe) {
  const times = [];
  let hasEnded = false;
  const ended = load.finally(() => (hasEnded = true));
  while (!hasEnded) {
    const start = performance.now();
    await probe();
    times.push(performance.now() - start);
    await sleep(10);
  }
  await ended;
  times.sort((a, b) => a - b);
  return `${times[times.length >> 1].toFixed()} ms, at most ${times.at(-1).toFixed()} ms`;
}

const cpuMilliseconds = (pid) => parseInt(fs.readFileSync(`/proc/${pid}/schedstat`, "utf8")) / 1e6;
const row = (work, result) => console.log(`| ${work} | ${result} |`);

const engine = new Engine();
try {
  const map = `network.map."*.test" = "127.0.0.1:${web.address().port}"`;
  fs.writeFileSync(engine.policy, `extends = "standard"\nlimits.memory = "512MiB"\nnetwork.allow = ["good.test"]\n${map}`);
  const [quiet, busy] = [await engine.newSandbox(), await engine.newSandbox()];
  const [{ pid }] = await engine.list("status");
  console.log("| Work | Result |\n|---|---|");
  await sleep(3000);
  const [first] = await engine.list("list");
  row("An idle sandbox's process", `${(statusField(first.pid, "RssAnon") / 1024).toFixed()} MiB of its own`);

  const pages = () => engine.inGuest(busy.id, "for i in {1..8}; do curl -sf -H 'Accept-Encoding: gzip' -H 'Sec-Fetch-Dest: document' good.test/$i > /dev/null & done; wait");
  const knock = async () => (await post({ ...quiet, token: "none" }, "act/anthropic", {})).arrayBuffer();
  await knock();
  row("The engine's answer, idle", await timeDuring(sleep(1000), knock));
  row("The same during eight compressed pages of 8 MB", await timeDuring(pages(), knock));
  row("A neighbour's call during them", await timeDuring(pages(), () => act(quiet, { action: "cursor_position" })));

  const crowd = [busy];
  while (crowd.length < 7) crowd.push(await engine.newSandbox());
  const click = (sandbox, round) => act(sandbox, { action: "left_click", coordinate: [200 + 9 * (round % 50), 300] });
  const readers = crowd.slice(0, 3);
  for (const sandbox of readers) await act(sandbox, { action: "type", text: "cat /etc/services | tr -s '\\n\\t' ' '\n" });
  let round = 0;
  await Promise.all([quiet, ...readers].map((sandbox) => click(sandbox, 0)));
  row("A click, alone", await timeDuring(sleep(3000), () => click(quiet, ++round)));
  const clicking = readers.map(async (sandbox) => {
    for (let count = 0; count < 12; ++count) await click(sandbox, count);
  });
  row("The same while three neighbours click on dense text", await timeDuring(Promise.all(clicking), () => click(quiet, ++round)));

  const watcher = spawn(program, ["watch"], { env: engine.env, stdio: "ignore" });
  await sleep(1000);
  const before = cpuMilliseconds(pid);
  for (let count = 0; count < 200; ++count) await act(quiet, { action: "cursor_position" });
  row("The engine's event loop for one call, with eight sandboxes and a watcher", `${((cpuMilliseconds(pid) - before) / 200).toFixed(2)} ms`);
  watcher.kill();
} finally {
  await engine.close();
  web.close();
}
