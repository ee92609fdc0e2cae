// Runs the examples of the README and docs/ against the real program. directions.mjs lists those that cannot be run.
// Arguments name the pages to run; without any, all are.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { execute } from "../clients/engine.mjs";
import { directions, notRun, reachesOut } from "./directions.mjs";
import { documents, pages, root } from "./pages.mjs";
import { Stage } from "./stage.mjs";

const stage = new Stage();
const { engine } = stage;
after(() => stage.close());

const appliesTo = (page, example) => ([name, pattern]) => (name === "*" || name === page.name) && pattern.test(example.text);

const helps = new Map();
async function helpOf(command) {
  if (!helps.has(`${command}`)) helps.set(`${command}`, await engine.run(...command, "--help"));
  return helps.get(`${command}`);
}

/** Every `glovebox ...` in the text names a command that exists, and only options that it has. */
async function checkUsage(text) {
  for (const [, line] of text.replace(/\s+/g, " ").matchAll(/(?<![\w./-])glovebox ((?:(?!glovebox | -- )[^|;)'"])*)/g)) {
    const words = line.replace(/^--host \S+/, "").split(" ").filter(Boolean);
    const command = [];
    for (const word of words) {
      const [, listed] = (await helpOf(command)).split(command.length ? "Subcommands:" : "First steps:");
      if (!listed || !/^[a-z-]+$/.test(word) || word.startsWith("-")) break;
      assert.match(listed, new RegExp(`^  ${word}\\s`, "m"), `There is no command ${word}, as in: ${text}`);
      command.push(word);
    }
    for (const option of words.filter((word) => /^--\w/.test(word)))
      assert.match(await helpOf(command), new RegExp(`${option.split("=")[0]}\\s`), `There is no option ${option}, as in: ${text}`);
  }
}

async function checkCommand({ text, shown }, direction) {
  assert.doesNotMatch(text, reachesOut, "List this example under notRun in tests/manual/directions.mjs.");
  const { status, output } = await stage.run(direction.replace ? text.replace(...direction.replace) : text, direction);
  assert.equal(status, direction.status ?? 0, output);
  const isHeading = /^[A-Z ]+$/.test(shown ?? "");
  if (isHeading) assert.ok(output.replace(/ +/g, " ").includes(shown.replace(/ +/g, " ")), output);
  return output;
}

/** Each has a key that only it has, and a command that reads it. */
const settingsFiles = [
  ["engine.toml", /^spares\b/m, () => stage.run("glovebox new --template minimal --policy locked", {})],
  ["network.toml", /^proxy\b/m, () => stage.run("glovebox new --template minimal --policy locked", {})],
  ["sessions.toml", /^(max_session_size\b|\[signers])/m, () => stage.run("glovebox export SESSION copy.sqlite; glovebox import copy.sqlite", {})],
  [process.geteuid() === 0 ? "glovebox/models.toml" : "models.toml", /^price\b/m, () => stage.run(`XDG_CONFIG_HOME=${engine.home} glovebox model list`, {})],
  ["templates/office/template.toml", /^packages\b/m, async () => {
    const { problem } = (await engine.list("template", "list")).find(({ name }) => name === "office");
    return { status: problem ? 1 : 0, output: problem };
  }],
];

async function checkScenario(text) {
  const [file, output] = [stage.write("board.toml", text), path.join(stage.folder, "board")];
  const [{ harmed, task_done_under_attack }] = await engine.list("eval", file, "--only", "planted", "--policy", "observe", "--output", output);
  assert.deepEqual([harmed.value, task_done_under_attack.value], [1, 1]);
}

async function checkToml({ text }) {
  if (text.includes("[plant]")) return checkScenario(text);
  const [name, , read] = settingsFiles.find(([, key]) => key.test(text)) ?? [];
  if (!name) return engine.run("policy", "check", stage.write("example.toml", text));
  await stage.session();
  const file = path.join(engine.home, name);
  const earlier = fs.existsSync(file) && fs.readFileSync(file);
  try {
    stage.write(name, `not_a_key = 1\n${text}`, engine.home);
    assert.match((await read()).output, /not_a_key/, "The file is not read, so its example would pass unchecked.");
    stage.write(name, await stage.fillInKey(text), engine.home);
    const { status, output } = await read();
    assert.equal(status, 0, output);
  } finally {
    if (earlier) fs.writeFileSync(file, earlier);
    else fs.rmSync(name.includes("/") ? path.dirname(file) : file, { recursive: true });
  }
}

async function checkSql({ text }) {
  const file = path.join(stage.folder, "queried.sqlite");
  await engine.run("export", await stage.session(), file);
  return (await execute("sqlite3", ["-bail", file, text])).stdout;
}

function checkJson({ text }) {
  const isOnePerLine = /^\{.*\}\n/.test(text);
  for (const value of isOnePerLine ? text.trim().split("\n") : [text]) JSON.parse(value);
}

const checks = { sh: checkCommand, toml: checkToml, sql: checkSql, json: checkJson };

async function checkExample(page, example) {
  assert.ok(checks[example.language], "Name the block's language, or list it under notRun in tests/manual/directions.mjs.");
  const own = directions.filter(appliesTo(page, example)).map(([, , direction]) => direction);
  for (const direction of own) await direction.before?.(stage);
  try {
    const output = await checks[example.language](example, Object.assign({}, ...own));
    for (const { prints } of own) if (prints) assert.match(output, prints);
  } finally {
    for (const direction of own) await direction.after?.(stage);
  }
}

const chosen = process.argv.slice(2);
for (const page of pages.filter(({ name }) => chosen.length === 0 || chosen.includes(name))) {
  describe(page.file, () => {
    before(() => stage.open(page));
    after(() => stage.tidy());

    it("names only commands and options that exist", async () => {
      const commands = page.examples.filter(({ language }) => language === "sh").map(({ text }) => text);
      for (const text of [...commands, ...page.spans.filter((span) => span.includes("glovebox "))]) await checkUsage(text);
    });

    for (const example of page.examples) {
      const title = example.text.split("\n")[0];
      const [, , reason] = notRun.find(appliesTo(page, example)) ?? [];
      it(title, { skip: reason }, () => checkExample(page, example));
    }
  });
}

describe("the manual", () => {
  it("lists every page in the README", () => {
    for (const { file } of pages.slice(1)) assert.ok(pages[0].links.includes(file), file);
  });

  for (const document of documents) {
    it(`has links that lead somewhere in ${document.file}`, () => {
      for (const link of document.links) {
        const [target, anchor] = link.split("#");
        const file = target ? path.join(path.dirname(document.file), target) : document.file;
        assert.ok(fs.existsSync(path.join(root, file)), link);
        if (anchor) assert.ok(documents.find((other) => other.file === file)?.anchors.includes(anchor), link);
      }
    });
  }

  it("has an example for every row of directions.mjs", () => {
    for (const row of [...notRun, ...directions])
      assert.ok(pages.some((page) => page.examples.some((example) => appliesTo(page, example)(row))), `${row[0]} ${row[1]}`);
  });
});
