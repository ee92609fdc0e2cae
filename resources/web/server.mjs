/**
 * @typedef {{id: string, sandbox: string, headline: string, expires_in_ms: number, agent_waiting: boolean, progress: string, approved_by: string[]}} Approval
 * @typedef {{id: string, state: string, by: string}} Ending
 * @typedef {{id: string, task: string, state: string, control: string}} Sandbox
 * @typedef {object} Overview
 * @property {string} version
 * @property {string} person
 * @property {string} credential
 * @property {boolean} halted
 * @property {Approval[]} approvals
 * @property {Ending[]} closed
 * @property {Sandbox[]} sandboxes
 * @property {number} received By performance.now().
 * @property {boolean} isCurrent False while the server is out of reach.
 *
 * @typedef {object} View
 * @property {HTMLElement} root
 * @property {(overview: Overview) => void} [update]
 */

export class ServerError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if there was no answer.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// Not a cookie, which would also go to other ports of this host.
export const ticket = {
  get: () => localStorage.getItem("ticket") ?? "",
  /** @param {string} value */
  set: (value) => localStorage.setItem("ticket", value),
};

/**
 * @param {string} route
 * @param {object} body
 * @param {AbortController} controller
 * @returns {Promise<any>}
 */
export async function ask(route, body = {}, controller = new AbortController()) {
  // A connection that a phone has lost may never say so.
  const timer = setTimeout(() => controller.abort(), 30_000);
  let reply, json;
  try {
    reply = await fetch(`/api/${route}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "Glovebox-Ticket": ticket.get() },
      body: JSON.stringify(body),
      signal: controller.signal,
    });
    json = await reply.json();
  } catch {
    throw new ServerError("Glovebox cannot be reached.", 0);
  } finally {
    clearTimeout(timer);
  }
  if (!reply.ok) throw new ServerError(json.error?.message ?? `The answer had status ${reply.status}.`, reply.status);
  return json;
}
