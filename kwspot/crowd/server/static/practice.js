// A few tasks with known answers, each repeated with advice until it is right.

import { request } from "./api.js";
import { Clip } from "./clip.js";
import { byId, say, showProgress, showScreen, submitted } from "./dom.js";
import { NONE } from "./marking.js";

const MIN_IOU = 0.5;

function iou(a, b) {
  const shared = Math.min(a.end, b.end) - Math.max(a.start, b.start);
  return shared / (Math.max(a.end, b.end) - Math.min(a.start, b.start));
}

/** What to tell the worker about a wrong answer; empty if it is right. */
function advise(answer, truth) {
  if (truth.word === NONE) {
    if (answer.word === NONE) return "";
    return `Not quite: none of these words is spoken here. When that happens, choose “${NONE}”.`;
  }
  // The times are for those who cannot see the outline.
  const times = `${truth.start.toFixed(2)} to ${truth.end.toFixed(2)} seconds`;
  const outline = `the dashed outline, from ${times}`;
  if (answer.word !== truth.word) {
    return `Not quite: “${truth.word}” is spoken inside ${outline}. Select it, listen, and pick it.`;
  }
  if (iou(answer, truth) >= MIN_IOU) return "";
  return `Right word! Now fit your selection to it: drag the edges to ${outline}.`;
}

export async function practise(marking, tasks, saved) {
  byId("report").hidden = true;
  for (let done = saved.values.practised ?? 0; done < tasks.length; done++) {
    const task = tasks[done];
    const clip = new Clip(await request(task.audio));
    showProgress(`Practice ${done + 1} of ${tasks.length}`, done, tasks.length);
    say("task-heading", `Practice ${done + 1}`);
    say("coach", task.lesson);
    marking.load({ clip, duration: clip.duration, options: task.options });
    showScreen("task");

    for (;;) {
      const advice = advise(await marking.answer(), task);
      if (task.word !== NONE) marking.waveform.showTarget(task);
      say("coach", advice || task.praise, advice ? "wrong" : "right");
      byId("coach").scrollIntoView({ block: "nearest" });
      if (!advice) break;
    }
    saved.update({ practised: done + 1 });
    byId("submit").textContent = done + 1 < tasks.length ? "Next" : "Start the real tasks";
    await submitted(byId("marking"));
  }
  byId("report").hidden = false;
}
