// The real tasks, one after another, until the server says that the run is over.

import { Refusal, request } from "./api.js";
import { Clip } from "./clip.js";
import { byId, say, showProgress, showScreen } from "./dom.js";

const COACH = "Listen for one of the words below. If you hear it, pick it and mark where it is.";

/** Wait until the worker reports the recording, and give their reason. */
function reported() {
  const dialog = byId("report-dialog");
  byId("report").onclick = () => {
    dialog.returnValue = "";
    dialog.showModal();
  };
  return new Promise((resolve) => {
    dialog.onclose = () => dialog.returnValue && resolve(dialog.returnValue);
  });
}

/** Give the server's last reply, which holds the completion code. */
export async function doTasks(marking, saved) {
  const { token } = saved.values;
  const fetchClip = (task) =>
    request(task.audio, { token }).then((wav) => new Clip(wav)).catch(() => null);
  const preload = async () => {
    const task = await request("/api/next?ahead=true", { token });
    return task.audio && { audio: task.audio, clip: fetchClip(task) };
  };
  let preloading = null;

  for (;;) {
    await sendUnsent(saved);
    const preloaded = await preloading;
    const task = await request("/api/next", { token });
    if (task.done) return task;
    const { assignment, options, duration, answered, total } = task;
    const clip = await (preloaded?.audio === task.audio ? preloaded.clip : fetchClip(task));
    preloading = preload().catch(() => null);

    const draft = saved.values.draft?.assignment === assignment ? saved.values.draft : {};
    const shown = draft.shown ?? Date.now();
    const onDraft = (state) => saved.update({ draft: { ...state, assignment, shown } });
    showProgress(`${answered} of ${total} done`, answered, total);
    say("task-heading", `Recording ${answered + 1}`);
    say("coach", COACH);
    marking.load({ clip, duration, options, draft, onDraft });
    byId("task-screen").inert = false;
    showScreen("task");

    const [url, fields] = await Promise.race([
      marking.answer().then((answer) => ["/api/answer", answer]),
      reported().then((reason) => ["/api/report", { reason }]),
    ]);
    const seconds = Math.max(Date.now() - shown, 0) / 1000;
    saved.update({ unsent: { url, body: { assignment, ...fields, seconds } } });
    say("hint", "Saving…");
    byId("task-screen").inert = true;
  }
}

/** An answer stays in the browser until the server has it, so it outlives a reload. */
async function sendUnsent(saved) {
  const { token, unsent } = saved.values;
  if (!unsent) return;
  try {
    await request(unsent.url, { token, body: unsent.body });
  } catch (error) {
    // Any other refusal means that the task has gone to someone else: on to the next.
    if (!(error instanceof Refusal) || error.status === 401) throw error;
  }
  saved.update({ unsent: null });
}
