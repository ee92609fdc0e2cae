// Usage: node anthropic.mjs "the task"
import Anthropic from "@anthropic-ai/sdk";
import { forward } from "./glovebox.mjs";

const client = new Anthropic();
/** @type {Anthropic.MessageParam[]} */
const messages = [{ role: "user", content: process.argv[2] }];

for (let turn = 0; turn < 50; turn++) {
  const response = await client.messages.create({
    model: process.env.MODEL ?? "claude-sonnet-5-6",
    max_tokens: 4096,
    tools: [
      { type: "computer_toolset_20260801" },
      { type: "bash_20250124", name: "bash" },
      { type: "text_editor_20250728", name: "str_replace_based_edit_tool" },
    ],
    messages,
  });
  for (const block of response.content) if (block.type === "text") console.log(block.text);
  if (response.stop_reason !== "tool_use") break;

  const reply = await forward("anthropic", response.content);
  if (!reply) break;
  messages.push({ role: "assistant", content: response.content }, { role: "user", content: reply });
}
