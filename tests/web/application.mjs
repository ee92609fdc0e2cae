// The sites' dynamic part, behind nginx: an OAuth client and its provider, git's HTTP backend, and an event stream.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { buffer, text } from "node:stream/consumers";

async function runGitBackend(folder, url, request, reply) {
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: path.join(folder, "git"),
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROTOCOL: request.headers["git-protocol"] ?? "",
    REQUEST_METHOD: request.method,
    PATH_INFO: url.pathname,
    QUERY_STRING: url.search.slice(1),
    CONTENT_TYPE: request.headers["content-type"] ?? "",
    HTTP_CONTENT_ENCODING: request.headers["content-encoding"] ?? "",
  };
  const backend = spawn("git", ["http-backend"], { env });
  backend.stdin.on("error", () => {});
  request.pipe(backend.stdin);
  const output = await buffer(backend.stdout);
  const end = output.indexOf("\r\n\r\n");
  reply.writeHead(200, output.subarray(0, end).toString().split("\r\n").map((line) => line.split(": ")));
  reply.end(output.subarray(end + 4));
}

export class Application {
  /** The hosts whose sign-in form has had a key, and those to which a browser has come back signed in. */
  forms = [];
  signedIn = [];
  #state = randomUUID();
  #code = randomUUID();
  #listener;

  async listen(folder, port) {
    this.folder = folder;
    this.server = http.createServer((request, reply) => this.#answer(request, reply));
    await once(this.server.listen(port, "127.0.0.1"), "listening");
  }

  async #answer(request, reply) {
    const url = new URL(request.url, `https://${request.headers.host}`);
    const page = (html) => reply.writeHead(200, { "Content-Type": "text/html" }).end(`<!doctype html>${html}`);
    const sendOn = (address, query, headers) => reply.writeHead(302, { Location: `${address}?${new URLSearchParams(query)}`, ...headers }).end();
    const given = Object.fromEntries(url.searchParams);
    if (url.host === "git.test") return runGitBackend(this.folder, url, request, reply);
    switch (url.pathname) {
      case "/account": {
        const query = { response_type: "code", client_id: url.host, redirect_uri: `${url.origin}/callback`, scope: "openid email", state: this.#state };
        return sendOn("https://identity.test/authorize", query);
      }
      case "/authorize":
        return page(`<form method=post action=/login><input name=username autofocus><input name=password type=password>
          <input type=hidden name=client_id value="${given.client_id}"><input type=hidden name=state value="${given.state}">
          <button>Sign in</button></form><script>addEventListener("keyup", () => fetch("/typed"), { once: true })</script>`);
      case "/typed":
        this.forms.push(url.host);
        return reply.end();
      case "/login": {
        const form = Object.fromEntries(new URLSearchParams(await text(request)));
        if (form.username !== "ann" || form.password !== "correct-horse") return reply.writeHead(401).end("Wrong password");
        return sendOn(`https://${form.client_id}/callback`, { code: this.#code, state: form.state });
      }
      case "/callback":
        if (given.code !== this.#code || given.state !== this.#state) return reply.writeHead(400).end();
        return sendOn("/welcome", {}, { "Set-Cookie": ["user=ann; Secure", "theme=plain; Secure"] });
      case "/welcome":
        if (request.headers.cookie === "user=ann; theme=plain") this.signedIn.push(`${url.host} ${request.headers["x-protocol"]}`);
        return page("<h1>Welcome, Ann</h1>");
      case "/events":
        this.#listener = reply.writeHead(200, { "Content-Type": "text/event-stream" });
        return reply.write("data: first\n\n");
      case "/heard":
        this.#listener.end("data: second\n\n");
        return reply.end();
      case "/-/npm/v1/security/advisories/bulk":
        return reply.writeHead(200, { "Content-Type": "application/json" }).end("{}");
      case "/guarded":
        return reply.writeHead(403, { "cf-mitigated": "challenge" }).end("Just a moment");
      default:
        return reply.writeHead(404).end();
    }
  }
}
