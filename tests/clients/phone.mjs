// Chromium as a phone with a passkey, and the servers round the approvers' page. All of them are on loopback.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";

import { chromium } from "playwright-core";

import { execute } from "./engine.mjs";

export function findProgram(name, ...folders) {
  const found = [...folders, ...process.env.PATH.split(":")].map((folder) => path.join(folder, name)).find(fs.existsSync);
  assert.ok(found, `${name} is missing. tests/run installs it.`);
  return found;
}

export async function listen(server, port = 0) {
  await once(server.listen(port, "127.0.0.1"), "listening");
  return server.address().port;
}

export async function freePort() {
  const server = http.createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}

/** Keeps the bodies that it is sent, and answers with `status`. */
export async function recorder() {
  const kept = { bodies: [], status: 200 };
  const server = http.createServer(async (request, reply) => {
    const body = Buffer.concat(await request.toArray()).toString();
    if (kept.status === 200) kept.bodies.push(body);
    reply.writeHead(kept.status, { Connection: "close" }).end("Thank you.\n");
  });
  server.unref();
  return Object.assign(kept, { port: await listen(server) });
}

/** A program that goes on running. */
export function start(program, args, options) {
  const child = spawn(program, args, options);
  const running = { output: "", errors: "", pid: child.pid, ended: once(child, "close") };
  child.stdout.on("data", (data) => (running.output += data));
  child.stderr.on("data", (data) => (running.errors += data));
  return Object.assign(running, { stop: () => (child.kill(), running.ended) });
}

/** It trusts `rootFile` as a phone would once that is installed, and can reach nothing but `host`. */
export async function launchBrowser(home, rootFile, host) {
  const store = path.join(home, ".pki/nssdb");
  fs.mkdirSync(store, { recursive: true });
  await execute("certutil", ["-d", `sql:${store}`, "-N", "--empty-password"]);
  await execute("certutil", ["-d", `sql:${store}`, "-A", "-t", "C,,", "-n", "root", "-i", rootFile]);
  return chromium.launch({
    executablePath: findProgram("chromium"),
    env: { PATH: process.env.PATH, HOME: home },
    timeout: 180_000,
    args: ["--disable-gpu", "--disable-quic", "--no-proxy-server", `--host-resolver-rules=MAP ${host} 127.0.0.1, MAP * ~NOTFOUND`],
  });
}

export class Phone {
  /** What its page threw, or was stopped from doing. */
  faults = [];

  static async open(browser) {
    const phone = new Phone();
    const context = await browser.newContext({ viewport: { width: 390, height: 800 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true });
    context.setDefaultTimeout(120_000);
    const page = (phone.page = await context.newPage());
    page.on("pageerror", (error) => phone.faults.push(error.message));
    page.on("console", (message) => /Content Security Policy|Trusted/.test(message.text()) && phone.faults.push(message.text()));
    const devtools = await context.newCDPSession(page);
    await devtools.send("WebAuthn.enable");
    await devtools.send("WebAuthn.addVirtualAuthenticator", {
      options: { protocol: "ctap2", transport: "internal", hasResidentKey: true, hasUserVerification: true, isUserVerified: true },
    });
    return phone;
  }

  tap(name) {
    return this.page.getByRole("button", { name, exact: true }).tap();
  }

  sees(text) {
    return this.page.locator("main, #trouble").getByText(text).first().waitFor();
  }

  /** Asks as its page does, and returns the status with the answer. */
  ask(route, body) {
    const ask = async ([route, body]) => {
      const headers = { "Glovebox-Ticket": localStorage.getItem("ticket") };
      const reply = await fetch(`/api/${route}`, { method: "POST", headers, body: JSON.stringify(body) });
      return { status: reply.status, ...(await reply.json()) };
    };
    return this.page.evaluate(ask, [route, body]);
  }

  /** Answers the open card, but loses the answer on its way. Returns what would have been sent. */
  async signOnly(name) {
    const signed = this.page.waitForRequest("**/api/decide");
    await this.page.route("**/api/decide", (route) => route.abort(), { times: 1 });
    await this.tap(name);
    await this.sees("cannot be reached");
    return (await signed).postDataJSON();
  }

  /** For a person to look at, if GLOVEBOX_PICTURES names a folder. */
  async photograph(name) {
    const overflows = await this.page.evaluate(() => document.documentElement.scrollWidth > 390);
    assert.ok(!overflows, `${name} is wider than the phone.`);
    for (const colorScheme of process.env.GLOVEBOX_PICTURES ? ["dark", "light"] : []) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.screenshot({ path: path.join(process.env.GLOVEBOX_PICTURES, `phone-${name}-${colorScheme}.png`) });
    }
  }
}
