// The recipe as the user left it. It outlives a reload, and every change to it can be undone.

import { askBeforeLeaving, keep, recall, take } from "../kept.js";

/** @import { Step } from "./catalog.js" */

/**
 * @typedef {object} Draft
 * @property {string | null} choice What makes the steps; `null` until the user has chosen.
 * @property {Step[]} steps The user's own pipeline, which a look at a preset leaves alone.
 * @property {string | null} brokenJson What was typed in their place, while it does not parse.
 * @property {Record<string, string>} demands As typed, by the request's field. None is empty.
 */

const BLANK = JSON.stringify({ choice: null, steps: [], brokenJson: null, demands: {} });
/** @type {(keyof Draft)[][]} The user's work, in the parts that a tab may change one by one. */
const WORK = [["steps", "brokenJson"], ["demands"]];
const MOST_UNDOS = 100;
/** Keys pressed in one field are one change, until a pause as long as this. */
const TYPING_PAUSE_MS = 1000;

// A tab reloads its own draft, and a new tab starts from the latest of any.
/** @type {string} */
let present = recall(sessionStorage, "draft") ?? recall(localStorage, "draft") ?? BLANK;
/** @type {{past: string[], future: string[]}} */
const { past, future } = take(sessionStorage, "history") ?? { past: [], future: [] };
/** @type {{field?: EventTarget | null, atMs: number}} */
let typing = { atMs: 0 };
let isKept = true;
/** @type {Partial<Draft> | null} */
let displaced = null;

/** @type {Draft} Change it, then call `commit`. */
export let draft = JSON.parse(present);

export const draftStatus = () => ({
  canUndo: past.length > 0,
  canRedo: future.length > 0,
  isBlank: present === BLANK,
  isKept,
});

/** @type {(whole: Draft, names: (keyof Draft)[]) => string} */
const partOf = (whole, names) =>
  JSON.stringify(Object.fromEntries(names.map((name) => [name, whole[name]])));

/**
 * Passes on to new tabs only what this one changed, as another tab may have newer work.
 * @type {(before: Draft, after: Draft) => void}
 */
function share(before, after) {
  /** @type {Draft} */
  const latest = JSON.parse(recall(localStorage, "draft") ?? BLANK);
  for (const names of WORK) {
    const all = [latest, before, after, JSON.parse(BLANK)];
    const [theirs, old, mine, blank] = all.map((whole) => partOf(whole, names));
    if (mine === old) continue;
    if (![old, mine, blank].includes(theirs)) displaced = { ...displaced, ...JSON.parse(theirs) };
    Object.assign(latest, JSON.parse(mine));
  }
  const shared = JSON.stringify({ ...latest, choice: after.choice });
  keep(localStorage, "draft", shared === BLANK ? null : shared);
}

/** @param {string} next */
function setPresent(next) {
  share(JSON.parse(present), JSON.parse(next));
  present = next;
  isKept = keep(sessionStorage, "draft", present);
}

/** Another tab's work, if the last change here took its place. */
export function takeDisplaced() {
  const work = displaced;
  displaced = null;
  return work;
}

/** @param {EventTarget | null} [field] The one being typed in, if that is what changed it. */
export function commit(field) {
  const next = JSON.stringify(draft);
  if (next === present) return;
  const atMs = performance.now();
  if (!field || field !== typing.field || atMs - typing.atMs > TYPING_PAUSE_MS) past.push(present);
  if (past.length > MOST_UNDOS) past.shift();
  typing = { field, atMs };
  future.length = 0;
  setPresent(next);
}

/** @type {(from: string[], to: string[]) => void} */
function travel(from, to) {
  const next = from.pop();
  if (next === undefined) return;
  to.push(present);
  setPresent(next);
  draft = JSON.parse(next);
  typing = { atMs: 0 };
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

export function clearDraft() {
  draft = JSON.parse(BLANK);
  commit();
}

addEventListener("pagehide", () => {
  if (past.length || future.length) keep(sessionStorage, "history", { past, future });
});
askBeforeLeaving(() => !isKept);
