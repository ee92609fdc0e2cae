import { fromBase64, sha256, toBase64Url, toHex } from "./bytes.mjs";
import { ask, ticket } from "./server.mjs";

/**
 * @param {BufferSource} challenge
 * @param {string[]} credentials Without any, the device offers those that it has.
 * @param {AbortSignal} [signal]
 */
async function sign(challenge, credentials, signal) {
  const allowCredentials = credentials.map((id) => ({ type: /** @type {const} */ ("public-key"), id: fromBase64(id) }));
  const passkey = /** @type {PublicKeyCredential} */ (
    await navigator.credentials.get({ publicKey: { challenge, allowCredentials, userVerification: "required" }, signal })
  );
  const response = /** @type {AuthenticatorAssertionResponse} */ (passkey.response);
  return {
    credential: passkey.id,
    authenticator_data: toBase64Url(response.authenticatorData),
    client_data: toBase64Url(response.clientDataJSON),
    signature: toBase64Url(response.signature),
  };
}

/**
 * @param {string} code
 * @param {string} person
 */
export async function pair(code, person) {
  const es256 = -7;
  const rs256 = -257;
  const passkey = /** @type {PublicKeyCredential} */ (
    await navigator.credentials.create({
      publicKey: {
        // The code is what admits the key. No attestation is asked for, so nothing signs this.
        challenge: await sha256(code),
        rp: { name: "Glovebox" },
        user: { id: crypto.getRandomValues(new Uint8Array(16)), name: person, displayName: person },
        pubKeyCredParams: [es256, rs256].map((alg) => ({ type: "public-key", alg })),
        authenticatorSelection: { residentKey: "required", requireResidentKey: true, userVerification: "required" },
      },
    })
  );
  const key = /** @type {AuthenticatorAttestationResponse} */ (passkey.response).getPublicKey();
  if (!key) throw new Error("This device makes a kind of passkey that Glovebox cannot check.");
  ticket.set((await ask("pair", { code, credential: passkey.id, key: toBase64Url(key) })).ticket);
}

export async function signIn() {
  const { challenge } = await ask("challenge");
  ticket.set((await ask("sign-in", { challenge, assertion: await sign(fromBase64(challenge), []) })).ticket);
}

/**
 * Signs the very text that the card was drawn from. core/passkey/SignedDecision.cpp builds the same statement.
 * @param {{shown: string, approve: boolean, note: string, credential: string}} decision
 * @param {AbortSignal} signal
 */
export async function decide({ shown, approve, note, credential }, signal) {
  const { sandbox, request } = JSON.parse(shown);
  const digest = toHex(await sha256(`${shown}\n${note}`));
  const statement = `glovebox decision 1 ${sandbox} ${request} ${approve ? "approved" : "denied"} ${digest}`;
  await ask("decide", { id: request, approve, note, assertion: await sign(await sha256(statement), [credential], signal) });
}
