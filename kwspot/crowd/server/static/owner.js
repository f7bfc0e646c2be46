// The owner's buttons: play, accept, undo, and the form for a correction.

import { request } from "./api.js";
import { Clip } from "./clip.js";
import { byId, say } from "./dom.js";
import { Marking } from "./marking.js";
import * as player from "./player.js";

const fetchClip = async (url) => new Clip(await request(`${url}/audio`));

/** Deciding a task takes it off this list, so the next page begins one earlier. */
function shiftNextPage() {
  const more = byId("more");
  if (!more) return;
  const query = new URLSearchParams(more.search);
  query.set("skip", query.get("skip") - 1);
  more.search = query;
}

function wireButtons(section, url, result) {
  const status = section.querySelector("[role=status]");
  const send = async (button, target, body, message) => {
    await request(target, { body });
    button.disabled = true;
    status.textContent = message;
    section.classList.add("decided");
    shiftNextPage();
  };
  const actions = {
    play: async () => player.play(await fetchClip(url)),
    playResult: async () => player.play(await fetchClip(url), result),
    accept: (button) => send(button, url, { ...result, decision: "accepted" }, "Accepted."),
    undo: (button) => send(button, `${url}/undo`, {}, "Handed back to the crowd."),
  };
  for (const button of section.querySelectorAll("[data-do]")) {
    const fail = (error) => (status.textContent = error.message);
    button.onclick = () => actions[button.dataset.do](button).catch(fail);
  }
}

async function correct(url, { word, start, end }) {
  const marking = new Marking();
  const task = JSON.parse(byId("correction").dataset.task);
  const clip = await fetchClip(url).catch(() => null);
  const span = end ? { start, end } : null;
  marking.load({ ...task, clip, draft: { word, span, heard: true } });
  byId("submit").textContent = "Save correction";
  await request(url, { body: { ...(await marking.answer()), decision: "corrected" } });
  location.assign("../review");
}

for (const section of document.querySelectorAll(".case")) {
  const { url, result } = section.dataset;
  if (!byId("correction")) wireButtons(section, url, JSON.parse(result));
  else correct(url, JSON.parse(result)).catch((error) => say("hint", error.message, "warn"));
}
