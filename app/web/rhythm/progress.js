// How far an enrolment has come, as dots and in words.

import { byId, html } from "../dom.js";
import { REQUIRED_TYPINGS } from "./trial.js";

/**
 * @param {string} id The dots go to `#ID-dots`, and the words to `#ID-status`.
 * @param {import("./trial.js").Trial} trial
 * @param {string} things What is counted, in the plural.
 * @param {string} advice What to do once it is ready.
 */
export function showProgress(id, { counted: count, enrollment }, things, advice) {
  const dots = Array.from({ length: Math.max(count, REQUIRED_TYPINGS) }, (_, index) =>
    html("span", { class: index < count && "done" }),
  );
  byId(`${id}-dots`, HTMLElement).replaceChildren(...dots);
  const unseen = enrollment.length > count ? `Checking ${enrollment.length - count} more…` : "";
  byId(`${id}-status`, HTMLElement).textContent =
    count < REQUIRED_TYPINGS
      ? `${count} of ${REQUIRED_TYPINGS} ${things}. ${unseen}`.trim()
      : `Ready, with ${count} ${things}. ${unseen || advice}`;
}
