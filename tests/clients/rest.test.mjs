// The HTTP routes and their guards, against a real VM.
import assert from "node:assert/strict";
import http from "node:http";
import net from "node:net";
import { after, before, describe, it } from "node:test";

import { Validator } from "@seriousme/openapi-schema-validator";

import { Engine, execute, pngSize, until } from "./engine.mjs";

describe("REST", () => {
  const engine = new Engine();
  let sandbox;
  before(async () => (sandbox = await engine.newSandbox()));
  after(() => engine.close());

  /** Unlike fetch, this sends any Host and Origin. */
  function send(route, { body, headers = {}, method = body === undefined ? "GET" : "POST" } = {}) {
    const url = route.startsWith("/") ? new URL(route, sandbox.url) : `${sandbox.url}/${route}`;
    return new Promise((resolve, reject) => {
      const request = http.request(url, { method, headers: { Authorization: `Bearer ${sandbox.token}`, ...headers } }, async (response) => {
        const bytes = Buffer.concat(await response.toArray());
        const isJson = response.headers["content-type"] === "application/json";
        resolve({ status: response.statusCode, headers: response.headers, bytes, json: isJson ? JSON.parse(bytes) : undefined });
      });
      request.on("error", reject).end(typeof body === "object" ? JSON.stringify(body) : body);
    });
  }

  it("listens on loopback, and describes itself in valid OpenAPI", async () => {
    assert.equal(new URL(sandbox.url).hostname, "127.0.0.1");
    const { json: document } = await send("/v1/openapi.json", { headers: { Authorization: "" } });
    assert.deepEqual(await new Validator().validate(document), { valid: true });
    const values = { id: sandbox.id, dialect: "openai", tool: "bash", handle: "none", token: sandbox.token };
    for (const [path, methods] of Object.entries(document.paths)) {
      for (const [method, { responses }] of Object.entries(methods)) {
        const { status } = await send(path.replace(/{(\w+)}/g, (_, name) => values[name]), { method, body: method === "post" ? {} : undefined });
        assert.ok(status in responses, `${method} ${path} answered ${status}`);
      }
    }
  });

  it("runs tools", async () => {
    assert.equal((await send("")).json.width, 1280);
    assert.deepEqual(pngSize((await send("screenshot")).bytes.toString("base64")), [1280, 800]);
    const { json } = await send("tools/bash", { body: { command: "cd /tmp; echo out; echo err >&2; (exit 4)" } });
    assert.deepEqual([json.status, json.stdout, json.stderr, json.exit], ["done", "out\n", "err\n", 4]);
    await send("tools/str_replace_based_edit_tool", { body: { command: "create", path: "/tmp/note", file_text: "hello" } });
    assert.equal((await send("tools/bash", { body: { command: "cat note" } })).json.stdout, "hello");
  });

  it("keeps each token to its own sandbox, and web pages out", async () => {
    const statusWith = async (headers) => (await send("", { headers })).status;
    assert.equal(await statusWith({ Authorization: "" }), 401);
    assert.equal(await statusWith({ Authorization: `Bearer ${sandbox.token}x` }), 401);
    assert.equal((await send("/v1/sandboxes/another/screenshot")).status, 403);
    for (const Host of ["rebound.example", "localhost.rebound.example", "localhost@rebound.example"])
      assert.equal(await statusWith({ Host }), 403, Host);
    for (const Origin of ["https://page.example", "null", "http://localhost.page.example"])
      assert.equal(await statusWith({ Origin }), 403, Origin);
    assert.equal(await statusWith({ Host: "localhost:1", Origin: "http://localhost:3000" }), 200);
    for (const route of ["approve", "approvals/x", "policy", "/v1/approvals"]) assert.equal((await send(route, { body: {} })).status, 404);
  });

  it("states its limits", async () => {
    const big = "x".repeat(5 << 20);
    assert.match((await send("tools/bash", { body: big })).json.error.message, /limit of 4 MiB/);
    assert.equal((await send("tools/bash", { body: big, headers: { "Transfer-Encoding": "chunked" } })).status, 413);
    assert.equal((await send("", { headers: { Padding: "x".repeat(20_000) } })).status, 431);
    assert.match((await send("act/openai", { body: "[".repeat(65) })).json.error.message, /64 levels/);
    assert.match((await send("act/openai", { body: "{" })).json.error.message, /Malformed JSON/);
    const socket = net.connect(new URL(sandbox.url).port, "127.0.0.1");
    socket.write("no request\r\n\r\n");
    assert.match((await socket.toArray()).join(""), /^HTTP\/1.1 400/);
  });

  it("checks the headers of modern MCP against the body", async () => {
    const version = { "io.modelcontextprotocol/protocolVersion": "2026-07-28" };
    const body = { jsonrpc: "2.0", id: 1, method: "tools/list", params: { _meta: { ...version, "io.modelcontextprotocol/clientCapabilities": {} } } };
    const headers = { "MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/list" };
    assert.equal((await send("mcp", { body, headers })).json.result.resultType, "complete");
    const mismatch = await send("mcp", { body, headers: { ...headers, "Mcp-Method": "tools/call" } });
    assert.deepEqual([mismatch.status, mismatch.json.error.code], [400, -32020]);
    const incomplete = await send("mcp", { body: { ...body, params: { _meta: version } }, headers });
    assert.equal(incomplete.json.result.resultType, "complete");
    assert.deepEqual(Object.keys((await send("mcp", { body: "{" })).json), ["error", "jsonrpc"]);
    assert.equal((await send("mcp", { body, headers: { "Mcp-Session-Id": "gone" } })).status, 404);
    assert.equal((await send("mcp")).status, 405);
  });

  it("performs bent calls, and judges them as clean ones", async () => {
    const computer = async (body) => (await send("tools/computer", { body })).json;
    await computer({ action: "type", text: "echo lost", coordinate: "[310, 320]", repeat: 0, region: [] });
    assert.equal((await computer({ action: "cursor_position" })).text, "X=310,Y=320");
    await computer({ action: "key", text: "ctrl u" });
    await computer({ action: "type", text: "echo bent-- > bent" });
    await send("act/openai", { body: { type: "computer_call", action: { type: "keypress", keys: [...Array(7).fill("ARROWLEFT"), "BACKSPACE", "BACKSPACE", "ENTER"] } } });
    await engine.expectFile(sandbox.id, "bent", "bent\n");
    assert.equal((await computer({ action: "type", text: "forbidden", coordinate: "310,320" })).status, "refused");
    assert.deepEqual((await send("act/openai", { body: [{ type: "message", content: [] }] })).json, []);
  });

  it("keeps a picture that packs badly well under 1 MiB, and logs it without loss", async () => {
    const confetti = String.raw`for i in {1..4000}; do printf '\e[48;5;%dm\e[38;5;%dm%x' $((RANDOM%256)) $((RANDOM%256)) $((RANDOM%16)); done; printf '\e[m'; echo done > confetti`;
    await send("tools/computer", { body: { action: "type", text: `${confetti}\n` } });
    await engine.expectFile(sandbox.id, "confetti", "done\n");
    const zoom = { action: "zoom", region: [80, 80, 1100, 700] };
    const { image } = (await send("tools/computer", { body: zoom })).json;
    assert.ok(image.length < 650_000 && pngSize(image)[0] > 1000);

    const _meta = { "io.modelcontextprotocol/protocolVersion": "2026-07-28" };
    const { bytes, json } = await send("mcp", {
      body: { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "computer", arguments: zoom, _meta } },
      headers: { "MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "computer" },
    });
    assert.ok(bytes.length < 650_000, `${bytes.length} bytes`);
    assert.deepEqual([json.result.content[0].mimeType, json.result.content[0].data.slice(0, 4)], ["image/jpeg", "/9j/"]);
    const [first, logged] = (await engine.list("log", sandbox.id)).filter((event) => event.kind === "result").slice(-2);
    assert.ok(logged.picture);
    assert.equal(logged.picture, first.picture);
    const size = `SELECT length(png) FROM pictures WHERE hash = '${logged.picture}'`;
    const { stdout } = await execute("sqlite3", ["-readonly", `${engine.home}/sessions/${sandbox.id}.sqlite`, size]);
    assert.ok(Number(stdout) > 750_000, stdout);
  });

  it("runs a retried batch at most once", async () => {
    const type = (text) => ({ type: "type", text });
    const body = { type: "computer_call", call_id: "c1", actions: [type("echo one >> batch\n"), type("echo flagged >> batch\n")] };
    const first = send("act/openai?wait=5", { body });
    const request = await engine.nextApproval();
    assert.equal((await first).status, 202);
    await engine.run("approve", request.id);
    for (let i = 0; i < 2; i++) {
      const reply = await send("act/openai", { body });
      assert.deepEqual([reply.headers["glovebox-status"], reply.json.call_id], ["done", "c1"]);
    }
    await engine.expectFile(sandbox.id, "batch", "one\nflagged\n");
  });

  it("ends waits that outlast each of their retries", async () => {
    const body = ["w1", "w2"].map((id) => ({ type: "tool_use", id, name: "computer", input: { action: "wait", duration: 2 } }));
    await until(async () => (await send("act/anthropic?wait=1", { body })).status === 200);
    assert.equal((await engine.list("log", sandbox.id)).filter(({ call_id }) => /^w\d$/.test(call_id)).length, 2);
  });
});
