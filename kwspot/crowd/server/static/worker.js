// A worker's run, from the link in their invitation to the completion code.

import { request } from "./api.js";
import { byId, say, showProgress, showScreen, submitted } from "./dom.js";
import { askConsent, askLanguages, checkSound } from "./intro.js";
import { Marking } from "./marking.js";
import { practise } from "./practice.js";
import { Saved } from "./saved.js";
import { doTasks } from "./tasks.js";

const ENDINGS = {
  finished: ["All done. Thank you!", "That is all we need from you, and your work is saved."],
  screened_out: [
    "Thank you for your interest",
    "This study needs listeners who do not know its languages, so we have no recordings for you.",
  ],
  declined: ["You have not joined the study", "Nothing about you has been stored."],
};

const link = new URLSearchParams(location.search);
const key = link.get("key") ?? "";

/** Show a last screen. With a `button`, return when it is pressed. */
async function showNotice([heading, text], { code, redirect, button } = {}) {
  byId("notice-screen").querySelector("h1").textContent = heading;
  say("notice", text);
  say("code", code ?? "");
  byId("code-box").hidden = !code;
  Object.assign(byId("redirect"), { hidden: !redirect, href: redirect ?? "" });
  Object.assign(byId("notice-button"), { hidden: !button, textContent: button });
  await submitted(showScreen("notice").querySelector("form"));
}

async function askKey() {
  const form = showScreen("key").querySelector("form");
  await submitted(form);
  link.set("key", form.elements.key.value.trim());
  location.search = link;
}

function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(10));
  return `guest-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

async function join(study, linkedId) {
  for (;;) {
    const { agreed, typedId } = await askConsent(study, { needsId: !linkedId });
    if (agreed) {
      const worker = linkedId || typedId || randomId();
      const languages = await askLanguages(study);
      return request("/api/join", { body: { key, worker, languages, consent: true } });
    }
    await showNotice(ENDINGS.declined, { ...study.declined, button: "Go back" });
  }
}

async function run() {
  const study = await request(`/api/study?${new URLSearchParams({ key })}`);
  document.title = byId("title").textContent = study.title;
  // A platform's preview leaves its placeholder, such as {{%PROLIFIC_PID%}}, in the link.
  const ids = study.id_parameters.map((name) => link.get(name)?.trim());
  const linkedId = ids.find((id) => id && !id.startsWith("{{")) ?? "";
  const saved = new Saved(`kwspot ${study.id} ${linkedId}`);
  const marking = new Marking();

  try {
    if (!saved.values.token) saved.replace(await join(study, linkedId));
    if (saved.values.has_tasks) {
      if (!saved.values.hears) await checkSound();
      saved.update({ hears: true });
      await practise(marking, study.practice, saved);
    }
    const ending = saved.values.ending ?? (await doTasks(marking, saved));
    saved.update({ ending });
    showProgress("Finished", 1);
    // Without an id in the link, this may be a computer that several people share.
    const button = linkedId ? "" : "Start as someone else";
    await showNotice(ENDINGS[ending.outcome], { ...ending, button });
  } catch (error) {
    if (error.status !== 401) throw error; // 401: this worker has been erased
  }
  saved.replace({});
  location.reload();
}

run().catch(async (error) => {
  if (error.status === 403) return askKey();
  await showNotice(["Something went wrong", error.message], { button: "Try again" });
  location.reload();
});
