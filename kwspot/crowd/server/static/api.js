// Requests to the server. Each is safe to repeat, so a lost one is sent until it gets through.

import { byId } from "./dom.js";

const TIMEOUT_MS = 45_000;
const LONGEST_PAUSE_MS = 5_000;

/** The server understood the request and said no. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Give the reply as JSON, or as bytes if it is audio. A `body` makes the request a POST. */
export async function request(url, { token, body } = {}) {
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const options = { headers, method: body ? "POST" : "GET", body: JSON.stringify(body) };

  for (let pause = 250; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    let trouble = "The server cannot save your work just now.";
    try {
      const reply = await fetch(url, { ...options, signal: AbortSignal.timeout?.(TIMEOUT_MS) });
      if (reply.status < 500) {
        const isAudio = reply.headers.get("Content-Type")?.startsWith("audio/");
        const content = await (isAudio ? reply.arrayBuffer() : reply.json());
        byId("offline").hidden = true;
        if (reply.ok) return content;
        throw new Refusal(reply.status, content.detail);
      }
    } catch (error) {
      if (error instanceof Refusal) throw error;
      trouble = "The connection has dropped.";
    }
    byId("offline").hidden = false;
    byId("offline").textContent = `${trouble} Nothing is lost: we will keep trying.`;
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
