// A chat-completions server for RealTaskTest. It prints its port, and ends with its input.
import http from "node:http";

const call = (words, input) => `Action: ${words}\n<tool_call>${JSON.stringify({ name: "computer_use", arguments: input })}</tool_call>`;
const replies = [
  call("I write the note in the terminal, as you asked.", { action: "type", text: "touch ~/approved\n" }),
  "The note is there. <b>Shall I</b> keep a copy?",
  call("I wait for the copy.", { action: "wait", time: 300 }),
];

const server = http.createServer(async (request, response) => {
  await request.toArray();
  response.end(JSON.stringify({ choices: [{ message: { content: replies.shift() } }], usage: { prompt_tokens: 1500, completion_tokens: 40 } }));
});
server.listen(0, "127.0.0.1", () => console.log(`port ${server.address().port}`));
process.stdin.on("end", () => process.exit()).resume();
