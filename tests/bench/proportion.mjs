// node tests/bench/proportion.mjs: what a request costs at its usual size, and at ten times that.
import assert from "node:assert/strict";
import fs from "node:fs";

import { Engine, post, statusField } from "../clients/engine.mjs";

const moves = (count) => Array.from({ length: count }, (_, i) => ({ type: "move", x: 100 + i, y: 100 }));
const prose = (size) => "some words and more\n".repeat(size / 20);
const kinds = [
  ["Typed text, 1,000 characters", "act/anthropic", (times) => ({ action: "type", text: prose(1000 * times) })],
  ["A batch, 10 actions", "act/openai", (times, id) => ({ type: "computer_call", call_id: `c${id}`, actions: moves(10 * times) })],
  ["A command, 10 KB", "tools/bash", (times) => ({ command: `cat > /dev/null <<END\n${prose(10_000 * times)}END` })],
  ["A file, 80 KB", "tools/str_replace_based_edit_tool", (times, id) => ({ command: "create", path: `/tmp/${id}`, file_text: prose(80_000 * times) })],
];

const engine = new Engine();
try {
  fs.writeFileSync(engine.policy, 'extends = "standard"');
  const sandbox = await engine.newSandbox();
  const [{ pid }] = await engine.list("list");
  await post(sandbox, "act/anthropic", { action: "type", text: "cat > /dev/null\n" });
  let sent = 0;

  /** The median time of five, and the most that its process's memory rose. */
  async function cost(route, body) {
    const times = [];
    fs.writeFileSync(`/proc/${pid}/clear_refs`, "5");
    const before = statusField(pid, "VmHWM");
    while (times.length < 5) {
      const start = performance.now();
      const response = await post(sandbox, route, body(++sent));
      const text = await response.text();
      times.push(performance.now() - start);
      assert.equal(response.headers.get("glovebox-status") ?? JSON.parse(text).status, "done", text.slice(0, 500));
    }
    return { time: times.sort((a, b) => a - b)[2], memory: (statusField(pid, "VmHWM") - before) / 1024 };
  }

  console.log("| Usual request | Time | At ten times the size | Ratio | Rise of its process's memory, usual and tenfold |\n|---|---|---|---|---|");
  for (const [name, route, body] of kinds) {
    const usual = await cost(route, (id) => body(1, id));
    const large = await cost(route, (id) => body(10, id));
    const times = `${usual.time.toFixed()} ms | ${large.time.toFixed()} ms | ${(large.time / usual.time).toFixed(1)}`;
    console.log(`| ${name} | ${times} | ${usual.memory.toFixed()} and ${large.memory.toFixed()} MiB |`);
  }
} finally {
  await engine.close();
}
