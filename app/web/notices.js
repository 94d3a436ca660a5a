// What must be seen wherever the page is scrolled to: a loss, a problem, a question.

import { announce, button, byId, html } from "./dom.js";

const lossBar = byId("loss-bar", HTMLElement);
const problemBar = byId("problem-bar", HTMLElement);
const main = byId("main", HTMLElement);

export const clearLoss = () => lossBar.replaceChildren();

/**
 * @param {string} message
 * @param {HTMLElement[]} actions
 */
export function showNotice(message, ...actions) {
  const dismiss = button({ class: "icon", "aria-label": "Dismiss" }, "×", clearLoss);
  lossBar.replaceChildren(html("span", {}, message), ...actions, dismiss);
  announce(message);
}

/**
 * Says that some of the user's work is gone, and offers it back.
 * @param {string} message
 * @param {() => void} restore
 */
export function showLoss(message, restore) {
  const back = button({ class: "link" }, "Bring it back", () => {
    clearLoss();
    restore();
  });
  showNotice(message, back);
}

/**
 * Asks before something that cannot be undone.
 * @param {string} question
 * @param {string} consequence
 * @param {string} action The label of the button that goes ahead.
 * @returns {Promise<boolean>}
 */
export function confirmed(question, consequence, action) {
  const dialog = html(
    "dialog",
    { class: "card", "aria-label": question },
    html("h3", {}, question),
    html("p", {}, consequence),
    html(
      "div",
      { class: "row" },
      button({ autofocus: true }, "Cancel", () => dialog.close()),
      button({ class: "primary danger" }, action, () => dialog.close("yes")),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

/** @param {Element} element */
function isInSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top + 16 < innerHeight && bottom > 16;
}

/** @type {Element | undefined} */
let unseen;

/** Repeats a problem at the foot of the window, while none can be seen in its own place. */
function pointToProblem() {
  const problems = [...main.querySelectorAll(".problem:not(:empty)")].filter(
    (problem) => !problem.closest("[hidden]"),
  );
  unseen = problems.some(isInSight) ? undefined : problems[0];
  problemBar.hidden = !unseen;
  byId("problem-bar-text", HTMLElement).textContent = unseen?.firstChild?.textContent ?? "";
}

byId("show-problem", HTMLButtonElement).addEventListener("click", () => {
  unseen?.scrollIntoView({ block: "center" });
});
new MutationObserver(pointToProblem).observe(main, {
  subtree: true,
  childList: true,
  attributeFilter: ["hidden"],
});
addEventListener("scroll", pointToProblem, { passive: true });
addEventListener("resize", pointToProblem);
addEventListener("hashchange", clearLoss);
