// Reads the manual's Markdown.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
const fence = /^ *```(\w*)\n([^]*?)^ *```$/gm;

/** Splits a script where bash would: a command can span lines. */
function commandsOf(script) {
  const commands = [];
  let pending = "";
  for (const line of script.trimEnd().split("\n")) {
    pending += `${line}\n`;
    const { status, stderr } = spawnSync("bash", ["-n"], { input: pending });
    if (status !== 0 || stderr.length > 0 || line.endsWith("\\")) continue;
    if (!/^\s*(#|$)/.test(pending)) commands.push(pending.replace(/ {2,}# .*/g, "").trim());
    pending = "";
  }
  return pending ? [...commands, pending] : commands;
}

/** Each is `{ language, text }`. A command of a transcript has the first line that it is shown to print. */
function examplesOf(language, text) {
  if (language === "sh") return commandsOf(text).map((command) => ({ language, text: command }));
  if (!text.startsWith("$ ")) return [{ language, text }];
  return [...text.matchAll(/^\$ (.*)\n(?!\$ )(.*)|^\$ (.*)/gm)].map(([, command, shown, silent]) => ({ language: "sh", text: command ?? silent, shown }));
}

function readPage(file) {
  const markdown = fs.readFileSync(path.join(root, file), "utf8");
  const prose = markdown.replace(fence, "");
  const matches = (pattern) => [...prose.matchAll(pattern)].map((match) => match[1]);
  return {
    file,
    name: path.basename(file, ".md"),
    examples: [...markdown.matchAll(fence)].flatMap(([, language, text]) => examplesOf(language, text)),
    spans: matches(/`([^`]+)`/g),
    links: matches(/\]\(([^)\s]+)\)/g).filter((target) => !/^\w+:/.test(target)),
    anchors: matches(/^#+ (.*)/gm).map((heading) => heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")),
  };
}

function markdownIn(folder) {
  return fs.readdirSync(path.join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (!entry.isDirectory()) return file.endsWith(".md") ? [file] : [];
    const isNotSource = /^build|(^|\/)(\.|node_modules$)/.test(file);
    return isNotSource ? [] : markdownIn(file);
  });
}

/** Every Markdown file of the project. */
export const documents = markdownIn(".").map(readPage);

/** Those whose examples are run, with the README first. */
export const pages = [documents.find(({ file }) => file === "README.md"), ...documents.filter(({ file }) => file.startsWith("docs/"))];
