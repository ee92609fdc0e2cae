// `glovebox web`, set up as the manual says, with Chromium as two phones, a real VM and the real ntfy.
import assert from "node:assert/strict";
import { createHash, verify } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import os from "node:os";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { pages, root } from "../manual/pages.mjs";
import { Engine, execute, post, program, until } from "./engine.mjs";
import { claude, scriptedModel } from "./models.mjs";
import { findProgram, freePort, launchBrowser, listen, Phone, recorder, start } from "./phone.mjs";

const host = "desk.local";
const engine = new Engine();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "approver-"));
const examples = pages.find(({ name }) => name === "approvals").examples.map(({ text }) => text);
const example = (beginning) => examples.find((text) => text.startsWith(beginning));
const sha256 = (content) => createHash("sha256").update(content).digest();
const inFolder = (name) => fs.readFileSync(path.join(folder, name));
const lines = (text) => text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
let port, innerPort, ntfyPort, origin, web, ntfy, proxy, browser, alice, bob, shop, hook, sandbox;

const glovebox = (...args) => start(program, args, { env: { ...engine.env, no_proxy: "*" }, cwd: folder });
const failsWith = (pattern, ...args) => assert.rejects(execute(program, args, { env: engine.env, cwd: folder }), pattern);

async function serve(...args) {
  web = glovebox(...args);
  await until(() => (assert.equal(web.errors, ""), web.output.includes("Serving")));
}

/** As a program that is not signed in. */
async function fetchPage(route, { body = "{}", headers = {}, method = "POST" } = {}) {
  const options = { host: "127.0.0.1", port, servername: host, ca: inFolder("root.crt"), path: route, method };
  const request = https.request({ ...options, headers: { Origin: origin, ...headers } }).end(method === "POST" ? body : undefined);
  const [reply] = await once(request, "response");
  await reply.toArray();
  return reply;
}

async function pair(name) {
  const phone = await Phone.open(browser);
  const command = glovebox("web", "pair", name, "--json");
  const [{ link }] = lines(await until(() => command.output));
  await phone.page.goto(link);
  await phone.sees(`name you as ${name}`);
  await phone.photograph("pairing");
  await phone.tap("Create a passkey");
  await phone.sees(`You decide as ${name}`);
  assert.deepEqual(await command.ended, [0, null]);
  return Object.assign(phone, { link, device: lines(command.output)[1] });
}

/** Has the agent do something that is held, and opens its card on these phones. */
async function hold(tool, input, ...phones) {
  const answer = post(sandbox, `tools/${tool}`, input).then((reply) => reply.json());
  const card = await engine.nextApproval();
  for (const phone of phones) await phone.page.goto(`${origin}/#request=${card.id}`);
  for (const phone of phones) await phone.page.getByRole("button", { name: "Deny", disabled: false }).waitFor();
  return { ...card, answer };
}

const pay = (fields, ...phones) => hold("bash", { command: `curl -sS https://shop.test/pay -d '${fields}'` }, ...phones);
const type = (text, ...phones) => hold("computer", { action: "type", text }, ...phones);
const decisions = async (id) => (await engine.list("log", sandbox.id)).filter(({ kind, request }) => kind === "decision" && request === id);
const notifications = () => fetch(`http://127.0.0.1:${ntfyPort}/approvals/json?poll=1`).then((reply) => reply.text()).then(lines, () => []);
const isPending = async (id) => (await engine.list("approvals")).some((card) => card.id === id);

async function dismiss(card) {
  await engine.run("deny", card.id);
  await card.answer;
}

before(async () => {
  [port, innerPort, ntfyPort, shop, hook] = await Promise.all([freePort(), freePort(), freePort(), recorder(), recorder()]);
  origin = `https://${host}:${port}`;
  for (const command of examples.filter((text) => /^(openssl|rm root)/.test(text))) await execute("bash", ["-c", command], { cwd: folder });
  const ntfyProgram = findProgram("ntfy", path.join(root, "build/ntfy/bin"));
  ntfy = start(ntfyProgram, ["serve", "--config", "/dev/null", "--listen-http", `127.0.0.1:${ntfyPort}`, "--visitor-request-limit-burst", "10000"], { cwd: folder });
  const settings = example("# notify.toml")
    .replace("https://ntfy.example", `http://127.0.0.1:${ntfyPort}`)
    .replace("https://hooks.example", `http://127.0.0.1:${hook.port}`)
    .replace('"15s"', '"0s"');
  engine.write("notify.toml", `${settings}after = "0s"`);
  const policy = `extends = "standard"
    network.allow = ["shop.test", "page.test", "inner.test", "${host}:${port}"]
    network.map = { "shop.test" = "http://127.0.0.1:${shop.port}", "page.test" = "127.0.0.1:${port}", "inner.test" = "http://127.0.0.1:${innerPort}", "${host}:${port}" = "127.0.0.1:${shop.port}" }
    rule = [{ name = "flagged", on = "type", match = "flagged", verdict = "ask" }, { name = "any-click", on = "click", match = ".", verdict = "ask" }]
    clicks.unreadable = "ask"`;
  const [{ id }] = await engine.list("new", "--template", "minimal", "--policy", engine.write("shop.toml", policy), "--task", "Buy blue socks");
  [sandbox] = await engine.list("endpoint", id);
  browser = await launchBrowser(folder, path.join(folder, "root.crt"), host);
});

after(async () => {
  proxy?.close().closeAllConnections();
  await Promise.all([browser?.close(), web?.stop(), ntfy?.stop()]);
  await engine.close();
  fs.rmSync(folder, { recursive: true, force: true });
});

describe("the approvers' page", () => {
  it("starts only where passkeys can work, and once", async () => {
    const tls = ["--certificate", "page.crt", "--key", "page.key"];
    await failsWith(/not being served/, "web", "pair", "Alice");
    await failsWith(/what approvers open/, "web", "--listen", "0", "--url", `http://${host}`);
    await failsWith(/need a host's name/, "web", "--listen", "0", "--url", "https://127.0.0.1");
    await failsWith(/only on loopback/, "web", "--listen", "0.0.0.0:0", "--url", origin);
    await failsWith(/not a certificate for other.local/, "web", "--listen", "0", "--url", "https://other.local", ...tls);
    await failsWith(/not that certificate's key/, "web", "--listen", "0", "--url", origin, "--certificate", "root.crt", "--key", "page.key");
    await serve(...example("glovebox web --listen").replace("0.0.0.0", "127.0.0.1").replaceAll("8443", port).split(" ").slice(1));
    assert.notEqual(fs.statSync(`/proc/${web.pid}`).uid, 0);
    await failsWith(/Another `glovebox web`/, "web", "--listen", "0", "--url", origin);
  });

  it("pairs one device for each code, and shows a stranger nothing", async () => {
    alice = await pair("Alice");
    bob = await pair("Bob");
    assert.deepEqual((await engine.list("web", "devices")).map(({ person }) => person), ["Alice", "Bob"]);
    await bob.page.goto(alice.link);
    await bob.sees("was used, or has expired");
    for (const route of ["overview", "card", "screen", "decide", "halt"])
      assert.equal((await fetchPage(`/api/${route}`, { headers: { "Glovebox-Ticket": "guess" } })).statusCode, 401, route);
    assert.equal((await fetchPage("/api/challenge", { headers: { Origin: "https://other.local" } })).statusCode, 403);
    assert.match((await fetchPage("/", { method: "GET" })).headers["content-security-policy"], /^default-src 'none'/);
  });

  it("notifies of a payment, sends it once approved, and keeps the signature", async () => {
    const card = await pay("amount=42.50&to=Socks+Ltd&coupon=");
    await alice.sees(card.headline);
    await alice.photograph("queue");
    const notification = await until(async () => (await notifications())[0]);
    assert.equal(notification.message, `Sandbox ${sandbox.id}: held by the rule "${card.rule}"`);
    assert.equal(notification.click, `${origin}/#request=${card.id}`);
    const { text } = JSON.parse(await until(() => hook.bodies[0]));
    assert.equal(text, `A request waits for approval\nSandbox ${sandbox.id}: ${card.headline}\n${notification.click}`);

    await alice.page.goto(notification.click);
    for (const words of ["42.50", "Socks Ltd", "POST https://shop.test/pay", "Buy blue socks", "left to decide"]) await alice.sees(words);
    await alice.page.getByRole("button", { name: "Approve once", disabled: false }).waitFor();
    await alice.photograph("payment");
    assert.deepEqual(shop.bodies, []);
    await alice.tap("Approve once");
    await alice.sees("Approved by Alice (passkey)");
    assert.equal((await card.answer).stdout, "Thank you.\n");
    assert.deepEqual(shop.bodies, ["amount=42.50&to=Socks+Ltd&coupon="]);

    // By the reference alone, and with another library.
    const [{ shown, note = "", signature, seq }] = await decisions(card.id);
    const bytes = (name) => Buffer.from(signature[name], "base64url");
    const statement = `glovebox decision 1 ${sandbox.id} ${card.id} approved ${sha256(`${shown}\n${note}`).toString("hex")}`;
    assert.equal(JSON.parse(bytes("client_data")).challenge, sha256(statement).toString("base64url"));
    const signed = Buffer.concat([bytes("authenticator_data"), sha256(bytes("client_data"))]);
    assert.ok(verify("sha256", signed, { key: bytes("key"), format: "der", type: "spki" }, bytes("signature")));
    assert.match(shown, /42\.50/);
    const verified = await engine.run("verify", sandbox.id);
    assert.ok(verified.includes(`Event ${seq}, approved by Alice with the passkey ${alice.device.id}: ${card.headline}`), verified);
  });

  it("marks a click on the screenshot, and shows the screen live", async () => {
    const card = await hold("computer", { action: "left_click", coordinate: [60, 12] }, alice);
    assert.equal(await alice.page.getByRole("img", { name: /The screen when|close-up/ }).count(), 2);
    await alice.photograph("click");
    await alice.page.getByRole("link", { name: /Watch sandbox/ }).tap();
    const screen = alice.page.getByRole("img", { name: /live/ });
    await screen.waitFor();
    await alice.photograph("live");
    await alice.page.getByRole("link", { name: "Go to its request" }).tap();
    await alice.tap("Deny");
    assert.equal((await card.answer).status, "refused");
  });

  it("keeps the agent's text text, and denies with a note by keyboard alone", async () => {
    const card = await type(`flagged <img src=x onerror="alert(1)"> <!channel> \u202egnp.exe ${"w".repeat(300)}`, alice);
    await alice.sees('<img src=x onerror="alert(1)"> <!channel> \\u{202e}gnp.exe');
    assert.equal(await alice.page.locator("main img").count(), 0);
    await alice.photograph("text");
    assert.doesNotMatch(await until(() => hook.bodies.find((body) => body.includes(card.id))), /[<>\u202e]/);
    const { keyboard } = alice.page;
    for (let presses = 0; presses < 2; presses++) await keyboard.press("Tab");
    await keyboard.type("Use the blue ones ✓");
    await keyboard.press("Tab");
    await keyboard.press("Enter");
    assert.match(JSON.stringify(await card.answer), /Their note: Use the blue ones ✓/);
    await alice.sees("Denied by Alice");
  });

  it("takes no signature that was altered or replayed", async () => {
    const first = await pay("amount=1", alice);
    const denial = await alice.signOnly("Deny");
    for (const change of [{ approve: true }, { note: "Pay twice" }, { assertion: { ...denial.assertion, credential: bob.device.credential } }, { assertion: {} }])
      assert.equal((await alice.ask("decide", { ...denial, ...change })).status, 403, JSON.stringify(change));
    assert.ok(await isPending(first.id));
    const approval = await alice.signOnly("Approve once");
    assert.equal((await alice.ask("decide", approval)).status, 200);
    await first.answer;

    const second = await pay("amount=1");
    assert.match((await alice.ask("decide", approval)).error.message, /no longer pending/);
    assert.match((await alice.ask("decide", { ...approval, id: second.id })).error.message, /for something else/);
    await dismiss(second);
    assert.deepEqual(shop.bodies.slice(1), ["amount=1"]);
  });

  it("counts one of two people who decide at once, and tells both", async () => {
    const card = await pay("amount=2", alice, bob);
    const [yes, no] = [await alice.signOnly("Approve once"), await bob.signOnly("Deny")];
    const statuses = (await Promise.all([alice.ask("decide", yes), bob.ask("decide", no)])).map(({ status }) => status);
    assert.deepEqual(statuses.toSorted(), [200, 404]);
    await card.answer;
    const [state, person] = statuses[0] === 200 ? ["approved", "Alice"] : ["denied", "Bob"];
    assert.deepEqual((await decisions(card.id)).map((decision) => [decision.state, decision.person]), [[state, person]]);
    assert.equal(shop.bodies.includes("amount=2"), state === "approved");
    for (const phone of [alice, bob]) await phone.sees(`${state} by ${person}`);
  });

  it("says when its connection is down, and catches up", async () => {
    const card = await type("flagged offline", alice);
    await alice.page.context().setOffline(true);
    await alice.sees("Trying again");
    assert.ok(await alice.page.getByRole("button", { name: "Approve once" }).isDisabled());
    await alice.photograph("offline");
    await dismiss(card);
    await alice.page.context().setOffline(false);
    await alice.sees(/Denied by .* \(cli\)/);
  });

  it("asks again, on another card, when the screen changes under an open one", async () => {
    const first = await hold("computer", { action: "left_click", coordinate: [60, 12] }, alice);
    await engine.inGuest(sandbox.id, String.raw`printf '\033[41m\033[2J\033[HDelete everything' > /dev/pts/0`);
    const isRed = async (png) => {
      const pen = new OffscreenCanvas(1, 1).getContext("2d");
      pen.drawImage(await createImageBitmap(new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))])), -600, -600);
      const [red, green] = pen.getImageData(0, 0, 1, 1).data;
      return red > green + 40;
    };
    await until(async () => alice.page.evaluate(isRed, (await alice.ask("screen", { id: sandbox.id })).picture));
    await alice.tap("Approve once");
    await alice.sees("Next request (1 waiting)");
    assert.equal(await alice.page.getByRole("button", { name: "Approve once" }).count(), 0);
    await alice.page.getByRole("link", { name: /Next request/ }).tap();
    const second = await engine.nextApproval();
    await alice.sees(second.again);
    await alice.tap("Deny");
    assert.equal((await first.answer).status, "refused");
  });

  it("shows that a notifier is dead, and tries it again", async () => {
    const problems = async () => (await execute(program, ["web", "devices"], { env: engine.env })).stderr;
    hook.status = 500;
    const card = await type("flagged unheard", alice);
    assert.equal(await until(problems), "Cannot notify the webhook at 127.0.0.1. It answered with HTTP status 500.\n");
    hook.status = 200;
    await until(async () => (await problems()) === "");
    assert.ok(hook.bodies.at(-1).includes(card.id));
    await dismiss(card);
  });

  it("takes no signature that comes late, and halts", async () => {
    const card = await pay("amount=3", alice);
    const approval = await alice.signOnly("Approve once");
    await bob.tap("Stop everything");
    await bob.photograph("halt");
    await bob.tap("Stop");
    await alice.sees("Everything is stopped");
    await alice.sees("Withdrawn");
    await card.answer;
    await engine.run("halt", "--release");
    assert.equal((await alice.ask("decide", approval)).status, 404);
    assert.ok(!shop.bodies.includes("amount=3"));
    assert.ok((await engine.list("log", sandbox.id)).some(({ state, by }) => state === "halted" && by === "Bob (web)"));
    await post(sandbox, "tools/computer", { action: "screenshot" });
  });

  it("shuts a revoked device out", async () => {
    const card = await pay("amount=4", bob);
    const approval = await bob.signOnly("Approve once");
    await engine.run("web", "revoke", bob.device.id);
    await bob.tap("Sign in with a passkey");
    await bob.sees("not paired, or was revoked");
    assert.match((await alice.ask("decide", approval)).error.message, /was revoked/);
    await dismiss(card);
  });

  it("keeps a card out of the log's signature if it held a password, or is redacted", async () => {
    const card = await pay("amount=5&password=Tr0ub4dor-staple", alice);
    await alice.tap("Approve once");
    await card.answer;
    await until(async () => !(await engine.run("log", sandbox.id, "--json")).includes("Tr0ub4dor"));
    const signed = async (session) => (await engine.list("verify", session))[0].decisions;
    const original = await signed(sandbox.id);
    assert.deepEqual(original.filter((one) => !one.card_checked).map(({ request }) => request), [card.id]);
    const copy = path.join(folder, "redacted.sqlite");
    await engine.run("redact", sandbox.id, copy, "--region", "0,0,10,10");
    assert.deepEqual((await signed(copy)).map((one) => [one.person, one.card_checked]), original.map(({ person }) => [person, false]));
  });

  it("works behind a proxy, after signing in again", async () => {
    await web.stop();
    await serve("web", "--listen", `${innerPort}`, "--url", origin);
    proxy = https.createServer({ cert: inFolder("page.crt"), key: inFolder("page.key") }, (request, reply) => {
      const { method, url, headers } = request;
      const inner = http.request({ host: "127.0.0.1", port: innerPort, method, path: url, headers: { ...headers, host: "inner" } });
      inner.on("response", (answer) => answer.pipe(reply.writeHead(answer.statusCode, answer.headers)));
      request.pipe(inner).on("error", () => reply.destroy());
    });
    await listen(proxy, port);
    await alice.tap("Sign in with a passkey");
    await alice.sees("Approved by Alice");
    const card = await pay("amount=6", alice);
    await alice.tap("Approve once");
    assert.equal((await card.answer).stdout, "Thank you.\n");
  });

  it("lets no sandbox reach the page", async () => {
    for (const url of ["https://page.test/", "http://inner.test/", `http://${host}:${port}/`])
      assert.match(await engine.inGuest(sandbox.id, `curl -sS ${url}`), /leads to the approvers' page/, url);
  });

  it("hides the screen during a takeover", async () => {
    const screen = alice.page.getByRole("img", { name: /live/ });
    await alice.page.goto(`${origin}/#live=${sandbox.id}`);
    await screen.waitFor();
    await engine.run("takeover", sandbox.id);
    await alice.sees("the screen is hidden");
    assert.ok(await screen.isHidden());
    await engine.run("resume", sandbox.id);
    await screen.waitFor();
  });

  it("notifies when a task ends, without its answer", async () => {
    const model = await scriptedModel([claude("The secret answer.")]);
    const env = { ...engine.env, ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: "key", XDG_CONFIG_HOME: engine.home };
    await execute(program, ["task", "Say it.", "--model", "claude-sonnet-5-5", "--sandbox", sandbox.id], { env }).finally(() => model.close());
    await engine.run("rm", sandbox.id);
    const { message } = await until(async () => (await notifications()).find(({ title }) => title === "A task has ended"));
    assert.equal(message, `Sandbox ${sandbox.id}: the agent has stopped.`);
    assert.doesNotMatch(await until(() => hook.bodies.find((body) => body.includes("A task has ended"))), /secret/);
  });

  it("comes back with the engine", async () => {
    await alice.page.goto(`${origin}/#`);
    await engine.run("stop");
    await alice.sees("Glovebox is not running");
    await engine.run("web", "devices");
    await alice.page.getByText("Glovebox is not running").waitFor({ state: "detached" });
    await alice.sees("Nothing waits for you");
    assert.deepEqual([...alice.faults, ...bob.faults], []);
  });

  it("limits the size and the rate of a stranger's requests, and still serves an approver", async () => {
    assert.equal((await fetchPage("/api/pair", { body: "x".repeat(70_000) })).statusCode, 413);
    assert.equal((await fetchPage("/api/pair", { body: "[" })).statusCode, 400);
    const replies = await Promise.all(Array.from({ length: 4 }, async () => {
      for (let count = 0; count < 500; count++) if ((await fetchPage("/api/challenge")).statusCode === 429) return true;
    }));
    assert.ok(replies.includes(true));
    assert.equal((await alice.ask("overview", {})).person, "Alice");
  });
});
