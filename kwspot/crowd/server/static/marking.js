// The form for one task: listen, pick an option, mark the word.

import { byId, makeChoice, say } from "./dom.js";
import * as player from "./player.js";
import { Waveform } from "./waveform.js";

export const NONE = "None of above";
const SLOW = 0.6;

export class Marking {
  waveform = new Waveform({
    onChange: () => this.#changed(),
    // Never cut into the first hearing, which has to reach the end.
    onRelease: () => (this.#heard || !this.#playing) && this.#playSelection(),
  });
  #form = byId("marking");
  #clip = null;
  #heard = false;
  #listened = 0;
  #playing = null; // the button whose sound is on
  #onDraft;

  constructor() {
    const toggle = (id, start) => {
      byId(id).onclick = () => (this.#playing?.id === id ? player.stop() : start(id));
    };
    toggle("play", (id) => this.#play(id));
    toggle("play-slow", (id) => this.#play(id, { rate: SLOW }));
    toggle("play-selection", () => this.#playSelection());
    this.#form.onchange = () => this.#changed();
    // The section can take the focus, so the keys still work after a drag on the waveform.
    this.#form.closest("section").onkeydown = (event) => this.#shortcut(event);
  }

  /** Show a task. `draft` is what `onDraft` was last given; `clip` is null if it did not load. */
  load({ clip, duration, options, draft = {}, onDraft }) {
    player.stop();
    this.#clip = clip;
    this.#heard = draft.heard ?? false;
    this.#listened = draft.listened ?? 0;
    this.#onDraft = onDraft;
    this.waveform.load(clip, duration, draft.span ?? null);

    const choices = [...options, NONE].map((word, index) => {
      const choice = makeChoice("option", word, word);
      const key = word === NONE ? 0 : index + 1;
      Object.assign(choice.querySelector("kbd"), { textContent: key, hidden: key > 9 });
      choice.querySelector("input").checked = word === draft.word;
      choice.dataset.key = key;
      return choice;
    });
    byId("options").replaceChildren(...choices);
    byId("submit").textContent = "Submit";
    this.#changed();
  }

  /** Wait for a complete answer: {word, start, end, listened}. */
  answer() {
    return new Promise((resolve) => {
      this.#form.onsubmit = (event) => {
        event.preventDefault();
        const missing = this.#missing();
        if (missing) return say("hint", missing, "warn");
        player.stop();
        const span = this.#word === NONE ? { start: null, end: null } : this.waveform.span;
        resolve({ word: this.#word, ...span, listened: this.#listened });
      };
    });
  }

  get #word() {
    return this.#form.querySelector(":checked")?.value;
  }

  #missing() {
    if (!this.#heard && !this.#clip) return "This recording did not load. Please report it below.";
    if (!this.#heard) return "Play the recording to its end.";
    if (!this.#word) return `Pick a word, or “${NONE}”.`;
    if (this.#word !== NONE && !this.waveform.span) return "Now mark the word on the waveform.";
    return "";
  }

  #changed() {
    const { span } = this.waveform;
    const missing = this.#missing();
    say("hint", missing);
    // Not `disabled`: the button stays reachable, and pressing it says what is missing.
    byId("submit").setAttribute("aria-disabled", Boolean(missing));
    byId("play").classList.toggle("inviting", !this.#heard);
    byId("play-selection").disabled = !span;
    this.#onDraft?.({ word: this.#word, span, heard: this.#heard, listened: this.#listened });
  }

  #playSelection() {
    if (this.waveform.span) this.#play("play-selection", this.waveform.span);
  }

  async #play(id, stretch = {}) {
    const clip = this.#clip;
    if (!clip) return;
    const began = performance.now();
    const playing = { id };
    this.#showPlaying(playing);
    const onTime = (time) => this.waveform.showPlayhead(time);
    const finished = await player.play(clip, { ...stretch, onTime });

    if (this.#playing === playing) this.#showPlaying(null);
    if (clip !== this.#clip) return;
    this.#listened += (performance.now() - began) / 1000;
    if (finished) {
      this.#heard ||= id !== "play-selection";
      this.waveform.showPlayhead(null);
      this.#changed();
    }
  }

  #showPlaying(playing) {
    this.#playing = playing;
    for (const button of this.#form.querySelectorAll(".play")) {
      button.classList.toggle("playing", button.id === playing?.id);
    }
  }

  #shortcut(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    // The key's place stands in where the layout has no Latin letters or unshifted digits.
    const key = /^[a-z\d]$/i.test(event.key)
      ? event.key.toLowerCase()
      : event.code.replace(/^(Key|Digit)/, "").toLowerCase();
    const onControl = event.target.matches("button, a, summary, input");
    const button = { p: "play", l: "play-slow", s: "play-selection" }[key];
    const edge = { i: "start", o: "end" }[key];
    const choice = [...byId("options").children].find((label) => label.dataset.key === key);

    if (button) byId(button).click();
    else if (edge && this.#playing) this.waveform.setEdge(edge, player.position());
    else if (choice) {
      choice.control.focus();
      choice.control.click();
    } else if (key === "space" && !onControl) byId("play").click();
    else if (event.key === "Enter" && !onControl) byId("submit").click();
    else return;
    event.preventDefault();
  }
}
