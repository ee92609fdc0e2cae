// How long a card takes from being raised to being drawn in the queue of an open approvers' page.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { Engine, execute, post, program, until } from "../clients/engine.mjs";
import { freePort, launchBrowser, Phone, start } from "../clients/phone.mjs";
import { pages } from "../manual/pages.mjs";

const trials = 30;
const engine = new Engine();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "page-"));
const glovebox = (...args) => start(program, args, { env: engine.env, cwd: folder });
let web, browser;
try {
  for (const { text } of pages.find(({ name }) => name === "approvals").examples)
    if (text.startsWith("openssl")) await execute("bash", ["-c", text], { cwd: folder });
  const port = await freePort();
  const sandbox = await engine.newSandbox();
  web = glovebox("web", "--listen", `${port}`, "--url", `https://desk.local:${port}`, "--certificate", "page.crt", "--key", "page.key");
  await until(() => web.output);
  browser = await launchBrowser(folder, path.join(folder, "root.crt"), "desk.local");
  const phone = await Phone.open(browser);
  const pairing = glovebox("web", "pair", "Alice", "--json");
  await phone.page.goto(JSON.parse(await until(() => pairing.output)).link);
  await phone.tap("Create a passkey");

  const times = [];
  while (times.length < trials) {
    await phone.sees("Nothing waits for you");
    const drawn = phone.page.waitForFunction(() => globalThis.document.querySelector(".held a") && Date.now());
    const answer = post(sandbox, "tools/computer", { action: "type", text: "flagged" });
    const drawnAt = await (await drawn).jsonValue();
    const card = await engine.nextApproval();
    times.push(drawnAt - Date.parse(card.created));
    await engine.run("deny", card.id);
    await (await answer).text();
  }
  times.sort((first, second) => first - second);
  console.log(`Of ${trials} cards, the median took ${times[trials / 2]} ms and the slowest ${times.at(-1)} ms, at a load of ${os.loadavg()[0].toFixed(1)}.`);
} finally {
  await Promise.all([browser?.close(), web?.stop()]);
  await engine.close();
  fs.rmSync(folder, { recursive: true, force: true });
}
