// The steps before the practice: consent, languages and the sound check.

import { request } from "./api.js";
import { Clip } from "./clip.js";
import { byId, makeChoice, say, showProgress, showScreen, submitted } from "./dom.js";
import * as player from "./player.js";

/** Give {agreed, typedId}. */
export async function askConsent(study, { needsId }) {
  showProgress("Welcome");
  byId("task-count").textContent = study.tasks;
  byId("consent-text").textContent = study.consent;
  byId("worker-field").hidden = !needsId;
  const form = showScreen("consent").querySelector("form");
  // Enter in the ID field would press the first button; consent needs a press of its own.
  form.elements.worker.onkeydown = (event) => event.key !== "Enter";
  const button = await submitted(form);
  return { agreed: button.value === "yes", typedId: form.elements.worker.value.trim() };
}

/** Give the codes of the languages that the worker knows. */
export async function askLanguages(study) {
  showProgress("Getting ready", 1, 4);
  const choices = [...study.languages, { code: "", name: "None of these" }];
  byId("languages").replaceChildren(...choices.map((l) => makeChoice("language", l.code, l.name)));
  const form = showScreen("languages").querySelector("form");
  form.onchange = ({ target }) => {
    for (const box of form.elements.language) {
      if (box !== target && !(box.value && target.value)) box.checked = false;
    }
  };
  for (;;) {
    await submitted(form);
    const ticked = new FormData(form).getAll("language");
    if (ticked.length) return ticked.filter(Boolean);
    say("languages-hint", "Tick at least one box.", "warn");
  }
}

/** Return once the worker has typed three spoken digits, which a muted device cannot give. */
export async function checkSound() {
  showProgress("Getting ready", 2, 4);
  const digits = Array.from({ length: 3 }, () => 1 + Math.floor(9 * Math.random())).join("");
  const clip = new Clip(await request(`/api/digits/${digits}`));
  const form = showScreen("sound").querySelector("form");
  byId("play-digits").onclick = () => player.play(clip);
  for (;;) {
    await submitted(form);
    if (form.elements.digits.value.replace(/\D/g, "") === digits) return player.stop();
    const advice = "Check that your sound is on and turned up, then play it again.";
    say("sound-hint", `That is not what was said. ${advice}`, "warn");
  }
}
