// What the vendors' services answer with status 400, so that a scripted model refuses it too.

const signatures = { "image/png": "89504e47", "image/jpeg": "ffd8ff" };
const isPicture = (type, base64) => type in signatures && Buffer.from(base64 ?? "", "base64").toString("hex", 0, 4).startsWith(signatures[type]);

function anthropicObjection(request, previous) {
  const results = request.messages.at(-1).content;
  for (const [index, call] of previous.content.filter((block) => block.type === "tool_use").entries()) {
    const result = results[index];
    if (result?.tool_use_id !== call.id) return `tool_use ${call.id} has no tool_result.`;
    for (const { type, text, source } of result.content) {
      if (type === "text" && !text.trim()) return "Text blocks must not be empty.";
      if (type === "image" && result.is_error) return "The content of an error must be text.";
      if (type === "image" && !isPicture(source.media_type, source.data)) return "The image does not match its media type.";
    }
  }
}

function openAiObjection(request, previous) {
  for (const call of previous.output.filter((item) => item.type === "computer_call")) {
    const reply = request.input.find((item) => item.type === "computer_call_output" && item.call_id === call.call_id);
    const [, type, base64] = /^data:(.*);base64,(.*)$/.exec(reply?.output.image_url) ?? [];
    if (!isPicture(type, base64)) return `No screenshot was found for ${call.call_id}.`;
    const acknowledged = (reply.acknowledged_safety_checks ?? []).map((check) => check.id);
    if (call.pending_safety_checks.some((check) => !acknowledged.includes(check.id))) return "Computer tool has unacknowledged safety check.";
  }
}

function geminiObjection(request, previous) {
  const calls = previous.candidates[0].content.parts.flatMap((part) => part.functionCall ?? []);
  const replies = request.contents.at(-1).parts.flatMap((part) => part.functionResponse ?? []);
  if (replies.length !== calls.length) return "Each function call needs one function response.";
  for (const [index, { response, parts }] of replies.entries()) {
    const picture = parts?.[0]?.inlineData;
    if (!response.url) return "The function response must contain the URL of the web page.";
    if (picture?.mimeType !== "image/png" || !isPicture("image/png", picture.data)) return "The function response must contain a PNG.";
    if (calls[index].args.safety_decision && response.safety_acknowledgement !== "true") return "The safety decision must be acknowledged.";
  }
}

/** Why the service would refuse this request after the turn that it last gave; undefined if it would not. */
export function objectionTo(request, previous) {
  if (!previous) return undefined;
  return (request.messages ? anthropicObjection : request.contents ? geminiObjection : openAiObjection)(request, previous);
}
