// Takes the API key, and shows the page of the playground that the address names.

import { keyEvents, storedKey, storeKey } from "./api.js";
import { loadChallenges } from "./challenges/view.js";
import { byId } from "./dom.js";
import { loadOperator, resetOperator } from "./operator/view.js";
import { loadPasswords, resetPasswords } from "./passwords/view.js";
import "./rhythm/view.js";

const VIEWS = ["passwords", "rhythm", "challenges", "operator"];

const keyForm = byId("key-form", HTMLFormElement);
const keyInput = byId("key", HTMLInputElement);
const forgetButton = byId("forget-key", HTMLButtonElement);

const currentView = () => VIEWS.find((name) => location.hash === `#${name}`) ?? "passwords";
const focusView = () => byId(`${currentView()}-title`, HTMLElement).focus();

function render() {
  const hasKey = storedKey() !== null;
  keyForm.hidden = hasKey;
  forgetButton.hidden = !hasKey;
  for (const name of VIEWS) {
    byId(`${name}-view`, HTMLElement).hidden = !hasKey || name !== currentView();
  }
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${currentView()}` ? "page" : null;
  }
  if (hasKey && currentView() === "passwords") loadPasswords();
  if (hasKey && currentView() === "challenges") loadChallenges();
  if (hasKey && currentView() === "operator") loadOperator();
}

/** @param {string} reason Why the last key will not do, if there was one. */
function askForKey(reason) {
  storeKey(null);
  byId("key-problem", HTMLElement).textContent = reason;
  render();
  keyInput.focus();
}

/** @param {string} key */
function useKey(key) {
  // Anything else cannot go in a header, and `fetch` would fail as if the service were down.
  if (!/^[!-~]+$/.test(key)) {
    askForKey("That is not an API key: a key is one word of ASCII characters.");
    return;
  }
  storeKey(key);
  resetPasswords();
  resetOperator();
  render();
}

/** Takes the key out of the address, where an onlooker or a shared link would get it. */
function takeKeyFromAddress() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key !== null) history.replaceState(null, "", location.pathname + location.search);
  return key;
}

keyForm.addEventListener("submit", (event) => {
  event.preventDefault();
  useKey(keyInput.value.trim());
  keyForm.reset();
  focusView();
});
forgetButton.addEventListener("click", () => {
  askForKey("");
  // The page still holds passwords, timings and the key in its `curl` lines.
  location.reload();
});
keyEvents.addEventListener("refused", (event) => {
  askForKey(/** @type {CustomEvent<string>} */ (event).detail);
});
addEventListener("hashchange", () => {
  const key = takeKeyFromAddress();
  if (key === null) render();
  else useKey(key);
  focusView();
});

const firstKey = takeKeyFromAddress() ?? storedKey();
if (firstKey === null) askForKey("");
else useKey(firstKey);
