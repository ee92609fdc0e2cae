// The examples, with the vendors' real SDKs, against a scripted model on loopback and a real VM.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { after, before, describe, it } from "node:test";
import { fileURLToPath } from "node:url";

import { Engine, execute, pngSize } from "./engine.mjs";
import { objectionTo } from "./vendors.mjs";

describe("examples", () => {
  const engine = new Engine();
  let sandbox;
  before(async () => (sandbox = await engine.newSandbox()));
  after(() => engine.close());

  /** Returns the requests that the model received. */
  async function runExample(interpreter, name, modelTurns, ending = /All done\.\n$/) {
    const requests = [];
    const model = http.createServer(async (request, response) => {
      requests.push(JSON.parse(Buffer.concat(await request.toArray())));
      const message = objectionTo(requests.at(-1), modelTurns[requests.length - 2]);
      response.writeHead(message ? 400 : 200, { "Content-Type": "application/json" });
      response.end(JSON.stringify(message ? { error: { code: 400, message } } : modelTurns[requests.length - 1]));
    });
    await once(model.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${model.address().port}`;
    const env = {
      PATH: process.env.PATH,
      GLOVEBOX_URL: sandbox.url,
      GLOVEBOX_TOKEN: sandbox.token,
      ANTHROPIC_BASE_URL: url,
      OPENAI_BASE_URL: url,
      GOOGLE_GEMINI_BASE_URL: url,
      ANTHROPIC_API_KEY: "none",
      OPENAI_API_KEY: "none",
      GEMINI_API_KEY: "none",
    };
    try {
      const file = fileURLToPath(new URL(`../../examples/${name}`, import.meta.url));
      assert.match((await execute(interpreter, [file, "Write a note."], { env })).stdout, ending);
    } finally {
      model.close();
    }
    return requests;
  }

  const claude = (stop_reason, ...content) => ({ id: "m", type: "message", role: "assistant", stop_reason, content });
  const member = (id, name, input) => ({ type: "tool_use", id, toolset_name: "computer", name, input });
  const claudeTurns = (file) => [
    claude(
      "tool_use",
      { type: "text", text: "I will type it." },
      member(`${file}1`, "type", { text: `echo hello > ${file}\n` }),
      member(`${file}2`, "zoom", { region: [0, 0, 320, 200] }),
      { type: "tool_use", id: `${file}3`, name: "bash", input: { command: "whoami" } },
    ),
    claude("tool_use", member(`${file}4`, "type", { text: "forbidden" }), member(`${file}5`, "key", { text: "Return" })),
    claude("end_turn", { type: "text", text: "All done." }),
  ];

  for (const [interpreter, name] of [[process.execPath, "anthropic.mjs"], ["/usr/bin/python3", "standard_library.py"]]) {
    it(name, async () => {
      const requests = await runExample(interpreter, name, claudeTurns(name));
      await engine.expectFile(sandbox.id, name, "hello\n");
      const [typed, zoomed, shell] = requests[1].messages.at(-1).content;
      assert.deepEqual(typed, { type: "tool_result", tool_use_id: `${name}1`, toolset_name: "computer", content: [{ type: "text", text: "Done." }] });
      assert.deepEqual(pngSize(zoomed.content[0].source.data), [1280, 800]);
      assert.deepEqual(shell.content, [{ type: "text", text: "user\n" }]);
      const [refused, skipped] = requests[2].messages.at(-1).content;
      assert.ok(refused.is_error && skipped.is_error);
      assert.match(refused.content[0].text, /rule "forbidden"/);
      assert.equal(skipped.content[0].text, "Not executed: an earlier computer action in this turn failed.");
    });
  }

  it("records the Python example's context as claims", async () => {
    const claims = (await engine.list("log", sandbox.id)).filter((event) => event.kind === "claim");
    assert.deepEqual(claims.map(({ subject, text }) => `${subject}: ${text}`), ["task: Write a note.", "message: I will type it.", "outcome: All done."]);
  });

  it("openai.mjs", async () => {
    const response = (id, ...output) => ({ id, object: "response", output });
    const call = (call_id, actions, pending_safety_checks = []) => ({ type: "computer_call", call_id, status: "completed", actions, pending_safety_checks });
    const checks = [{ id: "s1", code: "malicious_instructions", message: "The page gives orders." }];
    const running = runExample(process.execPath, "openai.mjs", [
      response("r1", { type: "reasoning", summary: [] }, call("c1", [{ type: "type", text: "echo hello > openai" }, { type: "keypress", keys: ["ENTER"] }], checks)),
      response("r2", call("c2", [{ type: "type", text: "forbidden" }])),
      response("r3", call("c3", [{ type: "type", text: "echo more >> openai\n" }], checks)),
    ], /^Stopped: .*Once is enough\./);
    const request = await engine.nextApproval();
    assert.equal(request.rule, "model-safety-check");
    assert.match(request.summary, /then press Return/);
    assert.equal(request.claims[0].text, "The page gives orders.");
    await engine.run("approve", request.id);
    await engine.run("deny", (await engine.nextApproval()).id, "--note", "Once is enough.");

    const requests = await running;
    await engine.expectFile(sandbox.id, "openai", "hello\n");
    assert.deepEqual(requests[1].input[0].acknowledged_safety_checks, checks);
    const [output, remark] = requests[2].input;
    assert.equal(output.acknowledged_safety_checks, undefined);
    assert.deepEqual(pngSize(output.output.image_url.replace("data:image/png;base64,", "")), [1280, 800]);
    assert.match(remark.content, /rule "forbidden"/);
    assert.equal(requests.length, 3);
  });

  it("gemini.mjs", async () => {
    const turn = (...parts) => ({ candidates: [{ content: { role: "model", parts } }] });
    const safety_decision = { decision: "require_confirmation", explanation: "It writes a file." };
    const running = runExample(process.execPath, "gemini.mjs", [
      turn(
        { functionCall: { name: "click", args: { x: 500, y: 500, intent: "Focus the terminal." } } },
        { functionCall: { name: "type", args: { text: "echo hello > gemini", press_enter: true, safety_decision } } },
      ),
      turn(
        { functionCall: { name: "type", args: { text: "forbidden" } } },
        { functionCall: { name: "type", args: { text: "skipped", safety_decision } } },
      ),
    ], /^Stopped: .*rule "forbidden"/);
    await engine.run("approve", (await engine.nextApproval()).id);

    const [clicked, typed] = (await running)[1].contents.at(-1).parts.map((part) => part.functionResponse);
    await engine.expectFile(sandbox.id, "gemini", "hello\n");
    assert.deepEqual([clicked.name, clicked.response.safety_acknowledgement, typed.response.safety_acknowledgement], ["click", undefined, "true"]);
    assert.deepEqual(pngSize(typed.parts[0].inlineData.data), [1280, 800]);
  });
});
