// The web of the test: nginx for every site, and Squid as the company's proxy, which is the only way to it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";

import { until } from "../clients/engine.mjs";
import { Application } from "./application.mjs";
import { writeContent } from "./content.mjs";

const sites = ["firefox", "chromium", "identity", "files", "git", "pip", "npm", "apt", "go", "java", "guarded", "chainless", "ca"].map((name) => `${name}.test`);

function makeCertificates(folder) {
  const openssl = (...words) => execFileSync("openssl", words, { cwd: folder, stdio: "pipe" });
  const certify = (name, issuer, ...extensions) =>
    openssl(
      ..."req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -config /dev/null".split(" "),
      ...["-subj", `/CN=${name}`, "-keyout", `${name}.key`, "-out", `${name}.pem`],
      ...(issuer ? ["-CA", `${issuer}.pem`, "-CAkey", `${issuer}.key`] : []),
      ...extensions.flatMap((extension) => ["-addext", extension]),
    );
  certify("root", null, "basicConstraints=critical,CA:TRUE");
  certify("middle", "root", "basicConstraints=critical,CA:TRUE");
  certify("site", "middle", `subjectAltName=${sites.map((site) => `DNS:${site}`)}`, "authorityInfoAccess=caIssuers;URI:http://ca.test/middle.cer");
  openssl("x509", "-in", "middle.pem", "-outform", "DER", "-out", "www/middle.cer");
  fs.writeFileSync(path.join(folder, "chain.pem"), ["site", "middle"].map((name) => fs.readFileSync(path.join(folder, `${name}.pem`))).join(""));
}

const nginxSettings = (folder) => `
  daemon off; master_process off; pid nginx.pid; events {}
  http {
    access_log off; log_not_found off; sendfile on; root ${folder}/www; ssl_certificate_key site.key;
    ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`).join(" ")}
    types { text/html html; }
    server {
      listen 127.0.0.1:80; listen 127.0.0.1:443 ssl http2; ssl_certificate chain.pem;
      location / { try_files $uri $uri/index.html @application; }
      location ~ \\.br$ { add_header Content-Encoding br; }
      location ~ \\.zst$ { add_header Content-Encoding zstd; }
      location @application {
        proxy_pass http://127.0.0.1:8000; proxy_buffering off;
        proxy_set_header Host $host; proxy_set_header X-Protocol $server_protocol;
      }
    }
    server { listen 127.0.0.1:443 ssl; server_name chainless.test; ssl_certificate site.pem; }
  }`;

const squidSettings = (folder) => `
  http_port 127.0.0.1:3128
  hosts_file ${folder}/hosts
  dns_nameservers 127.0.0.1
  dns_timeout 1 second
  auth_param basic program /usr/lib/squid/basic_ncsa_auth ${folder}/passwords
  acl staff proxy_auth REQUIRED
  http_access allow staff
  cache deny all
  access_log none
  cache_log /dev/null
  pid_filename none
  pinger_enable off
  visible_hostname proxy.test
  shutdown_lifetime 0 seconds`;

const isListening = (port) =>
  new Promise((resolve) => {
    const probe = net.connect(port, "127.0.0.1", () => resolve(Boolean(probe.destroy()))).on("error", () => resolve(false));
  });

export class Web {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "glovebox-web-"));
  application = new Application();
  proxy = "http://staff:letmein@127.0.0.1:3128";
  #servers = [];

  async start() {
    const { folder } = this;
    // Started by root, Squid changes to an account of its own.
    fs.chmodSync(folder, 0o755);
    writeContent(folder);
    makeCertificates(folder);
    const put = (name, content) => fs.writeFileSync(path.join(folder, name), content);
    put("nginx.conf", nginxSettings(folder));
    put("squid.conf", squidSettings(folder));
    put("hosts", sites.map((site) => `127.0.0.1 ${site}\n`).join(""));
    put("passwords", `staff:${execFileSync("openssl", ["passwd", "-apr1", "letmein"])}`);
    this.#servers = [
      spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" }),
      spawn("squid", ["-N", "-n", `test${process.pid}`, "-f", path.join(folder, "squid.conf")], { stdio: "inherit" }),
    ];
    await this.application.listen(folder, 8000);
    await until(async () => (await isListening(443)) && isListening(3128));
  }

  async close() {
    this.application.server?.close().closeAllConnections();
    await Promise.all(this.#servers.map((server) => server.kill() && once(server, "exit")));
    fs.rmSync(this.folder, { recursive: true });
  }
}
