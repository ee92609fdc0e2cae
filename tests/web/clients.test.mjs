// Real clients in a real guest, under `standard`, through a company's proxy. tests/web/run starts this.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { after, before, beforeEach, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { post, statusField } from "../clients/engine.mjs";
import { longText } from "./content.mjs";
import { engineWithClients } from "./image.mjs";
import { Web } from "./servers.mjs";

describe("the web's clients", () => {
  const web = new Web();
  const engine = engineWithClients();
  let sandbox, pid;
  /** The summaries of the cards that the present case has raised. */
  let cards;

  /** Approves every card until `isDone` or the time is up. */
  async function approveUntil(isDone) {
    for (const deadline = Date.now() + 300_000; !isDone(); await sleep(700)) {
      assert.ok(Date.now() < deadline, `Still not so: ${isDone}. Cards: ${cards}`);
      for (const card of await engine.list("approvals")) {
        cards.push(card.summary);
        await engine.run("approve", card.id);
      }
    }
  }

  async function act(name, input) {
    let text;
    let failure;
    post(sandbox, "act/anthropic", { type: "tool_use", id: crypto.randomUUID(), name, input })
      .then(async (response) => (text = [(await response.json()).content].flat().map((part) => part.text ?? part).join("")))
      .catch((error) => (failure = error));
    await approveUntil(() => text !== undefined || failure);
    assert.ifError(failure);
    return text;
  }

  const bash = (command) => act("bash", { command: `(set -e; ${command}) 2>&1`, timeout: 280 });

  function expectOneCardEach(...sites) {
    assert.deepEqual(cards.map((card) => card.match(/\w+\.test/)?.[0] ?? card), sites, cards.join("\n"));
  }

  async function signInWith(browser, site) {
    const { forms, signedIn } = web.application;
    const shown = forms.length;
    await bash(`setsid -f ${browser} https://${site}/account >/dev/null 2>&1`);
    // Chromium drops keys until a page has been drawn.
    for (let tries = 0; forms.length === shown; await sleep(5000)) {
      assert.ok(++tries < 60, `No form took a key. Cards: ${cards}`);
      await act("computer", { action: "key", text: "shift" });
    }
    await act("computer", { action: "type", text: "ann\tcorrect-horse\n" });
    await approveUntil(() => signedIn.length > shown);
    assert.equal(signedIn.at(-1), `${site} HTTP/2.0`);
    await bash(`pkill -KILL ${browser.split(" ")[0]}`);
  }

  before(async () => {
    await web.start();
    fs.writeFileSync(path.join(engine.home, "network.toml"), `proxy = "${web.proxy}"\ntrusted_roots = "${web.folder}/root.pem"`);
    let id;
    [{ id, pid }] = await engine.list("new", "--template", "clients");
    [sandbox] = await engine.list("endpoint", id);
  });
  beforeEach(() => (cards = []));
  after(() => engine.close().finally(() => web.close()));

  it("curl gets ranges, Brotli, zstd, events and 2 GiB in flat memory", async () => {
    assert.match(await bash("curl -sS -w ' %{http_version}' https://files.test/hello"), /^hello 2/);
    const peakBefore = statusField(pid, "VmHWM");
    assert.match(await bash("curl -sS -r 5-12 https://files.test/long.txt"), /^0\nline 1$/);
    const sum = createHash("md5").update(longText).digest("hex");
    for (const packed of ["br", "zst"]) assert.match(await bash(`curl -sS --compressed https://files.test/long.txt.${packed} | md5sum`), new RegExp(`^${sum}`));
    // The second event is sent only once the first has arrived.
    assert.match(await bash("curl -sSN https://files.test/events | { read -r _; curl -sS https://files.test/heard; cat; }"), /data: second/);
    assert.match(await bash("curl -sS -o /dev/null -w %{size_download} http://files.test/huge"), /^2147483648/);
    const growth = statusField(pid, "VmHWM") - peakBefore;
    console.log(`The sandbox's process grew by ${growth} KiB at its peak.`);
    assert.ok(growth < 32 * 1024);
    expectOneCardEach("files.test");
  });

  it("a site that lacks its intermediate certificate opens", async () => {
    assert.match(await bash("curl -sS https://chainless.test/hello"), /^hello/);
    expectOneCardEach("chainless.test");
  });

  it("a bot defence is named, and the way on is offered with its cost", async () => {
    assert.match(await bash("curl -sS https://guarded.test/guarded; sleep 1"), /guarded.test: It answered with a test for robots/);
    const row = async () => (await engine.list("network", "list", sandbox.id)).find(({ host }) => host === "guarded.test");
    assert.equal((await row()).can_tunnel, true);
    await engine.run("network", "tunnel", sandbox.id, "guarded.test");
    assert.match(await bash("curl -sSk -o /dev/null -w %{certs} https://guarded.test/hello"), /Issuer:CN = middle/);
    assert.equal((await row()).can_tunnel, false);
    expectOneCardEach("guarded.test");
    await engine.run("policy", "reload", sandbox.id, "standard");
  });

  it("git clones, and asks again only to push", async () => {
    assert.match(await bash("git clone -q https://git.test/greet.git; cat greet/word"), /^from git/);
    expectOneCardEach("git.test");
    const pushed = await bash("cd greet; git -c user.name=Test -c user.email=test@git.test commit -q --allow-empty -m More; git push");
    assert.match(pushed, /main -> main/);
    expectOneCardEach("git.test", "git.test");
  });

  it("pip installs", async () => {
    assert.match(await bash("pip install -q --no-compile --target pip --index-url https://pip.test/simple greet; cat pip/greet.py"), /from pip/);
    expectOneCardEach("pip.test");
  });

  it("npm installs and audits", async () => {
    const printed = await bash("mkdir npm; cd npm; npm install --audit --registry https://npm.test greet; cat node_modules/greet/index.js");
    assert.match(printed, /0 vulnerabilities.*from npm/s);
    expectOneCardEach("npm.test");
  });

  it("apt installs", async () => {
    const sources = "rm -f /etc/apt/sources.list.d/*; echo 'deb [trusted=yes] https://apt.test/debian ./' >/etc/apt/sources.list";
    await engine.run("exec", sandbox.id, "--root", "--", "sh", "-c", sources);
    assert.match(await bash("sudo apt-get install -y greet; cat /usr/share/greet"), /from apt/);
    expectOneCardEach("apt.test");
  });

  it("Go downloads a module", async () => {
    assert.match(await bash("GOPROXY=https://go.test GOSUMDB=off go mod download go.test/greet@v1.0.0; cat go/pkg/mod/go.test/*/word"), /^from go/);
    expectOneCardEach("go.test");
  });

  it("Java fetches", async () => {
    assert.match(await bash("java -Xshare:auto -XX:TieredStopAtLevel=1 -cp /opt Fetch https://java.test/hello"), /^HTTP_2 hello/);
    expectOneCardEach("java.test");
  });

  it("Firefox signs in across two hosts", async () => {
    await signInWith("firefox-esr", "firefox.test");
    expectOneCardEach("firefox.test", "identity.test");
  });

  it("Chromium does too", async () => {
    const isKnown = (await engine.list("network", "grants", sandbox.id)).some(({ name }) => name === "identity.test");
    await signInWith("chromium --no-first-run", "chromium.test");
    expectOneCardEach("chromium.test", ...(isKnown ? [] : ["identity.test"]));
  });
});
