// Usage: node gemini.mjs "the task"
import { Environment, GoogleGenAI } from "@google/genai";
import { forward } from "./glovebox.mjs";

const client = new GoogleGenAI({});
/** @type {import("@google/genai").Content[]} */
const contents = [{ role: "user", parts: [{ text: process.argv[2] }] }];

for (let turn = 0; turn < 50; turn++) {
  const response = await client.models.generateContent({
    model: process.env.MODEL ?? "gemini-3.5-flash",
    config: { tools: [{ computerUse: { environment: Environment.ENVIRONMENT_DESKTOP } }] },
    contents,
  });
  const parts = response.candidates?.[0]?.content?.parts ?? [];
  for (const part of parts) if (part.text) console.log(part.text);
  if (!parts.some((part) => part.functionCall)) break;

  const reply = await forward("gemini", parts);
  if (!reply) break;
  contents.push({ role: "model", parts }, { role: "user", parts: reply });
  // Pictures would soon fill a request, so only those of the last three turns stay.
  for (const part of contents.at(-7)?.parts ?? []) delete part.functionResponse?.parts;
}
