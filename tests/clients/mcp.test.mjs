// Both official MCP clients, over both transports, against real VMs.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import * as current from "@modelcontextprotocol/client";
import { StdioClientTransport as CurrentStdio } from "@modelcontextprotocol/client/stdio";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as SdkStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as SdkHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { Engine, pngSize, program, until } from "./engine.mjs";

const identity = { name: "test", version: "1" };
const sdk = {
  make: () => new SdkClient(identity),
  Stdio: SdkStdio,
  Http: SdkHttp,
  call: (client, request, options) => client.callTool(request, undefined, options),
};
const currentIn = (mode) => ({
  make: () => new current.Client(identity, { versionNegotiation: { mode } }),
  Stdio: CurrentStdio,
  Http: current.StreamableHTTPClientTransport,
  call: (client, request, options) => client.callTool(request, options),
  era: mode === "auto" ? "modern" : "legacy",
});
const libraries = { sdk, "client, legacy": currentIn("legacy"), "client, modern": currentIn("auto") };

const textOf = (result) => result.content.map((block) => block.text ?? "").join("");

describe("MCP", () => {
  const engine = new Engine();
  let sandbox;
  before(async () => (sandbox = await engine.newSandbox()));
  after(() => engine.close());

  async function connect(library, transport) {
    const client = library.make();
    await client.connect(transport);
    const call = (name, input, options) => library.call(client, { name, arguments: input }, options);
    return { client, call, type: (text, options) => call("computer", { action: "type", text }, options) };
  }
  const overStdio = (library, ...args) => new library.Stdio({ command: program, args: ["mcp", ...args], env: engine.env });
  const overHttp = (library, { mcp_url, token }) =>
    new library.Http(new URL(mcp_url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } });

  let round = 0;
  for (const [name, library] of Object.entries(libraries)) {
    for (const transport of ["stdio", "http"]) {
      it(`${name} over ${transport} drives the desktop, waits for approval, and retries once`, async (t) => {
        const file = `round${++round}`;
        const { client, call, type } = await connect(
          library,
          transport === "stdio" ? overStdio(library, "--sandbox", sandbox.id) : overHttp(library, sandbox),
        );
        t.after(() => client.close());
        if (library.era) assert.equal(client.getProtocolEra(), library.era);
        assert.deepEqual(
          (await client.listTools()).tools.map((tool) => tool.name),
          ["computer", "read_screen", "bash", "str_replace_based_edit_tool", "record_context", "wait_for_approval"],
        );

        const typed = await type(`echo 'Grüße 测试' > ${file}\n`);
        assert.deepEqual(pngSize(typed.content[0].data), [1280, 800]);
        await engine.expectFile(sandbox.id, file, "Grüße 测试\n");
        assert.equal(textOf(await call("bash", { command: `cat ${file}` })), "Grüße 测试\n");
        await call("str_replace_based_edit_tool", { command: "str_replace", path: `/home/user/${file}`, old_str: "Grüße 测试", new_str: "1" });

        const offScreen = await call("computer", { action: "left_click", coordinate: [1280, 0] });
        assert.ok(offScreen.isError);
        assert.match(textOf(offScreen), /off the screen/);
        assert.match(textOf(await call("run_code", { language: "shell", code: "true" })), /does not offer/);
        await assert.rejects(call("no_such_tool", {}), { code: -32602 });

        const progress = [];
        const denied = type(`echo flagged 0 >> ${file}\n`, { onprogress: (update) => progress.push(update.message) });
        await engine.runAsPerson("deny", (await engine.nextApproval()).id, "--note", "Not today.");
        assert.ok((await denied).isError);
        assert.match(textOf(await denied), /Their note: Not today\./);
        // A call that takes 10 s to be judged reports that first.
        assert.match(progress.find((message) => message !== "Working."), /approval/);

        // The client gives up, and the person approves afterwards: nothing runs until the client asks again.
        const giveUp = new AbortController();
        const abandoned = assert.rejects(type(`echo flagged 2 >> ${file}\n`, { signal: giveUp.signal }));
        const request = await engine.nextApproval();
        giveUp.abort();
        await abandoned;
        await until(async () => !(await engine.nextApproval()).agent_waiting);
        await engine.runAsPerson("approve", request.id);
        await sleep(1000);
        await engine.expectFile(sandbox.id, file, "1\n");
        assert.ok(!(await type(`echo flagged 2 >> ${file}\n`)).isError);
        await engine.expectFile(sandbox.id, file, "1\nflagged 2\n");
      });
    }
  }

  it("takes no decision from what its client starts, and names no request to it", async () => {
    const wrapped = new sdk.Stdio({ command: "sh", args: ["-c", '"$@"; true', "sh", program, "mcp", "--sandbox", sandbox.id], env: engine.env });
    const { client, type } = await connect(sdk, wrapped);
    const told = [];
    const held = type("# flagged\n", { onprogress: (update) => told.push(update) });
    const { id } = await engine.nextApproval();
    for (const command of [["approve", id], ["deny", id], ["policy", "reload", sandbox.id, "observe"]])
      await assert.rejects(engine.run(...command), { code: 3, stderr: /MCP client.*window/ });
    await engine.runAsPerson("deny", id);
    assert.ok((await held).isError);
    assert.doesNotMatch(JSON.stringify([told, await held]), new RegExp(`${id}|glovebox approve`));

    await client.close();
    await engine.run("policy", "reload", sandbox.id, engine.policy);
  });

  it("starts its own VM at the first action, answers pending in time, and ends with its client", async () => {
    const { client, call, type } = await connect(sdk, overStdio(sdk, "--template", "minimal", "--policy", engine.policy, "--label", "own"));
    const own = async () => (await engine.list("list")).find((one) => one.labels.includes("own"));
    await client.listTools();
    assert.equal(await own(), undefined);

    let first = await call("computer", { action: "screenshot" });
    while (first.structuredContent) first = await call("wait_for_approval", { handle: first.structuredContent.handle });
    assert.equal(first.content[0].type, "image");
    const { id } = await own();

    const pending = await type("echo flagged >> late\n");
    assert.match(textOf(pending), /^Pending, not performed/);
    const { handle } = pending.structuredContent;
    await engine.runAsPerson("approve", (await engine.nextApproval()).id);
    await sleep(1000);
    assert.equal(await engine.inGuest(id, "ls late 2>/dev/null; true"), "");
    for (let i = 0; i < 2; i++) assert.equal((await call("wait_for_approval", { handle })).content[0].type, "image");
    await engine.expectFile(id, "late", "flagged\n");

    await client.close();
    await until(async () => !(await own()));
    assert.equal((await engine.list("sessions")).find((session) => session.id === id).state, "ended");
  });

  it("serves HTTP for a sandbox that has yet to start, and ends it with the server", async () => {
    const server = spawn(program, ["mcp", "--http", "--json", "--template", "minimal", "--screen", "1920x1080"], { env: engine.env });
    const endpoint = JSON.parse(String(await once(server.stdout, "data")));
    const { client } = await connect(sdk, overHttp(sdk, endpoint));
    assert.match((await client.listTools()).tools[0].description, /1280x720/);
    assert.deepEqual((await engine.list("list")).map((one) => one.id), [sandbox.id]);
    await client.close();
    server.kill();
    await until(async () => (await fetch(endpoint.url, { headers: { Authorization: `Bearer ${endpoint.token}` } })).status === 401);
  });

  it("answers bad messages, and carries on", async () => {
    const server = spawn(program, ["mcp"], { env: engine.env });
    const request = (id, method, params) => JSON.stringify({ jsonrpc: "2.0", id, method, params });
    const future = { _meta: { "io.modelcontextprotocol/protocolVersion": "2099-01-01" } };
    const lines = ["x".repeat(5 << 20), "{oops", "[".repeat(1000), "{}", request(1, "nope"), request(2, "tools/list", future), request(3, "ping")];
    server.stdin.end(lines.join("\r\n"));
    const output = (await server.stdout.toArray()).join("");
    const codes = output.trim().split("\n").map((line) => JSON.parse(line).error?.code);
    assert.deepEqual(codes, [-32600, -32700, -32700, -32600, -32601, -32022, undefined]);
  });

  it("prints a configuration that works", async () => {
    const [{ mcpServers }] = await engine.list("mcp", "--print-config", "--policy", engine.policy);
    const { client } = await connect(sdk, new SdkStdio(mcpServers.glovebox));
    assert.ok(!(await client.listTools()).tools.some((tool) => tool.name === "run_code"));
    await client.close();
  });
});
