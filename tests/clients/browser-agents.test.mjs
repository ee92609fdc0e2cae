// Playwright, Puppeteer and Playwright's MCP server, unchanged, against Chromium in a real VM.
/* global document */
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { text as readAll } from "node:stream/consumers";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";

import { Engine, pngSize, until } from "./engine.mjs";

/** An emulated guest on a busy machine outlasts the clients' own limits. */
const timeout = 240_000;
const shop = "https://shop.test/";
const front = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><title>Shop</title>
<form method="post" action="/order"><label>Name <input name="name"></label> <button>Place your order</button></form>
<form method="post" action="/login"><input name="user" id="user"><input name="password" type="password" id="password"></form>
<select><option>Small<option>Large</select> <input type="file" multiple> <a href="/invoice">Invoice</a>
<button id="ask" onclick="document.title = confirm('Sure?')">Ask</button>`;

describe("a browser agent", () => {
  const engine = new Engine();
  const posted = [];
  const server = http.createServer(async (request, response) => {
    if (request.method === "POST") posted.push(`${request.url} ${await readAll(request)}`);
    if (request.url === "/invoice") response.setHeader("Content-Disposition", "attachment; filename=invoice.txt");
    response.setHeader("Content-Type", "text/html");
    response.end(request.url === "/" ? front : `<title>Done</title>Done with ${request.url}`);
  });
  let sandbox;

  const policyWith = (more = "") =>
    engine.write(
      "shop.toml",
      `extends = "standard"
       network = { allow = ["shop.test"], map = { "shop.test" = "http://127.0.0.1:${server.address().port}" } }
       ${more}`,
    );
  const usePolicy = (more) => engine.run("policy", "reload", sandbox.id, policyWith(more));
  const events = () => engine.list("log", sandbox.id);
  const decide = async (verb) => {
    const card = await engine.nextApproval();
    await engine.runAsPerson(verb, card.id);
    return card;
  };

  /** Gives a function that lists what the timeline has gained since. */
  async function watchTimeline() {
    const start = (await events()).length;
    return async () => (await events()).slice(start).filter(({ kind }) => kind === "action").map(({ summary }) => summary);
  }

  async function connect(t) {
    const browser = await chromium.connectOverCDP(sandbox.cdp_url, { timeout });
    t.after(() => browser.close());
    const [context] = browser.contexts();
    context.setDefaultTimeout(timeout);
    return { browser, page: context.pages()[0] };
  }

  before(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    sandbox = await engine.newSandbox("browser", policyWith());
  });
  after(async () => {
    server.close();
    await engine.close();
  });

  it("needs its sandbox's token", async () => {
    const printed = await engine.run("endpoint", sandbox.id);
    assert.ok(printed.includes(`export GLOVEBOX_CDP_URL=${sandbox.cdp_url}\n`), printed);
    const run = ["run", "--unconfined", "--template", "minimal", "--", "printenv", "GLOVEBOX_CDP_URL"];
    assert.match(await engine.run(...run), /^http:.*\/cdp\/gbx_\w+\n$/);
    const other = await engine.newSandbox();
    const statusOf = async (url) => (await fetch(`${url}/json/version`)).status;
    assert.equal(await statusOf(sandbox.cdp_url), 200);
    assert.equal(await statusOf(`${sandbox.url}/cdp`), 401);
    assert.equal(await statusOf(`${sandbox.url}/cdp/${other.token}`), 403);
    await assert.rejects(puppeteer.connect({ browserWSEndpoint: `${sandbox.url}/cdp/wrong` }), ({ message }) => /401/.test(message));
    await assert.rejects(puppeteer.connect({ browserURL: sandbox.cdp_url }), /as browserWSEndpoint/);
    await engine.run("policy", "reload", other.id, "locked");
    await assert.rejects(chromium.connectOverCDP(other.cdp_url, { timeout }), /Use the `browser` template/);
    await engine.run("rm", other.id);
  });

  it("works through Playwright, and its order waits for a person", async (t) => {
    const timeline = await watchTimeline();
    const { page } = await connect(t);
    await page.goto(shop);
    assert.equal(await page.evaluate((tag) => document.querySelectorAll(tag).length, "form"), 2);
    await page.selectOption("select", "Large");
    page.once("dialog", (dialog) => dialog.accept());
    await page.click("#ask");
    assert.equal(await page.title(), "true");
    assert.ok(pngSize((await page.screenshot()).toString("base64"))[0] > 1000);
    await page.getByLabel("Name").fill("Zoë");
    const ordering = page.getByText("Place your order").click();
    const card = await engine.nextApproval();
    assert.match(JSON.stringify(card), /Click \\"Place your order\\"/);
    assert.deepEqual(posted, []);
    await decide("approve");
    await ordering;
    await page.waitForURL(`${shop}order`);
    assert.deepEqual(posted.splice(0), ["/order name=Zo%C3%AB"]);

    const steps = await timeline();
    assert.match(steps.splice(2, 1)[0], /^Run the script "\(tag\) => document.querySelectorAll/);
    assert.deepEqual(steps, [
      "Connect to the browser by CDP",
      `Go to "${shop}"`,
      'Select "Large"',
      'Click "Ask"',
      "Accept the dialog",
      'Type "Zoë"',
      'Click "Place your order"',
    ]);
    assert.ok((await events()).some(({ kind, script }) => kind === "cdp.command" && script));
    const report = path.join(engine.home, "report.html");
    await engine.run("export", sandbox.id, report, "--format", "html");
    for (const shown of [await engine.run("log", sandbox.id), fs.readFileSync(report, "utf8")]) {
      assert.match(shown, /Accept the dialog/);
      assert.doesNotMatch(shown, /cdp\.command/);
    }
  });

  it("works through Puppeteer, and its password stays out of the log", async () => {
    const timeline = await watchTimeline();
    const browser = await puppeteer.connect({ browserWSEndpoint: sandbox.cdp_url, defaultViewport: null, protocolTimeout: timeout });
    const [page] = await browser.pages();
    await page.goto(shop, { timeout });
    assert.deepEqual(Object.keys(await page.evaluate(() => ({ z: 1, a: 2 }))), ["z", "a"]);
    await assert.rejects((await page.$("[type=file]")).uploadFile(engine.policy), /The sandbox has no file/);
    await page.type("#user", "a");
    await page.type("#password", "tr0ub4");
    await Promise.all([page.waitForNavigation({ timeout }), page.$eval("#user", (field) => field.form.submit())]);
    await browser.disconnect();
    assert.deepEqual(posted.splice(0), ["/login user=a&password=tr0ub4"]);

    const typed = async () => (await timeline()).filter((step) => step.startsWith("Type")).slice(1);
    await until(async () => (await typed()).every((step) => step === 'Type "[password]"'));
    assert.equal((await typed()).length, "tr0ub4".length);
    assert.equal((await timeline()).filter((step) => step.startsWith("Run the script")).length, 2);
    assert.doesNotMatch(JSON.stringify(await events()), /tr0ub4/);
  });

  it("has a script's write held as its own", async (t) => {
    const { page } = await connect(t);
    const saving = page.evaluate(async () => (await fetch("/notes", { method: "POST", body: new URLSearchParams("note=hello") })).ok);
    assert.match(JSON.stringify(await decide("deny")), /Run the script/);
    assert.equal(await saving, false);
    assert.deepEqual(posted, []);
    const log = await events();
    assert.equal(log.findLast(({ write }) => write).step, log.findLast(({ type }) => type === "script").seq);
  });

  it("moves files only under the transfer rules", async (t) => {
    const { page } = await connect(t);
    await page.goto(shop);
    const files = [engine.write("a.txt", "First"), engine.write("b.txt", "Second")];
    const chosen = () => page.$eval("[type=file]", (field) => Promise.all([...field.files].map((file) => file.text())));
    const refused = assert.rejects(page.setInputFiles("[type=file]", files));
    assert.equal((await decide("deny")).rule, "files.to_guest");
    await refused;
    assert.deepEqual(await chosen(), []);
    await Promise.all([page.setInputFiles("[type=file]", files), decide("approve")]);
    assert.deepEqual(await chosen(), ["First", "Second"]);

    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Invoice").click()]);
    assert.equal(await download.failure(), null);
    await assert.rejects(download.saveAs(path.join(engine.home, "invoice.txt")), /ENOENT/);
    await engine.expectFile(sandbox.id, "~/Downloads/invoice.txt", "<title>Done</title>Done with /invoice");

    await usePolicy('tools.cdp = true\nrule = [{ on = "file", match = "Second", verdict = "deny" }]');
    t.after(() => usePolicy());
    await assert.rejects(page.setInputFiles("[type=file]", files), /refused by policy/);
  });

  it("is shut out by a policy's own rules, unless it names CDP", async (t) => {
    const rule = `rule = [{ name = "no-orders", on = "click", match = "order", verdict = "deny" },
                          { name = "no-plans", on = "type", match = "plan", verdict = "deny" }]`;
    t.after(() => usePolicy());
    const earlier = await connect(t);
    for (const [own, why] of [[rule, /own rules on clicks/], ["tools.bash = false", /power of the bash tool/]]) {
      await usePolicy(own);
      await assert.rejects(connect(t), why);
    }
    await assert.rejects(earlier.page.evaluate("1"), /closed/);
    await usePolicy(`${rule}\ntools = { bash = false, cdp = true }`);
    const { page } = await connect(t);
    if (page.url() !== shop) await page.goto(shop);
    const timeline = await watchTimeline();
    await assert.rejects(page.getByText("Place your order").click(), /no-orders/);
    await assert.rejects(page.getByLabel("Name").fill("secret plan"), /no-plans/);
    assert.equal(await page.getByLabel("Name").inputValue(), "");
    assert.deepEqual(await timeline(), ['Click "Place your order"', 'Type "secret plan"']);
    assert.deepEqual(await engine.list("approvals"), []);
  });

  it("waits out a pause", async (t) => {
    const { page } = await connect(t);
    await engine.run("pause", sandbox.id);
    const running = page.evaluate("6 * 7");
    assert.equal(await Promise.race([running, sleep(2000, "waits")]), "waits");
    await engine.run("resume", sandbox.id);
    assert.equal(await running, 42);
  });

  it("is cut off by a takeover, which keeps its windows", async (t) => {
    const { browser } = await connect(t);
    await (await browser.newPage()).goto(`${shop}mine`, { timeout });
    await Promise.all([once(browser, "disconnected"), engine.run("takeover", sandbox.id)]);
    const connecting = connect(t);
    assert.equal(await Promise.race([connecting, sleep(2000, "waits")]), "waits");
    await engine.run("resume", sandbox.id);
    const kept = (await connecting).page.context().pages().find((page) => page.url() === `${shop}mine`);
    await kept.close();
  });

  it("is cut off by a halt", async (t) => {
    const { browser } = await connect(t);
    await Promise.all([once(browser, "disconnected"), engine.run("halt")]);
    await assert.rejects(connect(t), /A person has stopped all input/);
    await engine.run("halt", "--release");
  });

  it("works through Playwright's MCP server, also after a takeover", async (t) => {
    const cli = fileURLToPath(new URL("node_modules/@playwright/mcp/cli.js", import.meta.url));
    const limits = ["--cdp-timeout", "--timeout-action", "--timeout-navigation"].flatMap((name) => [name, `${timeout}`]);
    const args = [cli, "--cdp-endpoint", sandbox.cdp_url, ...limits];
    const client = new Client({ name: "test", version: "1" });
    await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: engine.home }));
    t.after(() => client.close());
    const call = async (name, input = {}) => {
      const { content, isError } = await client.callTool({ name, arguments: input }, undefined, { timeout });
      assert.ok(!isError, content[0].text);
      return content[0].text;
    };
    const timeline = await watchTimeline();
    await call("browser_navigate", { url: shop });
    const [, target] = (await call("browser_snapshot")).match(/textbox "Name" \[ref=(\w+)/);
    await call("browser_type", { target, text: "Ann" });
    assert.deepEqual(await timeline(), ["Connect to the browser by CDP", `Go to "${shop}"`, 'Type "Ann"']);
    await engine.runAsPerson("takeover", sandbox.id);
    await engine.runAsPerson("resume", sandbox.id);
    assert.match(await call("browser_snapshot"), /textbox "Name".*: Ann/);
  });

  it("leaves nothing of its connection in a checkpoint", async (t) => {
    const { browser } = await connect(t);
    await engine.run("checkpoint", sandbox.id);
    await Promise.all([once(browser, "disconnected"), engine.run("rewind", sandbox.id)]);
    await until(async () => (await engine.inGuest(sandbox.id, "pgrep -cr R,S,D socat; true")) === "0\n");
    assert.equal(await (await connect(t)).page.title(), "Shop");
  });
});
