/** @param {string} text In either alphabet of Base64. */
export const fromBase64 = (text) => Uint8Array.from(atob(text.replace(/-/g, "+").replace(/_/g, "/")), (byte) => byte.charCodeAt(0));

/** @param {ArrayBuffer} bytes */
export const toBase64Url = (bytes) =>
  btoa(String.fromCharCode(...new Uint8Array(bytes))).replace(/\+/g, "-").replace(/\//g, "_").replace(/=/g, "");

/** @param {string | BufferSource} content */
export const sha256 = (content) => crypto.subtle.digest("SHA-256", typeof content === "string" ? new TextEncoder().encode(content) : content);

/** @param {ArrayBuffer} bytes */
export const toHex = (bytes) => Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");
