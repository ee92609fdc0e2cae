// node tests/bench/screen-text.mjs [FOLDER]: read_screen on DokuWiki's pages, and what the accessibility tree costs an
// agent that never reads it. The folder gets each page's text.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { Engine, useTool } from "../clients/engine.mjs";

const wiki = spawn("/usr/bin/python3", ["-B", fileURLToPath(new URL("../apps/serve.py", import.meta.url)), "dokuwiki"]);
const lines = createInterface(wiki.stdout);
let line = "";
while (!line.startsWith("port ")) [line] = await once(lines, "line");

const pages = ["id=start&do=login", "id=wiki:welcome", "id=wiki:dokuwiki"];
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const row = (work, result) => console.log(`| ${work} | ${result} |`);
const engine = new Engine();

/** The clock's time, and QEMU's on the processor, which a busy host changes less. */
async function cost({ qemu }, work) {
  const ticks = () => fs.readFileSync(`/proc/${qemu}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13).reduce((a, b) => +a + +b);
  const [start, before] = [performance.now(), ticks()];
  await work();
  return [performance.now() - start, 10 * (ticks() - before)];
}
const describe = (costs) => `${median(costs.map(([time]) => time)).toFixed()} ms (${median(costs.map(([, cpu]) => cpu))} ms)`;

async function act(sandbox, input) {
  for (let answer = await useTool(sandbox, "computer", input); !answer.settled; ) {
    answer = await useTool(sandbox, "computer", { action: "wait", duration: 1 });
  }
}

async function visit(sandbox, page) {
  await act(sandbox, { action: "key", text: "ctrl+l" });
  await act(sandbox, { action: "type", text: `https://wiki.test/doku.php?${page}` });
  await comeToRest(sandbox);
  const load = await cost(sandbox, () => act(sandbox, { action: "key", text: "Return" }));
  await comeToRest(sandbox);
  return load;
}

async function comeToRest(sandbox) {
  while ((await cost(sandbox, () => sleep(3000)))[1] > 200);
}

async function repeated(rounds, measure) {
  const costs = [];
  while (costs.length < rounds) costs.push(await measure(costs.length));
  return costs;
}

async function measureReading(sandbox, page) {
  let answer;
  const costs = await repeated(5, () => cost(sandbox, async () => (answer = await useTool(sandbox, "read_screen", {}))));
  assert.match(answer.text, /link "Handbook"/);
  row(`Reading ${page}, ${answer.text.length} characters`, `${describe(costs)}; at first ${describe(costs.slice(0, 1))}`);
  if (process.argv[2]) fs.writeFileSync(path.join(process.argv[2], `${page}.txt`), answer.text);
}

async function measure(policy, hasTree) {
  const sandbox = await engine.newSandbox("desktop", policy);
  const commandOf = (pid) => fs.promises.readFile(`/proc/${pid}/cmdline`, "utf8").catch(() => "");
  for (const pid of fs.readdirSync("/proc").filter(Number)) {
    if ((await commandOf(pid)).match(`qemu-system.*${sandbox.id}`)) sandbox.qemu = pid;
  }
  const report = (work, costs) => row(`${work}, ${hasTree ? "with" : "without"} the tree`, describe(costs));
  const start = async () => {
    const settings = hasTree ? "" : "GNOME_ACCESSIBILITY=0 NO_AT_BRIDGE=1";
    await act(sandbox, { action: "type", text: `${settings} exec firefox-esr https://wiki.test/\n` });
    await comeToRest(sandbox);
  };
  report("Starting Firefox, until it rests", [await cost(sandbox, start)]);
  const click = (coordinate) => cost(sandbox, () => act(sandbox, { action: "left_click", coordinate }));
  report("A click on text", await repeated(9, (round) => click([200 + 80 * (round % 2), 324])));
  report("A click on no label", await repeated(9, (round) => click([400 + 20 * round, 700])));
  for (const page of pages) {
    report(`Loading ${page}`, [await visit(sandbox, page)]);
    if (hasTree) await measureReading(sandbox, page);
  }
  await engine.run("rm", sandbox.id);
}

try {
  const policy = engine.write("wiki.toml", `network = { allow = ["wiki.test"], map."wiki.test" = "http://127.0.0.1:${line.slice(5)}" }`);
  console.log("| Work | Time (QEMU's on the processor) |\n|---|---|");
  await measure(policy, true);
  await measure(policy, false);
} finally {
  await engine.close();
  wiki.stdin.end();
}
