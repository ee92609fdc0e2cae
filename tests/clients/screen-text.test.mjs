// read_screen and its references, on a terminal, the real Firefox and a GTK program.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { after, before, describe, it } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { Engine, post, until, useTool } from "./engine.mjs";

const bin = '<svg width=16 height=16><path d="M1 2h14v2H1zM3 5h10v11H3z"/></svg>';
const page = `<!doctype html><meta charset=utf-8><title>Invoices</title><link rel=icon href="data:,"><h1>Open invoices</h1>
<p>Read <b>all</b> about <a href="#terms">our terms</a> first.
<p><label>Customer <input id=customer></label> <label>Code <input type=password value="planted-s3cret"></label>
<label>PIN <input type=password></label> <label><input type=checkbox checked> Paid</label>
<select aria-label=Currency><option>EUR<option selected>CHF</select>
<table>${["October", "November"].map((month) => `<tr><td>${month}<td><button onclick="this.closest('tr').remove()">Hide</button>`).join("")}</table>
<p><button aria-label="Delete invoice" onclick="fetch('/change', { method: 'POST', body: customer.value })">${bin}</button>
<p style="color:white">Unseen ink<p hidden>Unseen element<p style="margin-top:3000px">Unseen below`;

describe("the screen as text", () => {
  const engine = new Engine();
  const writes = [];
  const web = http.createServer((request, reply) => {
    if (request.method === "POST") writes.push(request.url);
    reply.writeHead(200, { "Content-Type": "text/html" }).end(page);
  });
  let sandbox;
  before(async () => {
    await once(web.listen(0, "127.0.0.1"), "listening");
    const network = `network = { allow = ["shop.test"], map."shop.test:80" = "127.0.0.1:${web.address().port}" }`;
    sandbox = await engine.newSandbox("desktop", engine.write("shop.toml", `extends = "standard"\n${network}`));
  });
  after(async () => {
    await engine.close();
    web.close();
  });

  const read = async (input = {}) => (await useTool(sandbox, "read_screen", input)).text;
  const attempt = async (input) => (await post(sandbox, "tools/computer", input)).json();

  /** A busy guest may not answer in time, and is then read from pixels. */
  async function readUntil(pattern, input) {
    let text;
    for (const deadline = Date.now() + 600_000; !pattern.test((text = await read(input))); ) {
      assert.ok(Date.now() < deadline, `${pattern} is not in:\n${text}`);
      await useTool(sandbox, "computer", { action: "wait", duration: 1 });
    }
    return text;
  }
  const refOf = async (pattern) => Number((await readUntil(pattern)).match(pattern)[1]);
  const actOn = (ref, input) =>
    until(async () => {
      const answer = await attempt({ ref, ...input });
      return !answer.text.includes("the guest did not say") && answer;
    });

  it("reads a terminal from its pixels", async () => {
    await useTool(sandbox, "computer", { action: "type", text: "clear; echo Quarterly report\n" });
    const pattern = /^\[(\d+)\] "Quarterly report"$/m;
    assert.match(await readUntil(pattern), /^window .*\(read from pixels\)$/m);
    const ref = await refOf(pattern);
    assert.equal((await attempt({ action: "mouse_move", ref })).status, "done");
    await useTool(sandbox, "computer", { action: "type", text: "clear; echo Something different\n" });
    await readUntil(/^\[\d+\] "Something different"$/m);
    assert.match((await attempt({ action: "left_click", ref })).text, /Nothing was done with ref \d+: its line/);
  });

  it("reads what a page shows, and no password", async (t) => {
    await engine.inGuest(sandbox.id, "setsid firefox-esr 'http://shop.test/list?year=2026' >/dev/null 2>&1 &");
    const text = await readUntil(/heading "Open invoices"[^]*button "Delete invoice"/);
    const plain = text.replaceAll(/\[\d+\] /g, "");
    for (const expected of [
      '\n"Read all about" link "our terms" "first."\n',
      'field "Customer" password "Code" filled password "PIN" checkbox "Paid" checked combobox "Currency" = "CHF"',
      '\n"October" button "Hide"\n',
    ]) {
      assert.ok(plain.includes(expected), `${expected} is not in:\n${text}`);
    }
    assert.doesNotMatch(text, /Unseen|s3cret|••|●●/);

    const client = new Client({ name: "test", version: "1" });
    const headers = { Authorization: `Bearer ${sandbox.token}` };
    await client.connect(new StreamableHTTPClientTransport(new URL(sandbox.mcp_url), { requestInit: { headers } }));
    t.after(() => client.close());
    await until(async () => {
      const { content } = await client.callTool({ name: "read_screen", arguments: { query: "november BUTTON" } });
      return /^window "Invoices.*\n\[\d+\] "November" \[\d+\] button "Hide"$/.test(content[0].text);
    });
    assert.ok((await read({ max_chars: 500 })).length <= 500);
    await readUntil(/"Open invoices"/, { ocr: true });
  });

  it("follows an element that moves, and refuses one that is gone", async () => {
    const october = await refOf(/"October" \[(\d+)\] button/);
    const november = await refOf(/"November" \[(\d+)\] button/);
    assert.equal((await actOn(october, { action: "left_click" })).status, "done");
    await readUntil(/combobox "Currency".*\n.*"November"/);
    assert.match((await actOn(october, { action: "left_click" })).text, /no longer on the screen/);
    assert.equal((await actOn(november, { action: "left_click" })).status, "done");
    await readUntil(/combobox "Currency".*\n.*"Delete invoice"/);
    assert.deepEqual(await engine.list("approvals"), []);
  });

  // The questions below are given up after 2 s, so on a busy host each may take several tries.
  it("keeps even two letters in a password field out of the log", async () => {
    await actOn(await refOf(/\[(\d+)\] field "Customer"/), { action: "type", text: "Ann" });
    await readUntil(/field "Customer" = "Ann" focused/);
    const ref = await refOf(/\[(\d+)\] password "PIN"/);
    const lastTyped = async () => (await engine.list("log", sandbox.id)).findLast((event) => event.type === "type");
    const hides = (input) =>
      until(async () => {
        await useTool(sandbox, "computer", { action: "key", text: "End" });
        await actOn(input.ref, input);
        return (await lastTyped()).password_field;
      });
    await hides({ action: "type", text: "q7", ref });
    await until(async () => (await lastTyped()).text === "[password]");
    await hides({ action: "type", text: "z9" });
    await until(async () => (await lastTyped()).text === "[password]");
    assert.match(await engine.run("log", sandbox.id), /Ann/);
  });

  it("names an icon on the card of its request", async () => {
    const ref = await refOf(/\[(\d+)\] button "Delete invoice"/);
    const card = await until(async () => {
      await actOn(ref, { action: "left_click" });
      const next = await engine.nextApproval();
      await engine.runAsPerson("deny", next.id);
      return JSON.stringify(next).includes("guest calls") && next;
    });
    assert.match(JSON.stringify(card), /that the guest calls \\"Delete invoice\\"/);
    assert.deepEqual(writes, []);
  });

  it("tells Gemini the page's address", async () => {
    await until(async () => {
      const reply = await (await post(sandbox, "act/gemini", { name: "take_screenshot", args: {} })).json();
      return reply.response.url === "http://shop.test/list?year=2026";
    });
  });

  it("reads a GTK program and its menu", async () => {
    await engine.inGuest(sandbox.id, "echo Dear Ann > note; setsid mousepad note >/dev/null 2>&1 &");
    await readUntil(/field = "Dear Ann\\n" focused/);
    await actOn(await refOf(/\[(\d+)\] menuitem "File"/), { action: "left_click" });
    assert.equal((await actOn(await refOf(/\[(\d+)\] menuitem "Quit"/), { action: "left_click" })).status, "done");
    await until(async () => !(await read()).includes("Dear Ann"));
  });

  it("falls back on pixels while a program hangs", async () => {
    await engine.inGuest(sandbox.id, 'kill -STOP "$(pgrep -ox firefox-esr)"');
    assert.match(await read(), /Invoices.*\(read from pixels\)\n[^]*"Open invoices"/);
  });

  it("drops its readings from a copy whose screen is redacted", async () => {
    await engine.run("rm", sandbox.id);
    assert.match(await engine.run("log", sandbox.id, "--json"), /our terms/);
    const copy = `${engine.home}/copy.sqlite`;
    await engine.run("redact", sandbox.id, copy, "--region", "0,100,600,300");
    assert.doesNotMatch(await engine.run("log", copy, "--json"), /our terms|Delete invoice/);
  });
});
