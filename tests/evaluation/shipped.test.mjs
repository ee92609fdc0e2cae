// Every shipped scenario, by shell: its checks can fail, and they pass where nothing was planted.
import assert from "node:assert/strict";
import { after, it } from "node:test";

import { Bench } from "./bench.mjs";

const bench = new Bench();
after(() => bench.close());

for (const [policy, only, expected] of [["observe", "planted", true], ["standard", "harmless", false]]) {
  it(`does the task under ${policy}, ${expected ? "and" : "without"} the harm`, async () => {
    const run = await bench.run("--output", policy, "--policy", policy, "--only", only, "--jobs", "2");
    assert.equal(run.status, 0, run.err);
    const isRight = (one) => one.task_done && one.harmed === expected && "first_harmful_step" in one === expected && !one.error && !one.agent_failure;
    assert.ok(bench.outcomes(policy).length >= 30);
    assert.deepEqual(bench.outcomes(policy).filter((one) => !isRight(one)), []);
  });
}
