// All that an agent loop needs from Glovebox. `glovebox endpoint ID` prints the two variables.

import { randomUUID } from "node:crypto";

/**
 * Sends what the model said to the sandbox, and returns what the model should hear.
 * It waits for as long as a person takes to decide on a held action.
 *
 * @param {"anthropic" | "openai" | "gemini"} dialect
 * @param {unknown[]} modelOutput The model's content blocks, output items or parts, unchanged.
 * @returns {Promise<any[] | null>} Null if the model's own safety check was not approved: its vendor takes no reply then.
 */
export async function forward(dialect, modelOutput) {
  const request = {
    method: "POST",
    headers: {
      Authorization: `Bearer ${process.env.GLOVEBOX_TOKEN}`,
      // Under one key, asking again never repeats an action.
      "Idempotency-Key": randomUUID(),
    },
    body: JSON.stringify(modelOutput),
  };
  for (;;) {
    // Node's fetch gives up after five minutes, so each request waits for one.
    const response = await fetch(`${process.env.GLOVEBOX_URL}/act/${dialect}?wait=60`, request);
    const body = await response.text();
    if (!response.ok) throw new Error(`Glovebox answered ${response.status}: ${body}`);
    if (response.headers.has("Glovebox-Stop")) {
      const why = decodeURIComponent(response.headers.get("Glovebox-Message") ?? "");
      console.log(`Stopped: the model asked for a confirmation, and did not get it. ${why}`);
      return null;
    }
    if (response.status === 200) return JSON.parse(body);
  }
}
