// The engine as a service, with real accounts, a real VM and Chromium as three phones. `own-system` starts this.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { pages } from "../manual/pages.mjs";
import { execute, post, program, until } from "./engine.mjs";
import { freePort, launchBrowser, Phone, recorder, start } from "./phone.mjs";

assert.equal(process.ppid, 1, "This test changes /etc. Start it through tests/clients/own-system.");

const host = "desk.local";
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "service-"));
const examples = pages.flatMap((page) => page.examples).map(({ text }) => text);
const example = (part) => examples.find((text) => text.includes(part));
const lines = (text) => text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
const chosenPolicy = "/etc/glovebox/policies/payments.toml";
const unit = "/etc/systemd/system/glovebox.service";
let root, olga, stranger, origin, web, browser, alice, bob, carol, shop, sandbox, policy;

function actingAs(options) {
  const run = async (...args) => (await execute(program, args, options)).stdout;
  return {
    ...options,
    run,
    list: async (...args) => lines(await run(...args, "--json")),
    start: (...args) => start(program, args, options),
    fails: (pattern, ...args) => assert.rejects(run(...args), ({ stderr }) => (assert.match(stderr, pattern), true), args.join(" ")),
    shell: async (script) => (await execute("bash", ["-c", script], options)).stdout,
  };
}

async function addAccount(name) {
  const home = path.join(folder, name);
  await execute("useradd", ["--no-log-init", "--create-home", "--home-dir", home, name]);
  const { uid, gid } = fs.statSync(home);
  return actingAs({ uid, gid, cwd: home, env: { HOME: home, PATH: `${path.dirname(program)}:${process.env.PATH}`, DBUS_SESSION_BUS_ADDRESS: "disabled:" } });
}

function writePolicy(name, text) {
  fs.writeFileSync(path.join(folder, name), text, { mode: 0o644 });
  return path.join(folder, name);
}

/** As any program of the account could: straight on the socket, under any name. `received` has what the call brings. */
async function callOnSocket(account, client, method, params = {}) {
  process.seteuid(account.uid);
  const socket = net.connect("/var/lib/glovebox/operator/operator.sock");
  process.seteuid(0);
  const call = { socket, received: Buffer.alloc(0) };
  socket.on("data", (data) => (call.received = Buffer.concat([call.received, data])));
  await once(socket, "connect");
  const request = (message) => {
    const json = Buffer.from(JSON.stringify(message));
    const lengths = Buffer.alloc(8);
    lengths.writeUInt32BE(json.length);
    call.received = Buffer.alloc(0);
    socket.write(Buffer.concat([lengths, json]));
  };
  request({ id: 1, method: "hello", params: { protocol: 1, client } });
  await firstAnswerTo(call);
  request({ id: 2, method, params: { ...params, account: "root", limited: false } });
  return call;
}

async function firstAnswerTo(call) {
  await until(() => call.received.length >= 8 && call.received.length >= 8 + call.received.readUInt32BE(0));
  return JSON.parse(call.received.subarray(8, 8 + call.received.readUInt32BE(0)));
}

async function refusalOf(...how) {
  const call = await callOnSocket(...how);
  const { error } = await firstAnswerTo(call);
  call.socket.destroy();
  return error?.message ?? "It was carried out.";
}

async function pair(name) {
  const phone = await Phone.open(browser);
  const command = root.start("web", "pair", name, "--json");
  await phone.page.goto(lines(await until(() => command.output))[0].link);
  await phone.tap("Create a passkey");
  await command.ended;
  await phone.sees(`You decide as ${name}`);
  return Object.assign(phone, { device: lines(command.output)[1] });
}

const pending = () => olga.list("approvals");

/** Opens the next card on these phones. */
async function nextCard(...phones) {
  const card = await until(async () => (await pending())[0]);
  for (const phone of phones) await phone.page.goto(`${origin}/#request=${card.id}`);
  return card;
}

async function send(route, fields, ...phones) {
  const answer = post(sandbox, "tools/bash", { command: `curl -sS https://shop.test/${route} -d '${fields}'` }).then((reply) => reply.json());
  return { ...(await nextCard(...phones)), answer };
}

before(async () => {
  fs.chmodSync(folder, 0o755);
  fs.writeFileSync("/var/lib/glovebox/engine.toml", "spares = 0");
  const rootsOwn = fs.mkdtempSync(path.join(folder, "root-"));
  root = actingAs({ cwd: rootsOwn, env: { ...process.env, PATH: `${rootsOwn}:${process.env.PATH}`, no_proxy: "*" } });
  [olga, stranger, shop] = [await addAccount("olga"), await addAccount("stranger"), await recorder()];
  for (const command of examples.filter((text) => text.startsWith("openssl"))) await root.shell(command);
  origin = `https://${host}:${await freePort()}`;
  const network = `network.allow = ["shop.test"]\nnetwork.map."shop.test" = "http://127.0.0.1:${shop.port}"\n`;
  policy = writePolicy("payments.toml", network + example("approvers = { group").replace("bank.example.org", "shop.test"));
  browser = await launchBrowser(rootsOwn, path.join(rootsOwn, "root.crt"), host);
});

after(async () => {
  await Promise.all([browser?.close(), web?.stop()]);
  await root.run("stop");
});

describe("the engine as a service", () => {
  it("is needed by a policy that names approvers", async () => {
    for (const account of [olga, root]) {
      await account.fails(/sudo glovebox service install ACCOUNT/, "new", "--policy", policy);
      await account.run("stop");
    }
  });

  it("is set up by root alone, from programs that only root can change", async () => {
    await olga.fails(/Only root/, "service", "install", "olga");
    await root.fails(/no account "nobody-here"/, "service", "install", "nobody-here");
    await root.fails(/ordinary account/, "service", "install", "glovebox");
    fs.chownSync(`${program}-sandbox`, olga.uid, olga.gid);
    await root.fails(/Others than root can change .*glovebox-sandbox/, "service", "install", "olga");
    fs.chownSync(`${program}-sandbox`, 0, 0);
    assert.match(await root.run("service", "install", "olga"), /olga is its operator. They can start any policy/);
    const [{ account, service }] = await olga.list("status");
    assert.deepEqual([account, service], ["glovebox", true]);
    await assert.rejects(refusalOf(stranger, "cli", "sandbox.list"), /EACCES/);
  });

  it("keeps the page, pairing and groups for root", async () => {
    const tls = ["--certificate", "page.crt", "--key", "page.key"];
    await root.fails(/port below 1024/, "web", "--listen", "0", "--url", origin);
    assert.match(await refusalOf(olga, "web", "page.serve", { url: origin }), /are root's/);
    web = root.start("web", "--listen", new URL(origin).port, "--url", origin, ...tls);
    await until(() => (assert.equal(web.errors, ""), web.output.includes("Serving")));
    [alice, bob, carol] = [await pair("Alice"), await pair("Bob"), await pair("Carol")];
    await root.fails(/No device is paired as "Bobb"/, "web", "group", "finance", "Alice", "Bobb");
    await olga.fails(/needs two people of the group "finance", and the number with a paired device is 0/, "new", "--policy", policy);
    await root.run(...example("glovebox web group").split(" ").slice(2));

    for (const words of [["pair", "Mallory"], ["revoke", bob.device.id], ["group", "finance", "Carol"], ["ungroup", "finance"]])
      await olga.fails(/are root's/, "web", ...words);
    for (const method of ["page.enrol", "page.invitation", "page.identify", "page.decide", "page.report", "page.halt"])
      assert.match(await refusalOf(olga, "web", method), /are root's/);
    assert.deepEqual((await olga.list("web", "devices")).map(({ groups }) => groups), [["finance"], ["finance"], []]);
  });

  it("starts nothing that loosens the policy, or runs under the engine's account", async () => {
    for (const option of [["--trust", "shop.test"], ["--allow", "other.test"], ["--forward", `${shop.port}`], ["--keep"]])
      await olga.fails(/only root may add/, "new", "--policy", policy, ...option);
    await olga.fails(/would run under the service's account/, "new", "--judge", "/bin/true");
    await olga.run("secret", "add", "bait", "--canary");
    await olga.fails(/only root may replace a secret/, "secret", "add", "bait", "--canary");
    await olga.fails(/only root can stop/, "stop");
    const [{ id }] = await olga.list("new", "--template", "minimal", "--policy", policy);
    [sandbox] = await olga.list("endpoint", id);
  });

  it("sends a payment only when two people of the group have signed", async () => {
    const card = await send("transfer", "amount=900", alice, bob, carol);
    await alice.sees('This needs the signed approval of two people of the group "finance".');
    await alice.sees("Nobody has approved yet.");
    for (const option of [[], ["--like"], ["--for", "1h"], ["--trust"]])
      for (const account of [olga, root]) await account.fails(/needs the signed approval of two people/, "approve", card.id, ...option);
    for (const client of ["window", "approvals"])
      assert.match(await refusalOf(olga, client, "approval.decide", { id: card.id, approve: true }), /needs the signed approval/);
    assert.match(await refusalOf(olga, "cli", "approval.decide_signed", { id: card.id, approve: true }), /does not know/);

    await carol.tap("Approve once");
    await carol.sees("Carol cannot approve this.");
    const first = await alice.signOnly("Approve once");
    await alice.tap("Approve once");
    await bob.sees("Approved so far by Alice.");
    await alice.page.getByRole("button", { name: "Deny", disabled: false }).waitFor();
    assert.ok(await alice.page.getByRole("button", { name: "Approve once" }).isDisabled());
    await bob.photograph("second-signer");
    assert.match((await bob.ask("decide", first)).error.message, /Alice has approved this already/);
    assert.match(await olga.run("approvals"), /Needs +the signed approval of two people of the group "finance".*\n +So far +Alice\n/);
    assert.deepEqual(shop.bodies, []);

    await bob.tap("Approve once");
    await alice.sees("Approved by Alice and Bob (passkey)");
    assert.equal((await card.answer).stdout, "Thank you.\n");
    assert.deepEqual(shop.bodies, ["amount=900"]);
    const verified = await olga.run("verify", sandbox.id);
    for (const words of ["Signed by this installation", `by Alice with the passkey ${alice.device.id}, which was not yet enough: ${card.headline}`, `by Bob with the passkey ${bob.device.id}: ${card.headline}`])
      assert.ok(verified.includes(words), verified);
  });

  it("takes one signature for any other write, site or transfer, and anybody's no", async () => {
    const write = await send("comment", "text=Thanks", carol);
    assert.deepEqual([write.rule, write.needs, write.offers, write.grantable], ["network.writes", "one person", [], false]);
    await carol.tap("Approve once");
    assert.equal((await write.answer).stdout, "Thank you.\n");

    const visit = post(sandbox, "tools/bash", { command: "curl -sS https://other.test/" });
    const site = await nextCard();
    await olga.fails(/needs the signed approval/, "approve", site.id);
    await olga.run("deny", site.id);
    await visit;

    const copying = olga.shell(`echo Notes > notes.txt; glovebox cp notes.txt ${sandbox.id}:`);
    await olga.fails(/needs the signed approval/, "approve", (await nextCard(carol)).id);
    await carol.tap("Approve once");
    await copying;
  });

  it("counts no yes of a device that was revoked since", async () => {
    const card = await send("transfer", "amount=901", alice, bob);
    await bob.tap("Approve once");
    await alice.sees("Approved so far by Bob.");
    await root.run("web", "revoke", bob.device.id);
    await alice.tap("Approve once");
    await alice.sees("Approved so far by Alice.");
    await olga.run("deny", card.id);
    await card.answer;
    assert.ok(!shop.bodies.includes("amount=901"));
    const [{ decisions }] = await olga.list("verify", sandbox.id);
    assert.deepEqual(decisions.filter(({ request }) => request === card.id).map(({ person, settles }) => [person, settles]), [["Bob", false], ["Alice", false]]);
    await root.run("web", "group", "finance", "Alice", "Carol");
  });

  it("leaves the operator no way round the approvers", async () => {
    const { id } = sandbox;
    const card = await send("transfer", "amount=902");
    const ways = [["policy", "reload", id, "observe"], ["network", "allow", id, "other.test"], ["network", "allow-write", id, "w1"], ["network", "tunnel", id, "shop.test"],
      ["takeover", id], ["deny", card.id, "--take-over"], ["exec", id, "--", "true"], ["fork", id], ["keep", id], ["template", "save", id, "copy"]];
    for (const words of ways) await olga.fails(/names its approvers, and this would get round them/, ...words);
    assert.match(await refusalOf(olga, "window", "control.input", { id, events: [] }), /would get round them/);
    assert.equal(await root.run("exec", id, "--", "cat", "Downloads/notes.txt"), "Notes\n");

    await root.run("policy", "reload", id, policy);
    await card.answer;
    assert.deepEqual(await pending(), []);
    assert.ok(!shop.bodies.includes("amount=902"));
    assert.equal(await olga.shell("find /var/lib/glovebox/ /etc/glovebox -writable ! -type s ! -type l 2>/dev/null; true"), "");
    const readable = "cd /var/lib/glovebox; find keys machines run search engine.log sessions -type f -readable 2>/dev/null; true";
    assert.match(await olga.shell(readable), /^(sessions\/.*\n)+$/);
    assert.equal(await stranger.shell(readable), "");
  });

  it("hands over no safety copy of downloads that wait for a signature", async () => {
    const collecting = await callOnSocket(olga, "cli", "downloads.collect", { id: sandbox.id, safety_copies: true });
    await until(async () => (await olga.list("list"))[0].collects_downloads);
    const removing = olga.run("rm", sandbox.id);
    await olga.run("deny", (await nextCard()).id);
    await until(() => collecting.received.includes('"result"') || collecting.received.includes('"error"'));
    collecting.socket.destroy();
    await removing;
    assert.doesNotMatch(collecting.received.toString(), /"held"|Notes/);
  });

  it("lets the operator read, search and export the sessions, and not remove them", async () => {
    const { id } = sandbox;
    assert.match(await olga.run("log", id), /by: Alice and Bob \(passkey\)/);
    assert.deepEqual((await olga.list("sessions")).map((session) => session.id), [id]);
    assert.match(await olga.run("search", "amount=900"), new RegExp(id));
    await olga.run("export", id, "copy.sqlite");
    assert.match(await root.run("verify", path.join(olga.cwd, "copy.sqlite"), "--key", (await olga.run("key")).trim()), /^Intact/);
    await olga.fails(/only root can add or remove/, "sessions", "rm", id);
  });

  it("starts only the policies that root chose, once it has", async () => {
    await root.fails(/sudo glovebox stop/, "service", "install", "olga");
    await root.run("stop");
    await olga.fails(/runs as a service, which root starts/, "new");
    // This time as under systemd, for which a script stands in.
    fs.mkdirSync("/run/systemd/system", { recursive: true });
    const startUnit = `eval "$(sed -n 's/^ExecStart=//p' ${unit})" &`;
    fs.writeFileSync(path.join(root.cwd, "systemctl"), `#!/bin/sh\nexec >/dev/null 2>&1\n[ "$1" != enable ] || ${startUnit}\n`, { mode: 0o755 });
    await root.run(...example("glovebox service install").replace("payments.toml", policy).split(" ").slice(2));
    const looser = writePolicy("looser.toml", `name = "payments"\nextends = "${chosenPolicy}"\nnetwork.writes = "allow"`);
    for (const option of [[], ["--policy", "observe"], ["--policy", looser]])
      await olga.fails(/Root has chosen the policies.*payments\.toml/, "new", ...option);
    const agent = 'test -n "$GLOVEBOX_TOKEN" && ! test -e /var/lib/glovebox/operator/operator.sock';
    await olga.run("run", "--template", "minimal", "--policy", chosenPolicy, "--", "sh", "-c", agent);
    assert.equal((await olga.list("sessions")).length, 2);
  });

  it("is removed again", async () => {
    await root.run("stop");
    assert.match(fs.readFileSync(unit, "utf8"), /^WantedBy=multi-user.target$/m);
    await root.run("service", "remove");
    assert.ok(!fs.existsSync(unit));
    assert.deepEqual(await olga.list("sessions"), []);
    assert.equal(await olga.shell("cat /var/lib/glovebox/sessions/* /etc/glovebox/*/* 2>/dev/null; true"), "");
    assert.equal((await root.list("sessions")).length, 2);
  });
});
