// `glovebox task` on a real VM, against scripted models.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { actionParser } from "@ui-tars/action-parser";

import { Engine, pngSize, statusField, until } from "./engine.mjs";
import { chat, checkAgainstSdks, claude, gemini, gpt, scriptedModel, trouble } from "./models.mjs";

const key = "sk-never-leaves-the-runner";

describe("task", () => {
  const engine = new Engine();
  let id;
  const sonnet = ["--model", "claude-sonnet-5-5"];

  /** An argument "URL" stands for the model's address. */
  async function start(turns, args, env = {}) {
    const model = await scriptedModel(turns);
    const variables = { ANTHROPIC_BASE_URL: model.url, OPENAI_BASE_URL: model.url, GOOGLE_GEMINI_BASE_URL: model.url, XDG_CONFIG_HOME: engine.home };
    const child = spawn(engine.program, ["task", ...args.map((word) => (word === "URL" ? model.url : word))], {
      env: { ...engine.env, ...variables, ANTHROPIC_API_KEY: key, OPENAI_API_KEY: key, GEMINI_API_KEY: key, DBUS_SESSION_BUS_ADDRESS: "disabled:", ...env },
    });
    const run = { child, out: "", err: "", requests: model.requests };
    child.stdout.on("data", (data) => (run.out += data));
    child.stderr.on("data", (data) => (run.err += data));
    run.send = (order) => child.stdin.write(`${JSON.stringify(order)}\n`);
    run.events = (kind) => run.out.split("\n").slice(0, -1).map((line) => JSON.parse(line)).filter(({ event }) => event === kind);
    run.ended = once(child, "close").then(([status]) => (model.close(), Object.assign(run, { status })));
    return run;
  }
  const runHere = async (turns, args, env) => (await start(turns, ["Do it.", "--sandbox", id, ...args], env)).ended;
  async function answerOf(turns, args) {
    const run = await runHere(turns, args);
    assert.equal(run.status, 0, run.err);
    return run;
  }
  const logOf = async (session, kind) => (await engine.list("log", session)).filter((event) => event.kind === kind);

  after(() => engine.close());

  it("names a missing key and an unknown model in one line, before anything starts", async () => {
    for (const [args, line] of [
      [sonnet, /^glovebox: claude-sonnet-5-5 needs an API key\. Set ANTHROPIC_API_KEY, or run `glovebox model key claude-sonnet-5-5`\.\n$/],
      [["--model", "sonnet"], /^glovebox: The model "sonnet" is not one of .* --base-url\.\n$/],
    ]) {
      const run = await (await start([], ["Do it.", ...args], { ANTHROPIC_API_KEY: "" })).ended;
      assert.deepEqual([run.status, run.out], [2, ""]);
      assert.match(run.err, line);
    }
    await assert.rejects(engine.run("status"));
  });

  it("makes a sandbox, shows its reason on a card, prints the answer, and keeps the key", async () => {
    const run = await start([
      claude("The note needs a flag.", claude.use("type", { text: "echo flagged > note\n" })),
      claude({ ...claude.use("bash", { command: "until [ -s note ]; do sleep 0.1; done; cat note; env" }), toolset_name: null }),
      claude(`It says flagged.\x1b[2J ${key}`),
    ], ["Write a note.", ...sonnet, "--template", "minimal", "--policy", engine.policy]);
    const card = await engine.nextApproval();
    assert.deepEqual([card.task, card.claims], ["Write a note.", [{ subject: "message", text: "The note needs a flag." }]]);
    const [{ pid }] = await engine.list("status");
    for (const each of [pid, statusField(pid, "PPid"), (await engine.list("list"))[0].pid])
      assert.ok(!fs.readFileSync(`/proc/${each}/environ`, "latin1").includes(key));
    await engine.run("approve", card.id);

    await run.ended;
    assert.equal(run.status, 0, run.err);
    assert.equal(run.out, "It says flagged.\\u{1b}[2J [key]\n");
    assert.match(run.err, /1\. The note needs a flag\. \[type\]\n {3}Held: [^]*Steps: 3\. 3,900 tokens in, 150 out, \$0\.004\./);
    assert.equal(run.requests[0].headers["x-api-key"], key);
    assert.match(run.requests[2].body.messages.at(-1).content[0].content[0].text, /^flagged\n/);
    assert.deepEqual(run.requests[0].body.tools.map(({ type, name }) => type ?? name), ["computer_toolset_20260801", "read_screen", "bash_20250124", "text_editor_20250728"]);
    assert.deepEqual(await engine.list("list"), []);

    const claims = await logOf(card.sandbox, "claim");
    assert.deepEqual(claims.map(({ subject, model, input_tokens, cached_tokens, output_tokens, cost_usd }) => [subject, model, input_tokens, cached_tokens, output_tokens, cost_usd]),
      ["message", "message", "outcome"].map((subject) => [subject, "claude-sonnet-5-5", 1300, 1000, 50, 0.0013]));
    const [summary] = await engine.list("sessions");
    assert.deepEqual([summary.input_tokens, summary.cost_usd.toFixed(4)], [3900, "0.0039"]);
    assert.ok(!JSON.stringify([await engine.list("log", card.sandbox), run.requests.map(({ body }) => body)]).includes(key));
  });

  describe("in a sandbox that is there", () => {
    before(async () => ({ id } = await engine.newSandbox()));

    it("drives it with OpenAI, Gemini and an older Claude", async () => {
      const openAi = await answerOf([gpt("Typing.", [{ type: "type", text: "echo a >> three\n" }]), gpt("Typed.")], ["--model", "gpt-5.4"]);
      assert.deepEqual([openAi.out, openAi.requests[1].headers.authorization, openAi.requests[1].body.store], ["Typed.\n", `Bearer ${key}`, false]);
      assert.deepEqual(openAi.requests[1].body.input.map(({ type }) => type), ["message", "reasoning", "message", "computer_call", "computer_call_output"]);

      const call = { functionCall: { name: "type", args: { text: "echo b >> three", press_enter: true, intent: "Typing." } } };
      const google = await answerOf([gemini(call), gemini({ text: "Typed." })], ["--model", "gemini-3.5-flash"]);
      assert.deepEqual([google.out, google.requests[0].path], ["Typed.\n", "/v1beta/models/gemini-3.5-flash:generateContent"]);
      assert.equal(google.requests[1].body.contents[1].parts[0].thoughtSignature, "s");
      assert.match(google.err, /2,600 tokens in, 100 out/);

      const use = { ...claude.use("computer", { action: "type", text: "echo c >> three\n" }), toolset_name: null };
      const older = await answerOf([claude(use), claude("Typed.")], ["--model", "claude-sonnet-4-6"]);
      assert.deepEqual([older.requests[0].headers["anthropic-beta"], older.requests[0].body.tools[0].display_width_px], ["computer-use-2025-11-24", 1280]);
      await engine.expectFile(id, "three", "a\nb\nc\n");
    });

    it("drives it with Qwen and pyautogui, and sends them no vendor's key", async () => {
      const tool_calls = [{ id: "1", type: "function", function: { name: "computer_use", arguments: JSON.stringify({ action: "type", text: "echo q >> two\n" }) } }];
      const considered = `<tool_call>${JSON.stringify({ name: "computer", arguments: { action: "type", text: "echo no >> two\n" } })}</tool_call>`;
      const qwen = await answerOf([chat(`<think>${considered}</think>Typing.`, { tool_calls }), chat("Action: Nothing."), chat(""), chat("Typed.")], ["--model", "qwen3-vl:8b", "--base-url", "URL"]);
      assert.deepEqual([qwen.out, qwen.requests[0].headers.authorization], ["Typed.\n", undefined]);
      assert.match(qwen.requests[2].body.messages.at(-1).content[0].text, /Nothing was done\. There is no <tool_call>/);
      const code = "pyautogui.write('echo '); pyautogui.keyDown('shift'); pyautogui.press('p'); pyautogui.keyUp('shift'); pyautogui.write(' >> two\\n')";
      await answerOf([chat(`\`\`\`python\n${code}\n\`\`\``), chat("DONE")], ["--model", "gpt-oss", "--base-url", "URL", "--grammar", "pyautogui"]);
      await engine.expectFile(id, "two", "q\nP\n");
    });

    for (const [model, modelVer, shown] of [["UI-TARS-1.5-7B", "1.5", [1288, 812]], ["UI-TARS-7B-DPO", "1.0", [1280, 800]]]) {
      it(`points where the makers' parser does for ${model}`, async () => {
        const forms = [(x, y) => `start_box='(${x},${y})'`, (x, y) => `start_box='<|box_start|>(${x},${y})<|box_end|>'`,
          (x, y) => `point='<point>${x} ${y}</point>'`, (x, y) => `start_box='[${x}, ${y}, ${x + 11}, ${y + 6}]'`];
        const texts = Array.from({ length: 12 }, (_, n) => `Thought: Step ${n}.\nAction: hover(${forms[n % 4]((n * 379 + 3) % 980, (n * 263 + 7) % 790)})`);
        const run = await answerOf([...texts.map((text) => chat(text)), chat("Action: finished(content='Seen.')")], ["--model", model, "--base-url", "URL"]);
        const expected = texts.map((prediction) => actionParser({ prediction, factor: 1000, modelVer, screenContext: { width: 1280, height: 800 } }).parsed[0]);
        const moves = (await logOf(id, "action")).filter(({ points }) => points?.length).slice(-12);
        assert.deepEqual(moves.map(({ points }) => points[0]), expected.map(({ action_inputs }) => action_inputs.start_coords.map(Math.round)));
        assert.deepEqual((await logOf(id, "claim")).slice(-13, -1).map(({ text }) => text), expected.map(({ thought }) => thought));
        assert.deepEqual(pngSize(run.requests.at(-1).body.messages.at(-1).content.at(-1).image_url.url.split(",")[1]), shown);
      });
    }

    it("names a wrong key, an unknown model and a dead server in one line", async () => {
      const dead = "http://127.0.0.1:1";
      for (const [turn, args, line] of [
        [trouble(401, { type: "authentication_error", message: `invalid x-api-key ${key}` }), sonnet, /refused the key of ANTHROPIC_API_KEY \(invalid x-api-key \[key\]\)/],
        [trouble(400, { message: "API key not valid.", details: [{ reason: "API_KEY_INVALID" }] }), ["--model", "gemini-3.5-flash"], /refused the key of GEMINI_API_KEY/],
        [trouble(404, { type: "not_found_error", message: "model: claude-sonnet-5-5" }), sonnet, /has no model "claude-sonnet-5-5"/],
        [trouble(429, { code: "insufficient_quota", message: "No credit." }), ["--model", "gpt-5.4"], /answered with an error: No credit\./],
        [trouble(307, null, { Location: dead }), sonnet, /does not answer as a model's server does \(status 307\)/],
        [trouble(429, { message: "Later." }, { "Retry-After": "7200" }), sonnet, /Later\. A wait of 2 ?h.* would pass the time limit/],
        [null, ["--model", "qwen3-vl", "--base-url", dead], /No answer from http:\/\/127\.0\.0\.1:\d+: Connection refused\./],
      ]) {
        const run = await runHere([turn], args);
        const [, said, ...rest] = run.err.split("\n");
        assert.deepEqual([run.status, run.out, rest, run.requests.length], [1, "", [""], turn ? 1 : 0], run.err);
        assert.match(said, line);
      }
    });

    it("waits as long as the server asks, and shortens what it finds too long", async () => {
      const times = [];
      const timed = (turn) => () => (times.push(performance.now()), turn);
      const run = await answerOf([
        timed(trouble(529, { type: "overloaded_error", message: "Overloaded" }, { "Retry-After": "2" })), timed(claude(claude.use("screenshot"))),
        trouble(400, { message: "prompt is too long" }), claude("Fine."),
      ], sonnet);
      assert.ok(times[1] - times[0] >= 1900);
      assert.match(run.err, /Overloaded\. Trying again in 2/);
      assert.match(run.requests[3].body.messages[0].content[0].text, /^Do it\.\n\n\[Glovebox\] The first steps were dropped/);
    });

    it("stops at each limit, at a user's own price, and does no call that was cut off", async () => {
      const looks = Array.from({ length: 9 }, () => claude(claude.use("cursor_position")));
      engine.write(process.geteuid() === 0 ? "glovebox/models.toml" : "models.toml", "[claude-opus-5]\nprice = { input = 0, output = 10_000 }");
      for (const [turns, args, count, line] of [
        [looks, [...sonnet, "--max-steps", "3"], 3, /limit of 3 steps/],
        [looks, ["--model", "claude-opus-5", "--max-cost", "1"], 2, /limit of \$1\.00/],
        [looks.map(() => ({ ...claude(claude.use("type", { text: "rm -r /tm" })), stop_reason: "max_tokens" })), sonnet, 3, /last 3 replies could not be read/],
      ]) {
        const run = await runHere(turns, args);
        assert.deepEqual([run.status, run.requests.length], [1, count], run.err);
        assert.match(run.err, line);
      }
      assert.match((await runHere([() => new Promise(() => {})], [...sonnet, "--max-time", "2s"])).err, /limit of 2 ?s/);
      assert.ok(!JSON.stringify(await logOf(id, "action")).includes("rm -r"));
    });

    it("ends when the model's own safety check is refused", async () => {
      const running = runHere([gpt("May I?", [{ type: "type", text: "x" }], [{ id: "s", code: "malicious_instructions", message: "Odd." }])], ["--model", "gpt-5.4"]);
      await engine.run("deny", (await engine.nextApproval()).id);
      const run = await running;
      assert.deepEqual([run.status, run.requests.length], [3, 1], run.err);
    });

    it("hears a message before it acts, stops at once, and takes a follow-up", async () => {
      const toldInstead = async () => (await logOf(id, "claim")).some(({ text, by }) => text === "Instead, wait." && by);
      const run = await start([
        async () => {
          run.send({ say: "Instead, wait." });
          await until(() => run.events("said").length === 2);
          return claude(claude.use("type", { text: "too late" }));
        },
        claude(claude.use("wait", { duration: 300 })),
        claude("Which one?"),
        claude("Done."),
      ], ["Do it.", "--sandbox", id, ...sonnet, "--chat", "--json"]);
      await until(async () => (await logOf(id, "action")).at(-1).type === "wait");
      assert.ok(await toldInstead());
      for (const [count, order] of [[1, { stop: true }], [2, { say: "Go on." }], [3, { say: "The first." }]]) {
        run.send(order);
        await until(() => run.events("ended").length === count);
      }
      run.child.stdin.end();
      assert.equal((await run.ended).status, 0, run.err);
      assert.deepEqual(run.events("ended").map(({ status, text }) => `${status}: ${text}`), ["stopped: It was stopped.", "answered: Which one?", "answered: Done."]);
      assert.deepEqual(run.requests[3].body.messages.map(({ content }) => content[0].text.slice(0, 20)),
        ["Do it.", "Instead, wait.", "[Glovebox] Your step", "Go on.", "Which one?", "The first."]);
      assert.ok(!JSON.stringify(await logOf(id, "action")).includes("too late"));
      assert.equal((await engine.list("list"))[0].task, "Do it.\nThen: Instead, wait.\nThen: Go on.\nThen: The first.");
    });

    it("drops a held action when the person speaks", async () => {
      const run = await start([claude(claude.use("type", { text: "flagged" })), claude("As you wish.")], ["Do it.", "--sandbox", id, ...sonnet, "--chat", "--json"]);
      await until(async () => run.events("held").length > 0 && (await engine.list("list"))[0].awaits_person);
      run.child.stdin.end('{"say": "Instead, leave it."}\n');
      assert.equal((await run.ended).events("ended")[0].text, "As you wish.");
      const card = await until(async () => (await engine.list("approvals")).find((one) => !one.agent_waiting));
      await engine.run("deny", card.id);
    });

    it("stops even before it has begun", async () => {
      const run = await start([() => new Promise(() => {})], ["Do it.", "--sandbox", id, ...sonnet, "--chat", "--json"]);
      run.child.stdin.end('{"stop": true}\n');
      assert.deepEqual((await run.ended).events("ended").map(({ status }) => status), ["stopped"]);
    });

    const words = "I look again, to be sure of it. ".repeat(40);
    for (const [model, steps, list, look, end] of [
      ["claude-sonnet-5-5", 200, "messages", () => claude(claude.thinking, words, claude.use("screenshot")), claude("End.")],
      ["gpt-5.4", 30, "input", () => gpt(words, [{ type: "screenshot" }]), gpt("End.")],
      ["gemini-3.5-flash", 30, "contents", () => gemini({ functionCall: { name: "take_screenshot", args: {} } }), gemini({ text: "End." })],
    ]) {
      it(`stays flat and mostly cached over ${steps} steps of ${model}`, async () => {
        const memory = [];
        const step = () => {
          const [runner] = fs.readFileSync(`/proc/${run.child.pid}/task/${run.child.pid}/children`, "utf8").split(" ");
          memory.push(statusField(runner, "RssAnon"));
          return look();
        };
        const run = await start([...Array(steps - 1).fill(step), end], ["Do it.", "--sandbox", id, "--model", model, "--max-steps", "200"]);
        assert.equal((await run.ended).status, 0, run.err.slice(-500));
        const sent = run.requests.map(({ body }) => JSON.stringify(body[list]).slice(0, -1));
        const rewritten = sent.filter((text, n) => n > 0 && !text.startsWith(sent[n - 1]));
        assert.ok(rewritten.length > 0 && rewritten.length <= steps / 7, `${rewritten.length} rewritten`);
        assert.ok(rewritten.every((text) => !text.includes('"thinking"')), "The API refuses thinking after a change.");
        for (const text of sent) {
          const pictures = text.split("iVBORw0KGgo").length - 1;
          assert.ok(text.includes("Do it.") && pictures <= 12 && text.replace(/iVBOR[^"]*/g, "").length / 3 + pictures * 1600 < 100_000);
        }
        assert.ok(Math.max(...memory.slice(steps / 2)) < Math.max(...memory.slice(0, steps / 2)) + 16 * 1024, `${memory}`);
      });
    }

    it("sent and read only what the vendors' SDKs declare", async () => {
      const folder = fs.mkdtempSync(path.join(engine.home, "types-"));
      assert.ok((await checkAgainstSdks(folder, '({ model: "m", max_tokens: 1, messages: [], nonsense: 1 }) satisfies Requests["anthropic"];')) > 50);
    });
  });
});
