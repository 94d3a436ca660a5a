// One user, and what support can do for them: forget devices, and unlock.

import { call, inPath, Latest, Problem, send } from "../api.js";
import { button, byId, html } from "../dom.js";
import { confirmed } from "../notices.js";
import { hasRejects, stillAsked, userDetails } from "./details.js";
import { deviceInWords, idText } from "./wording.js";

/** @import { Device, User } from "./details.js" */

const UNKNOWN =
  "Nothing is held about this user. Give the id that your site sends to Watchword, which may " +
  "not be the name that they sign in with. It must match exactly, in case and spaces too.";

const card = byId("user", HTMLElement);
const title = byId("user-title", HTMLElement);
const status = byId("user-status", HTMLElement);
const problem = byId("user-problem", HTMLElement);
const failures = byId("user-failures", HTMLElement);
const details = byId("user-details", HTMLElement);
const actions = byId("user-actions", HTMLElement);
const unlockButton = byId("unlock", HTMLButtonElement);
const forgetAllButton = byId("forget-devices", HTMLButtonElement);
const loading = new Latest();

/** @type {string | null} The user on show, to whom every button applies. */
let shown = null;

/** Fires `change` when a user has been changed. */
export const userEvents = new EventTarget();

/** @param {string} id */
const pathOf = (id) => `v1/users/${inPath(id)}`;

function clearDetails() {
  details.replaceChildren();
  actions.hidden = true;
}

/** @param {string | null} id */
function setShown(id) {
  loading.abort();
  shown = id;
  title.replaceChildren(id === null ? "One user" : idText(id));
  byId("user-hint", HTMLElement).hidden = id !== null;
  status.textContent = problem.textContent = "";
  card.ariaBusy = null;
  clearDetails();
}

/** @param {string} id That nothing is held about. */
function sayUnknown(id) {
  const trimmed = id.trim();
  if (trimmed === id || trimmed === "") return problem.replaceChildren(UNKNOWN);
  problem.replaceChildren(
    "Nothing is held about this user. The id starts or ends with a space, which counts. ",
    button({ class: "link" }, "Look up without it", () => openUser(trimmed)),
  );
}

/** @returns {Promise<User | undefined>} The user on show, if they could be read. */
export async function refreshUser() {
  const id = shown;
  if (id === null) return;
  card.ariaBusy = "true";
  let found;
  await loading.runPatiently(
    async (signal) => {
      const [user, { verifications }] = await Promise.all([
        call("GET", pathOf(id), { signal }),
        call("GET", `${pathOf(id)}/verifications`, { signal }),
      ]);
      details.replaceChildren(...userDetails(user, verifications, forgetDevice));
      unlockButton.disabled = !hasRejects(user);
      forgetAllButton.disabled = user.devices.length === 0;
      actions.hidden = false;
      problem.textContent = "";
      card.ariaBusy = null;
      found = user;
    },
    (cause) => {
      clearDetails();
      if (cause.status === 404) sayUnknown(id);
      else problem.textContent = cause.message;
      card.ariaBusy = null;
    },
  );
  return found;
}

/** @param {string} id */
export async function openUser(id) {
  setShown(id);
  title.focus();
  await refreshUser();
  // Only now is the card tall enough to come to the top of a small screen.
  if (document.activeElement === title) card.scrollIntoView({ block: "nearest" });
}

export function resetUser() {
  setShown(null);
  failures.replaceChildren();
}

/**
 * Reports beside the list, since the card now shows someone else.
 * @type {(id: string, action: string, message: string) => void}
 */
function sayFailedEarlier(id, action, message) {
  const note = html(
    "p",
    { class: "problem" },
    `${action} failed for `,
    idText(id),
    `. ${message} `,
  );
  const open = () => {
    note.remove();
    openUser(id);
  };
  note.append(button({ class: "link" }, "Open that user", open));
  failures.append(note);
}

/**
 * Deletes something of the user on show.
 * @param {string} action Its name.
 * @param {string} part Its path below theirs.
 * @param {(user: User) => string} report What to say once it is done.
 */
async function remove(action, part, report) {
  const id = shown;
  if (id === null) return;
  status.textContent = problem.textContent = "";
  try {
    await send("DELETE", `${pathOf(id)}/${part}`);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    if (id === shown) problem.textContent = error.message;
    else sayFailedEarlier(id, action, error.message);
    return;
  }
  userEvents.dispatchEvent(new Event("change"));
  const user = id === shown && (await refreshUser());
  if (!user) return;
  status.textContent = report(user);
  // The button that was pressed is now gone or disabled.
  const focused = document.activeElement;
  if (focused === document.body || card.contains(focused)) title.focus({ preventScroll: true });
}

/** @param {Device} device */
async function forgetDevice({ device_id: id, device_name: name }) {
  const device = `device ${deviceInWords(id, name)}`;
  const consequence = "It becomes unknown again, and the typings learned from it are deleted.";
  if (await confirmed(`Forget the ${device}?`, consequence, "Forget it")) {
    remove(
      `Forgetting the ${device}`,
      `devices/${inPath(id)}`,
      () => `The ${device} is forgotten.`,
    );
  }
}

forgetAllButton.addEventListener("click", async () => {
  const consequence = "Each becomes unknown again. The user's typing profiles stay.";
  if (await confirmed("Forget all of this user's devices?", consequence, "Forget them")) {
    remove("Forgetting all devices", "devices", () => "Every device is forgotten.");
  }
});
unlockButton.addEventListener("click", () => {
  const ended = "Unlocked: every lock and run of rejects has ended.";
  remove("Unlocking", "lock", (user) => `${ended} ${stillAsked(user)}`.trim());
});
