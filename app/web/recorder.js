/**
 * Records the rhythm of typing in one field, as a Watchword sample.
 *
 * Only times leave this module: no character, key code or hash. It only listens, so typing,
 * pasting and password managers work as they would without it.
 *
 * The field's text is the truth. Each edit is mirrored on a list with one entry per character,
 * and a new character is credited to the key press that caused it, if there was one.
 */

/** @typedef {"keyboard" | "keypad" | "touch"} Input */
/** @typedef {"pasted" | "autofilled" | "composed"} Flag */
/** @typedef {{down: number, up: number | null, gap?: true}} Key Times in ms. */
/** @typedef {{input: Input, keys: Key[], flags: Flag[]}} Sample */

/**
 * @typedef {object} Recorder
 * @property {() => Sample} sample What was typed. A key that is still down has `up: null`.
 * @property {() => void} reset Forgets the timings, and leaves the field's text alone.
 * @property {() => void} destroy Stops listening. The sample stays as it is.
 */

/**
 * @typedef {object} Entry How one character got into the field.
 * @property {number} down
 * @property {number | null} up
 * @property {Input} [input] Where the key itself shows what it was typed on.
 * @property {Flag} [flag] Why it does not count as typed.
 * @property {Entry} [after] The entry typed just before it, with nothing in between.
 */

/**
 * @typedef {object} Press The latest key press, until the characters that it makes arrive.
 * @property {Entry} entry
 * @property {number} room How many more characters it can account for.
 * @property {boolean} used It has made a character.
 * @property {boolean} repeat The system made it, for a key held down.
 * @property {boolean} dead It is an accent that waits for its letter.
 * @property {boolean} accented It is, or follows, a dead key.
 * @property {boolean} converted An input method stands between it and the text.
 */

const MODIFIER = /^(Shift|Control|Alt|AltGraph|Meta|OS|Fn|CapsLock|NumLock)$/;
const NAMED_KEY = /^[A-Z][A-Za-z0-9]+$/;
const PASTE = /^(insertFrom(Paste|Drop|Yank)|history)/;
const INPUT_METHOD_KEY_CODE = 229;
// No finger taps this fast. An on-screen keyboard that does is playing back what it has buffered.
const FASTEST_TAP_MS = 10;

/**
 * Starts recording. Text that the field already holds counts as autofilled.
 *
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {{input?: Input}} [options] `input` overrides what the field and the device suggest.
 * @returns {Recorder}
 */
export function record(field, options = {}) {
  /** @type {string[]} The field's characters as last seen, to locate the next edit. */
  let text = [];
  /** @type {Entry[]} */
  let entries = [];
  /** @type {Map<string | number, Entry>} */
  const held = new Map();
  /** @type {Press | undefined} */
  let press;
  /** @type {Entry | undefined} The newest entry, while the rhythm is unbroken. */
  let latest;
  /** @type {number | undefined} Where the selection began, from `beforeinput` until `input`. */
  let editStart;
  let sawAutofill = false;
  let forgotten = false;

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (!event.key) sawAutofill = true;
    if (!event.key || !event.isTrusted || MODIFIER.test(event.key)) return;
    if (press && !press.used && !press.dead) latest = undefined;
    press = readPress(event, press?.dead ?? false);
    // Android reports a release at once, whatever the finger does.
    if (!event.repeat && press.entry.input !== "touch") held.set(keyId(event), press.entry);
  }

  /** @param {KeyboardEvent} event */
  function onKeyUp(event) {
    const entry = held.get(keyId(event));
    if (!entry || !event.isTrusted) return;
    entry.up = event.timeStamp;
    held.delete(keyId(event));
  }

  /** @param {InputEvent} event */
  function onBeforeInput(event) {
    catchUp();
    // Scripts can cause a trusted `input` with execCommand, but no trusted `beforeinput`.
    editStart = event.isTrusted ? (field.selectionStart ?? Infinity) : undefined;
  }

  /** @param {InputEvent} event */
  function onInput(event) {
    const byUser = event.isTrusted && editStart !== undefined;
    const composing = /Composition/.test(event.inputType);
    const typesOver = byUser && /^insert(Text|FromPaste)$/.test(event.inputType);
    mirror(typesOver ? editStart : undefined, (count, removed) => {
      if (removed.length) latest = composing && press?.accented ? removed[0]?.after : undefined;
      if (PASTE.test(event.inputType)) return untyped(count, "pasted");
      if (!byUser || !(composing || event.inputType === "insertText")) {
        return untyped(count, "autofilled");
      }
      if (press && explains(press, count, composing, latest)) return typed(count, press);
      return untyped(count, composing || press?.converted ? "composed" : "autofilled");
    });
    editStart = undefined;
  }

  /** @param {number} count @param {Press} cause @returns {Entry[]} */
  function typed(count, cause) {
    cause.room -= count;
    return Array.from({ length: count }, () => {
      const isRhythm = !cause.used && !cause.repeat;
      const entry = isRhythm ? cause.entry : { ...cause.entry, up: null };
      entry.after = isRhythm ? latest : undefined;
      latest = isRhythm ? entry : undefined;
      cause.used = true;
      return entry;
    });
  }

  /** @param {number} count @param {Flag} flag @returns {Entry[]} */
  function untyped(count, flag) {
    if (count) latest = undefined;
    const down = performance.now();
    return Array.from({ length: count }, () => ({ down, up: null, flag }));
  }

  /**
   * Repeats the field's latest edit on the entries.
   *
   * @param {number | undefined} start Where the edit began, if known, in UTF-16 units.
   * @param {(count: number, removed: Entry[]) => Entry[]} enter Makes the new entries.
   */
  function mirror(start, enter) {
    const now = [...field.value];
    const { head, tail } = unchangedEnds(text, now, start, field.selectionEnd);
    const removed = entries.slice(head, entries.length - tail);
    const count = now.length - head - tail;
    if (!count && !removed.length) return;
    const added = enter(count, removed);
    entries = [...entries.slice(0, head), ...added, ...entries.slice(entries.length - tail)];
    text = now;
    forgotten = false;
    if (!head && !tail) sawAutofill = false;
  }

  /** Setting `value` fires no event, so look for it before relying on the entries. */
  function catchUp() {
    if (field.value === text.join("")) return;
    latest = undefined;
    mirror(undefined, (count) => untyped(count, "autofilled"));
  }

  function interrupt() {
    press = latest = editStart = undefined;
  }

  function reset() {
    interrupt();
    held.clear();
    text = [...field.value];
    entries = untyped(text.length, "autofilled");
    sawAutofill = false;
    forgotten = true;
  }

  const listening = new AbortController();
  const listen = { capture: true, passive: true, signal: listening.signal };
  const element = /** @type {HTMLElement} */ (field);
  element.addEventListener("keydown", onKeyDown, listen);
  element.addEventListener("beforeinput", onBeforeInput, listen);
  element.addEventListener("input", (event) => onInput(/** @type {InputEvent} */ (event)), listen);
  element.addEventListener("pointerdown", interrupt, listen);
  element.addEventListener("blur", interrupt, listen);
  field.form?.addEventListener("reset", reset, listen);
  // A release may come after the focus has moved. If it was lost, the key's next one is not ours.
  const page = field.ownerDocument;
  page.addEventListener("keyup", onKeyUp, listen);
  page.addEventListener("keydown", (event) => event.repeat || held.delete(keyId(event)), listen);

  return {
    sample() {
      if (!listening.signal.aborted) catchUp();
      const shown = forgotten ? [] : entries;
      const flags = new Set(shown.flatMap((entry) => entry.flag ?? []));
      if (sawAutofill) flags.add("autofilled");
      const input = options.input ?? guessInput(field, shown);
      return { input, keys: toKeys(shown), flags: [...flags] };
    },
    reset,
    destroy() {
      listening.abort();
      held.clear();
      text = [];
    },
  };
}

/** `key` follows Shift, so it may differ between down and up. @param {KeyboardEvent} event */
function keyId(event) {
  return event.code || event.keyCode;
}

/** @param {KeyboardEvent} event @param {boolean} followsDead @returns {Press} */
function readPress(event, followsDead) {
  const dead = event.key === "Dead";
  const converted = event.keyCode === INPUT_METHOD_KEY_CODE || event.key === "Unidentified";
  // Windows reports AltGr as Control with Alt.
  const shortcut = event.metaKey || (event.ctrlKey && !event.altKey);
  const makes = NAMED_KEY.test(event.key) ? Number(dead || converted) : [...event.key].length;
  /** @type {Entry} */
  const entry = { down: event.timeStamp, up: null };
  if (event.location === KeyboardEvent.DOM_KEY_LOCATION_NUMPAD) entry.input = "keypad";
  if (event.key === "Unidentified") entry.input = "touch";
  // An accent that does not fit the next letter comes out beside it.
  const room = shortcut ? 0 : makes + Number(followsDead);
  const accented = dead || followsDead;
  return { entry, room, used: false, repeat: event.repeat, dead, accented, converted };
}

/**
 * Whether the press's time is really when these characters were typed.
 *
 * @param {Press} press @param {number} count @param {boolean} composing @param {Entry} [latest]
 */
function explains(press, count, composing, latest) {
  if (count > press.room) return false;
  if (press.entry.input === "touch") {
    return !latest || press.entry.down - latest.down >= FASTEST_TAP_MS;
  }
  return press.accented || !(composing || press.converted);
}

/**
 * How many characters an edit left alone at either end. The texts cannot show which `a` of `aaa`
 * it touched, so the selection before it (`start`) and the caret after it settle that.
 *
 * @param {string[]} before @param {string[]} after
 * @param {number | undefined} start @param {number | null} caret Both in UTF-16 units.
 */
function unchangedEnds(before, after, start, caret) {
  const shortest = Math.min(before.length, after.length);
  const maxHead = [...before.join("").slice(0, start)].length;
  const maxTail = [...after.join("").slice(caret ?? 0)].length;
  const match = (/** @type {number} */ index) => before.at(index) === after.at(index);
  let head = 0;
  let tail = 0;
  // Email and number fields hide their caret. There, an edit is taken to be as late as it can be.
  if (caret === null) while (head < shortest && match(head)) head++;
  while (tail < Math.min(maxTail, shortest - head) && match(-1 - tail)) tail++;
  while (head < Math.min(maxHead, shortest - tail) && match(head)) head++;
  return { head, tail };
}

/** Times count from the earliest press. @param {Entry[]} entries @returns {Key[]} */
function toKeys(entries) {
  const origin = entries.reduce((earliest, entry) => Math.min(earliest, entry.down), Infinity);
  const since = (/** @type {number} */ time) => Math.round((time - origin) * 100) / 100;
  return entries.map((entry, index) => {
    const key = { down: since(entry.down), up: entry.up === null ? null : since(entry.up) };
    return index && entry.after !== entries[index - 1] ? { ...key, gap: true } : key;
  });
}

/** @param {HTMLInputElement | HTMLTextAreaElement} field @param {Entry[]} entries @returns {Input} */
function guessInput(field, entries) {
  const tapped = entries.some((entry) => entry.input === "touch");
  if (tapped || matchMedia("(pointer: coarse)").matches) return "touch";
  const numeric = /^(numeric|decimal|tel|number)$/.test(field.inputMode || field.type);
  const onKeypad = entries.length > 0 && entries.every((entry) => entry.input === "keypad");
  return numeric || onKeypad ? "keypad" : "keyboard";
}
