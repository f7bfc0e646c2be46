// The waveform and the span selected on it, by pointer, keyboard or the nudge buttons.

import { byId } from "./dom.js";

const SHORTEST = 0.02;
const NUDGE = 0.01;
const PLACED_LENGTH = 0.4;
const ZOOM_MARGIN = 0.5;
const DRAG_PIXELS = 4;
const ARROWS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -25, PageUp: 25 };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const seconds = (time) => `${time.toFixed(2)} s`;

export class Waveform {
  /** The selection as {start, end} in seconds, or null. */
  span = null;
  #box = byId("wave");
  #duration = 1;
  #view = null; // the stretch on show when zoomed in
  #target = null;
  #cursor = null;
  #onChange;

  /** `onChange` follows every change of the span; `onRelease` the end of a drag. */
  constructor({ onChange, onRelease }) {
    this.#onChange = onChange;
    this.#box.onpointerdown = (event) => this.#drag(event, onRelease);
    for (const handle of this.#box.querySelectorAll(".edge")) {
      handle.onkeydown = (event) => this.#press(event, handle.dataset.edge);
    }
    for (const button of byId("edges").querySelectorAll("[data-steps]")) {
      button.onclick = () => this.#nudge(button.dataset.edge, Number(button.dataset.steps));
    }
    byId("place").onclick = () => {
      const middle = this.#cursor ?? this.#duration / 2;
      this.#select(middle - PLACED_LENGTH / 2, middle + PLACED_LENGTH / 2);
      byId("start-edge").focus();
    };
    byId("clear").onclick = () => {
      this.span = this.#view = null;
      this.#changed();
      byId("place").focus();
    };
    byId("zoom").onclick = () => {
      const { start, end } = this.span;
      this.#view = this.#view ? null : this.#inClip(start - ZOOM_MARGIN, end + ZOOM_MARGIN);
      this.#draw();
    };
  }

  load(clip, duration, span) {
    this.#box.querySelector("path").setAttribute("d", clip?.outline() ?? "");
    this.#duration = duration;
    this.span = span;
    this.#view = this.#target = this.#cursor = null;
    this.#draw();
  }

  /** Outline where the word really is. */
  showTarget(span) {
    this.#target = span;
    this.#view = null;
    this.#draw();
  }

  showPlayhead(time) {
    this.#cursor = time;
    this.#place(byId("playhead"), time === null ? null : { start: time });
  }

  /** Put an edge at `time`; the other follows if it would be on the wrong side, or is not set. */
  setEdge(edge, time) {
    const { start, end } = this.span ?? { start: Infinity, end: -Infinity };
    if (edge === "start") this.#select(time, end > time ? end : time + PLACED_LENGTH);
    else this.#select(start < time ? start : time - PLACED_LENGTH, time);
  }

  #drag(down, onRelease) {
    if (down.button !== 0 || !down.isPrimary) return;
    const before = this.span;
    const { edge } = down.target.dataset;
    const pressed = this.#timeAt(down);
    // An edge keeps its distance from the pointer, so that grabbing it does not move it.
    const grip = edge ? before[edge] - pressed : 0;
    const anchor = edge ? before[edge === "start" ? "end" : "start"] : pressed;
    let dragging = false;

    this.#box.setPointerCapture(down.pointerId);
    this.#box.onpointermove = (event) => {
      dragging ||= Boolean(edge) || Math.abs(event.clientX - down.clientX) >= DRAG_PIXELS;
      if (!dragging || !event.isPrimary) return;
      const time = this.#timeAt(event) + grip;
      this.#select(Math.min(anchor, time), Math.max(anchor, time));
    };
    this.#box.onpointerup = this.#box.onpointercancel = (event) => {
      this.#box.onpointermove = this.#box.onpointerup = this.#box.onpointercancel = null;
      if (event.type === "pointercancel") {
        this.span = before; // the finger was scrolling the page
        this.#changed();
      } else if (dragging) onRelease();
    };
  }

  #press(event, edge) {
    const steps = { ...ARROWS, Home: -Infinity, End: Infinity }[event.key];
    if (!steps || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.#nudge(edge, event.shiftKey ? 10 * steps : steps);
  }

  #nudge(edge, steps) {
    const { start, end } = this.span;
    const time = this.span[edge] + steps * NUDGE;
    if (edge === "start") this.#select(Math.min(time, end - SHORTEST), end);
    else this.#select(start, Math.max(time, start + SHORTEST));
  }

  #select(start, end) {
    start = clamp(start, 0, this.#duration - SHORTEST);
    this.span = this.#inClip(start, Math.max(end, start + SHORTEST));
    if (this.#view) {
      const view = this.#view;
      this.#view = { start: Math.min(view.start, start), end: Math.max(view.end, this.span.end) };
    }
    this.#changed();
  }

  #changed() {
    this.#draw();
    this.#onChange();
  }

  #inClip(start, end) {
    const toMillisecond = (time) => clamp(Math.round(time * 1000) / 1000, 0, this.#duration);
    return { start: toMillisecond(start), end: toMillisecond(end) };
  }

  get #shown() {
    return this.#view ?? { start: 0, end: this.#duration };
  }

  #timeAt(event) {
    const { left, width } = this.#box.getBoundingClientRect();
    const { start, end } = this.#shown;
    return start + clamp((event.clientX - left) / width, 0, 1) * (end - start);
  }

  #place(element, span) {
    const { start, end } = this.#shown;
    const percent = (length) => `${(100 * length) / (end - start)}%`;
    element.hidden = !span || span.start < start || span.start > end;
    if (element.hidden) return;
    element.style.left = percent(span.start - start);
    if (span.end) element.style.width = percent(span.end - span.start);
  }

  #draw() {
    const { start, end } = this.#shown;
    this.#box.querySelector("svg").setAttribute("viewBox", `${start} -1.15 ${end - start} 2.3`);
    byId("view-start").textContent = seconds(start);
    byId("view-end").textContent = seconds(end);
    byId("zoom").setAttribute("aria-pressed", Boolean(this.#view));
    byId("edges").hidden = !this.span;
    byId("no-selection").hidden = Boolean(this.span);
    this.#place(byId("selection"), this.span);
    this.#place(byId("target"), this.#target);
    this.showPlayhead(this.#cursor);

    for (const [edge, time] of Object.entries(this.span ?? {})) {
      const handle = byId(`${edge}-edge`);
      handle.setAttribute("aria-valuemax", this.#duration);
      handle.setAttribute("aria-valuenow", time);
      handle.setAttribute("aria-valuetext", `${time.toFixed(2)} seconds`);
      byId(`${edge}-time`).textContent = seconds(time);
    }
  }
}
