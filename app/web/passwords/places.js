// Puts a problem beside the part of the form that it names, as in `pipeline[2].n: ...`.

import { byId, html } from "../dom.js";

const NOTE_ID = "placed-problem";
const CONTROLS = "input, select, textarea, summary";

/**
 * The element for the message's path, or else for the nearest part that holds it.
 * @param {string} message
 */
function locate(message) {
  const segments = message.split(": ")[0].match(/\[\d+\]|\.?\w+/g) ?? [];
  for (; segments.length; segments.pop()) {
    const element = document.querySelector(`[data-place~="${CSS.escape(segments.join(""))}"]`);
    if (element) return element;
  }
  return null;
}

/** Undoes what `placeProblem` did to the control. */
let unmark = () => {};

export function clearPlacedProblem() {
  document.getElementById(NOTE_ID)?.remove();
  unmark();
  unmark = () => {};
}

/** @param {Element} control */
function mark(control) {
  const describedBy = control.getAttribute("aria-describedby") ?? "";
  control.setAttribute("aria-describedby", NOTE_ID);
  control.ariaInvalid = "true";
  unmark = () => {
    control.setAttribute("aria-describedby", describedBy);
    control.ariaInvalid = null;
  };
}

/**
 * @param {string} message
 * @returns {HTMLElement | null} The note, unless the message names no place in the form.
 */
export function placeProblem(message) {
  clearPlacedProblem();
  const named = locate(message);
  if (!named) return null;
  const place = named.closest("#steps[hidden]") ? byId("json-view", HTMLElement) : named;

  for (
    let fold = place.closest("details");
    fold;
    fold = fold.parentElement?.closest("details") ?? null
  ) {
    fold.open = true;
  }
  const control = place.matches(".field") && place.querySelector(CONTROLS);
  if (control) mark(control);
  const note = html("p", { id: NOTE_ID, class: "problem", role: "alert", tabindex: -1 }, message);
  place.append(note);
  return note;
}
