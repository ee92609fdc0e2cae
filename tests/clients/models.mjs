// A scripted model on loopback, in each API's own shapes, and the check of those shapes against the vendors' SDKs.
import crypto from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { execute } from "./engine.mjs";
import { objectionTo } from "./vendors.mjs";

export const claude = (...content) => ({
  id: "m", type: "message", role: "assistant", model: "claude", container: null, diagnostics: null, stop_details: null, stop_sequence: null,
  stop_reason: content.some((block) => block.type === "tool_use") ? "tool_use" : "end_turn",
  content: content.map((block) => (typeof block === "string" ? { type: "text", text: block, citations: null } : block)),
  usage: {
    input_tokens: 100, cache_read_input_tokens: 1000, cache_creation_input_tokens: 200, output_tokens: 50, cache_creation: null,
    inference_geo: null, output_tokens_details: null, server_tool_use: null, service_tier: null, speed: null,
  },
});
claude.use = (name, input = {}) => ({ type: "tool_use", id: crypto.randomUUID(), caller: { type: "direct" }, toolset_name: "computer", name, input });
claude.thinking = { type: "thinking", thinking: "Hm.", signature: "s" };

export const gpt = (text, actions, pending_safety_checks = []) => ({
  id: "r", object: "response", status: "completed", created_at: 1, model: "gpt", output_text: text, error: null, incomplete_details: null,
  instructions: null, metadata: null, parallel_tool_calls: true, temperature: null, top_p: null, tool_choice: "auto", tools: [],
  output: [
    { type: "reasoning", id: "rs", summary: [], encrypted_content: "e" },
    { type: "message", id: "m", role: "assistant", status: "completed", content: [{ type: "output_text", text, annotations: [] }] },
    ...(actions ? [{ type: "computer_call", id: "c", call_id: crypto.randomUUID(), status: "completed", actions, pending_safety_checks }] : []),
  ],
  usage: {
    input_tokens: 1300, input_tokens_details: { cached_tokens: 1000, cache_write_tokens: 0 },
    output_tokens: 50, output_tokens_details: { reasoning_tokens: 20 }, total_tokens: 1350,
  },
});

export const gemini = (part) => ({
  candidates: [{ content: { role: "model", parts: [{ ...part, thoughtSignature: "s" }] }, finishReason: "STOP" }],
  usageMetadata: { promptTokenCount: 1300, cachedContentTokenCount: 1000, candidatesTokenCount: 30, thoughtsTokenCount: 20 },
});

export const chat = (content, more = {}) => ({
  id: "c", object: "chat.completion", created: 1, model: "m",
  choices: [{ index: 0, finish_reason: "stop", logprobs: null, message: { role: "assistant", content, refusal: null, ...more } }],
  usage: { prompt_tokens: 1300, completion_tokens: 50, total_tokens: 1350 },
});

export const trouble = (httpStatus, error, headers = {}) => ({ httpStatus, error, headers });

const apis = { "/v1/messages": "anthropic", "/responses": "openai", "/chat/completions": "chat" };
const withShortTexts = (value) => JSON.stringify(value, (_, text) => (typeof text === "string" ? text.slice(0, 60) : text));
const shapes = new Set();

/** Answers with each of `turns`, or with what it returns for the request. */
export async function scriptedModel(turns) {
  const requests = [];
  let previous;
  const server = http.createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()));
    const next = turns[requests.push({ body, headers: request.headers, path: request.url }) - 1] ?? trouble(400, { message: "The script has ended." });
    const api = apis[request.url] ?? "gemini";
    const isAfterResults = api !== "chat" && previous?.stop_reason !== "max_tokens" && !/"(\[Glovebox\] Your step|Instead)/.test(JSON.stringify(body));
    const message = isAfterResults && objectionTo(body, previous);
    const turn = message ? trouble(400, { message }) : await (typeof next === "function" ? next(body) : next);
    if (!turn.httpStatus) previous = turn;
    if (!turn.httpStatus && (requests.length < 5 || [15, 200].includes(requests.length)))
      shapes.add(`(${withShortTexts(body)}) satisfies Requests["${request.headers["anthropic-beta"] ? "beta" : api}"];`).add(`(${withShortTexts(turn)}) satisfies Replies["${api}"];`);
    response.writeHead(turn.httpStatus ?? 200, { "Content-Type": "application/json", ...turn.headers });
    response.end(JSON.stringify(turn.httpStatus ? { error: turn.error } : turn));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close: () => server.close().closeAllConnections() };
}

/** Has TypeScript check what went each way, and returns how many messages that was. `more` must fail it. */
export async function checkAgainstSdks(folder, more) {
  const here = (relative) => fileURLToPath(new URL(relative, import.meta.url));
  fs.symlinkSync(here("../../examples/node_modules"), path.join(folder, "node_modules"));
  const file = path.join(folder, "shapes.mts");
  fs.writeFileSync(file, `
    import type Anthropic from "@anthropic-ai/sdk";
    import type OpenAI from "openai";
    import type * as Google from "@google/genai";
    type OnWire<T> = T extends string ? \`\${T}\` : T extends object ? { [K in keyof T]: OnWire<T[K]> } : T;
    type Requests = {
      anthropic: Anthropic.MessageCreateParamsNonStreaming;
      beta: Anthropic.Beta.Messages.MessageCreateParamsNonStreaming;
      openai: OpenAI.Responses.ResponseCreateParamsNonStreaming;
      chat: OpenAI.ChatCompletionCreateParamsNonStreaming;
      gemini: OnWire<{ contents: Google.Content[]; systemInstruction: Google.Content; tools: Google.Tool[] }>;
    };
    type Replies = {
      anthropic: Anthropic.Message;
      openai: OpenAI.Responses.Response;
      chat: OpenAI.ChatCompletion;
      gemini: OnWire<Pick<Google.GenerateContentResponse, "candidates" | "usageMetadata">>;
    };
    ${[...shapes].join("\n")}
    // @ts-expect-error
    ${more}`);
  const options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"];
  await execute(here("node_modules/.bin/tsc"), [...options, file], { cwd: folder }).catch(({ stdout }) => {
    throw new Error(stdout.slice(0, 4000));
  });
  return shapes.size;
}
