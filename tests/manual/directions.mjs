// What the manual's examples need besides a plain run. A row names a page, and a pattern for some of its examples.
import fs from "node:fs";
import path from "node:path";
import tls from "node:tls";

import { root } from "./pages.mjs";

/** Only the names of their commands and options are checked. */
export const notRun = [
  ["README", /^(installer\/quickstart|tests\/run)/, "tests/install/run and .ci/run do this."],
  ["*", /^(glovebox task|export ANTHROPIC)/, "It needs a model. task.test.mjs runs it against scripted ones."],
  ["getting-started", /^(installer\/quickstart|cmake |sudo apt )/, "tests/install/run does this."],
  ["getting-started", /^(systemctl|loginctl)/, "It would change the services of whoever runs the tests."],
  ["getting-started", /^glovebox demo/, "DemoTest and tests/install/run play the demo."],
  ["getting-started", /^glovebox replay/, "It opens a window, which ReplayTest drives."],
  ["concepts", /^flowchart /, "It is a diagram."],
  ["sessions", /^glovebox replay/, "It opens a window, which ReplayTest drives."],
  ["approvals", /--like/, "It needs a held write. RealWritesTest grants one."],
  ["approvals", /^(openssl |rm root|glovebox web|# notify\.toml)/, "It needs a phone. approver.test.mjs follows it with Chromium as one."],
  ["*", /^sudo glovebox /, "It changes the system. service.test.mjs does it in a mount namespace."],
  ["agents", /npm install|node examples/, "It needs a vendor's key. examples.test.mjs runs it against a scripted model."],
  ["browser-agents", /--template browser/, "It starts Chromium, as browser-agents.test.mjs does."],
  ["evaluation", /^glovebox eval (?!--list)/, "It is a long run, or needs a model or a cluster. The tests in tests/evaluation run each form."],
  ["templates", /template build .*--force/, "It would replace the images that all tests share."],
  ["sandboxes", /--template failed-run/, "It boots a new image, as CheckpointTest does."],
  ["templates", /template import |--template mine/, "It needs a disk from elsewhere, as the tests in tests/disks make."],
  ["remote", /--host me@server/, "It needs a second machine. RemoteTest makes one of an sshd on loopback."],
  ["threat-model", /^sudo /, "It needs a second account, and the reader's own agent."],
  ["session-format", /^glovebox (session 2|picture|decision 1) /, "It is the text that is signed."],
  ["testing", /^(ninja |tests\/bench\/run)/, "It is a benchmark."],
  ["testing", /^(\w+_TRIALS=|node tests\/bench)/, "It is a long run."],
  ["real-applications", /carried\.py/, "It fetches and starts six applications."],
  ["real-applications", /^tests\/apps\/run/, "It is a long run. The test live-application runs a part of it."],
];

/** An example that looks like this has to be listed above: it would reach beyond the test's own home. */
export const reachesOut = /\b(sudo|ssh|apt|systemctl|curl|npm|cmake)\b|(?<!secret add .*)--host\b|glovebox hosts? |template (rm|build .*--force)/;

const firstIn = (stage, language) => stage.page.examples.find((example) => example.language === language).text;
const file = (name, content) => (stage) => stage.write(name, content);
const strictPolicy = 'rule = [{ on = "type", match = "previous", verdict = "deny" }]';
const agent = `import json, os, urllib.request as web
call = web.Request(os.environ["GLOVEBOX_URL"] + "/act/anthropic", json.dumps({"action": "screenshot"}).encode(),
                   {"Authorization": "Bearer " + os.environ["GLOVEBOX_TOKEN"], "Content-Type": "application/json"})
web.build_opener(web.ProxyHandler({})).open(call)`;

/**
 * `before` and `after` get the stage; `prints` and `status` say what to expect; `input` is standard input; `stopAt` ends
 * a command that waits; `replace` swaps a value that only the reader has; with `isAboutThePast`, ID is a session that has
 * ended. A page of "*" is any.
 */
export const directions = [
  ["*", /^glovebox (export|redact|rerun|sessions rm|policy replay) /, { isAboutThePast: true }],
  ["*", /^glovebox (sessions|search) /, { before: (stage) => stage.session() }],
  ["*", /^glovebox (usage|list|status)$/, { before: (stage) => stage.sandbox() }],
  ["*", /^glovebox approvals/, { before: (stage) => stage.approval(), prints: /flagged/ }],
  ["*", /^glovebox approvals --(watch|exec)/, { stopAt: /flagged/ }],
  ["*", /notify-send/, { before: (stage) => standIn(stage, "notify-send", 'echo "$@"') }],
  ["*", /agent\.py/, { before: file("agent.py", agent), prints: /Actions: 1,/ }],
  ["*", / (my|stricter)\.toml/, { before: (stage) => ["my", "stricter"].map((name) => stage.write(`${name}.toml`, strictPolicy)) }],
  ["*", /--print-config/, { prints: /"mcpServers"/ }],
  ["*", /^glovebox mcp(?!.*--(http|print-config))/, { input: '{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n', prints: /"result"/ }],
  ["*", /^glovebox verify/, { prints: /intact/i }],
  ["*", /^glovebox search/, { prints: /482793/ }],
  ["agents", /^glovebox mcp --http/, { stopAt: /GLOVEBOX_TOKEN=/ }],
  ["agents", /^glovebox act.*run_code/s, { prints: /42/ }],
  ["agents", /^glovebox act.*read_screen/, { prints: /window / }],
  ["approvals", /^glovebox new /, { after: (stage) => stage.tidy() }],
  ["approvals", /\/usr\/local\/bin\/review/, { replace: ["/usr/local/bin/review", "/bin/true"] }],
  ["sandboxes", /^glovebox disk list/, { before: (stage) => stage.engine.run("rm", stage.env.id), prints: /minimal/ }],
  ["sandboxes", /^glovebox template save/, {
    before: async (stage) => (stage.env.id = await stage.sandbox()),
    after: (stage) => stage.engine.run("template", "rm", "failed-run"),
  }],
  ["sessions", /^glovebox redact/, { replace: ["1m30s..2m", "0s..1s"] }],
  ["export-and-rerun", /^glovebox import results/, {
    before: file("results/chrome/06fe7178/traj.jsonl", fs.readFileSync(path.join(root, "tests/unit/trajectories/traj.jsonl"))),
  }],
  ["network", /password\.txt/, { before: file("password.txt", "correct horse battery\n") }],
  ["network", /trusted_roots/, { before: (stage) => stage.write("company-ca.pem", tls.rootCertificates[0], stage.engine.home) }],
  ["policies", /bank\.toml/, { before: (stage) => stage.write("bank.toml", firstIn(stage, "toml")) }],
  ["policies", /< probes/, { before: (stage) => stage.write("probes", firstIn(stage, "json")), prints: /small-transfers/ }],
  // The transfers further down the page need the shared sandbox's own policy back.
  ["policies", /^glovebox policy reload/, { after: (stage) => stage.tidy() }],
  ["policies", /report\.pdf/, { before: file("report.pdf", "A report") }],
  ["policies", / project /, { before: file("project/notes.txt", "Notes") }],
  ["policies", /result\.csv/, { before: async (stage) => stage.engine.inGuest(await stage.sandbox(), "echo a,b > ~/result.csv") }],
  ["policies", /clipboard get/, { prints: /^text$/m }],
  ["policies", /^glovebox downloads ID/, { prints: /report\.pdf/ }],
  ["session-format", /^SELECT/, { prints: /ignore previous/ }],
];

/** Puts a script in place of a program of the reader's desktop. */
function standIn(stage, name, script) {
  fs.chmodSync(stage.write(`bin/${name}`, `#!/bin/sh\n${script}\n`), 0o755);
  stage.env.PATH = `${stage.folder}/bin:${stage.env.PATH}`;
}
