// The template with every client. Run as a program, this builds its image, which needs Debian's mirror.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { Engine } from "../clients/engine.mjs";

export function engineWithClients() {
  const engine = new Engine();
  fs.cpSync(fileURLToPath(new URL("template", import.meta.url)), path.join(engine.home, "templates/clients"), { recursive: true });
  return engine;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const engine = engineWithClients();
  await engine.run("template", "build", "clients").finally(() => engine.close());
}
