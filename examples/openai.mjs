// Usage: node openai.mjs "the task"
import OpenAI from "openai";
import { forward } from "./glovebox.mjs";

const client = new OpenAI();
/** @type {OpenAI.Responses.ResponseInput} */
let input = [{ role: "user", content: process.argv[2] }];
/** @type {string | undefined} */
let previous;

for (let turn = 0; turn < 50; turn++) {
  const response = await client.responses.create({
    model: process.env.MODEL ?? "gpt-5.4",
    tools: [{ type: "computer" }],
    previous_response_id: previous,
    input,
  });
  if (response.output_text) console.log(response.output_text);
  if (!response.output.some((item) => item.type === "computer_call")) break;

  const reply = await forward("openai", response.output);
  if (!reply) break;
  previous = response.id;
  input = reply;
}
