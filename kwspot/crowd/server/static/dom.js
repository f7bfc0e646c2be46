// Small helpers for the document. Text only ever goes in through textContent.

export const byId = (id) => document.getElementById(id);

/** Set an element's text, leaving it alone if unchanged so screen readers do not repeat it. */
export function say(id, text, style = "") {
  const element = byId(id);
  if (element.textContent !== text) element.textContent = text;
  element.className = style;
}

/** Show one screen, and put the focus on its heading. */
export function showScreen(name) {
  const screen = byId(`${name}-screen`);
  for (const section of document.querySelectorAll("main > section")) {
    section.hidden = section !== screen;
  }
  screen.querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, 0);
  return screen;
}

export function showProgress(stage, done = 0, total = 1) {
  say("stage", stage, "soft");
  Object.assign(byId("progress"), { max: total, value: done });
}

/** A radio button or check box made from the <template> with this id. */
export function makeChoice(template, value, text) {
  const label = byId(template).content.firstElementChild.cloneNode(true);
  label.querySelector("input").value = value;
  label.querySelector("span").textContent = text;
  return label;
}

/** Wait until the form is submitted, and give the button that did it. */
export function submitted(form) {
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve(event.submitter);
    };
  });
}
