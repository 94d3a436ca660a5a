/**
 * `<watchword-challenge>` shows a challenge's text, follows the typing, and gives a sample with
 * one entry for each character of the text. Only times leave it. Serve it beside `recorder.js`.
 *
 * In a form:
 *
 *     <script type="module" src="/challenge.js"></script>
 *     <watchword-challenge text="the otter …" autofocus>
 *       <button name="declined" value="1">Use my second factor instead</button>
 *     </watchword-challenge>
 *
 * Enter or Continue sends the form once the text is right, with the JSON text `sample`. The other
 * button sends it at any time, with `declined=1` and an empty `sample`. The element replaces its
 * content, so the button above shows only where this script does not load.
 *
 * From script, for several texts in a row:
 *
 *     challenge.addEventListener("typed", ({ detail: { text, sample } }) => {
 *       challenge.text = nextText; // Empties the field, even for the same text.
 *     });
 *     challenge.addEventListener("declined", askForTheSecondFactor);
 *     challenge.focus();
 *
 * Both events bubble. Inside a form, `preventDefault()` on either keeps the form from being sent.
 *
 * Each of `WORDS` is replaced by the `data-` attribute of its name, as in `data-send="Weiter"`.
 * The parts are plain elements, which the page's own CSS reaches: `label`, `textarea`, `button`,
 * and the classes `watchword-` + `text`, `typed`, `slip`, `rest`, `status`, `send` and `decline`.
 */

import { record } from "./recorder.js";

export const WORDS = Object.freeze({
  prompt: "Type this text, at your usual pace",
  send: "Continue",
  decline: "Use my second factor instead",
  slip: "There is a slip. Delete back to it. From that word on, the text is: {rest}",
  unfinished: "Still to type: {rest}",
  untyped: "Pasted or suggested text does not count. Type each letter yourself.",
  done: "That is all of it. Press Enter to continue.",
});

// A sheet that a script builds needs no exception in a content security policy. `:where` lets any
// rule of the page win. Progress and slips show by their lines too, not by colour alone.
const STYLE = `
  :where(watchword-challenge:not([hidden])) { display: grid; gap: 0.5em }
  :where(watchword-challenge textarea) {
    box-sizing: border-box; width: 100%; resize: none; font: inherit; font-size: max(1em, 16px);
  }
  :where(.watchword-text) {
    margin: 0; font-size: 1.25em; white-space: pre-wrap; overflow-wrap: anywhere;
    font-variant-ligatures: none;
  }
  :where(.watchword-typed) { text-decoration: underline 2px #2a8a4a; text-underline-offset: 0.25em }
  :where(.watchword-slip) { background: #d3333340; text-decoration: underline wavy #d33 }
  :where(.watchword-status) { margin: 0; min-height: 3em }
`;
const NOT_TYPING = /^(insertFrom(Paste|Drop|Yank)|insertReplacementText|history)/;
const LINE_BREAK = /^insert(LineBreak|Paragraph)$/;

// A bundler may import this module on a server, which has no elements.
const Base = globalThis.HTMLElement ?? Object;
let made = 0;

export class WatchwordChallenge extends Base {
  static observedAttributes = ["text", "data-prompt", "data-send", "data-decline"];

  #id = `watchword-challenge-${++made}`;
  #label = make("label", { for: this.#id });
  #typed = make("span", { class: "watchword-typed" });
  #slip = make("span", { class: "watchword-slip" });
  #rest = make("span", { class: "watchword-rest" });
  #shown = make("p", { class: "watchword-text", id: `${this.#id}-text`, translate: "no" });
  // It has no name, so its text is never sent.
  #field = make("textarea", {
    id: this.#id,
    rows: "2",
    "aria-describedby": this.#shown.id,
    autocapitalize: "none",
    autocomplete: "off",
    autocorrect: "off",
    enterkeyhint: "go",
    spellcheck: "false",
    writingsuggestions: "false",
  });
  #status = make("p", { class: "watchword-status", role: "status" });
  #sample = make("input", { type: "hidden", name: "sample" });
  #send = make("button", { class: "watchword-send" });
  #decline = make("button", {
    class: "watchword-decline",
    name: "declined",
    value: "1",
    formnovalidate: "",
  });
  /** @type {import("./recorder.js").Recorder | undefined} While the element is on a page. */
  #recorder;
  /** A challenge takes one answer, so a double click must not send two. */
  #answered = false;

  constructor() {
    super();
    this.#shown.append(this.#typed, this.#slip, this.#rest);
    this.#field.addEventListener("beforeinput", (event) => this.#screen(event));
    this.#field.addEventListener("input", (event) => {
      this.#answered = false;
      this.#follow(/** @type {InputEvent} */ (event).isComposing);
    });
    this.#field.addEventListener("compositionend", () => this.#follow());
    this.#field.addEventListener("keyup", () => this.#fillIn());
    this.#send.addEventListener("click", (event) => this.#answer() || event.preventDefault());
    this.#decline.addEventListener("click", (event) => {
      this.#sample.value = "";
      if (!this.#tell("declined")) event.preventDefault();
    });
  }

  get text() {
    return this.getAttribute("text") ?? "";
  }

  set text(text) {
    this.setAttribute("text", text);
  }

  /** @param {FocusOptions} [options] */
  focus(options) {
    this.#field.focus(options);
  }

  connectedCallback() {
    adoptStyle(/** @type {Document | ShadowRoot} */ (this.getRootNode()));
    const parts = [this.#label, this.#shown, this.#field, this.#status, this.#sample];
    this.replaceChildren(...parts, this.#send, this.#decline);
    this.#recorder = record(this.#field);
    this.#name();
    this.#startAgain();
    if (this.autofocus) this.focus();
  }

  disconnectedCallback() {
    this.#recorder?.destroy();
  }

  /** @param {string} attribute */
  attributeChangedCallback(attribute) {
    if (attribute === "text") this.#startAgain();
    else this.#name();
  }

  /** @param {keyof typeof WORDS} name */
  #word(name) {
    return this.dataset[name] ?? WORDS[name];
  }

  #name() {
    this.#label.textContent = this.#word("prompt");
    this.#send.textContent = this.#word("send");
    this.#decline.textContent = this.#word("decline");
  }

  #startAgain() {
    this.#field.value = "";
    this.#recorder?.reset();
    this.#answered = false;
    this.#follow();
  }

  /** @param {InputEvent} event */
  #screen(event) {
    if (NOT_TYPING.test(event.inputType)) {
      event.preventDefault();
      this.#say("untyped");
    } else if (LINE_BREAK.test(event.inputType)) {
      event.preventDefault();
      this.#send.click();
    }
  }

  /** Shows how far the typing has come. @param {boolean} [composing] */
  #follow(composing = false) {
    const { text, right, wrong, done } = progress(this.text, this.#field.value);
    // The last character of a composition may be an accent that waits for its letter.
    const slips = composing && wrong === 1 ? 0 : wrong;
    this.#typed.textContent = text.slice(0, right).join("");
    this.#slip.textContent = text.slice(right, right + slips).join("");
    this.#rest.textContent = text.slice(right + slips).join("");
    this.#field.setAttribute("aria-invalid", String(slips > 0));
    this.#fillIn();
    if (this.#field.value && this.#recorder?.sample().flags.length) this.#say("untyped");
    else this.#say(slips ? "slip" : done ? "done" : undefined);
  }

  /** @param {keyof typeof WORDS} [name] */
  #say(name) {
    const { text, right } = progress(this.text, this.#field.value);
    // From the start of the word, since a screen reader cannot say half of one.
    const rest = text.slice(text.slice(0, right).lastIndexOf(" ") + 1).join("");
    const message = name ? this.#word(name).replace("{rest}", () => rest) : "";
    // A screen reader speaks at every change, even to the same words.
    if (this.#status.textContent !== message) this.#status.textContent = message;
  }

  /** Keeps the form's field current. Returns the sample, once the whole text has been typed. */
  #fillIn() {
    const { text, done } = progress(this.text, this.#field.value);
    const all = done ? this.#recorder?.sample() : undefined;
    const whole = all && !all.flags.length && all.keys.length >= text.length;
    const sample = whole ? { ...all, keys: all.keys.slice(0, text.length) } : undefined;
    this.#sample.value = sample ? JSON.stringify(sample) : "";
    return sample;
  }

  /** Gives the sample, or says what is missing. Returns whether to send the form. */
  #answer() {
    if (this.#answered || !this.text) return false;
    const sample = this.#fillIn();
    if (sample) {
      this.#answered = true;
      return this.#tell("typed", { text: this.text, sample });
    }
    const { wrong, done } = progress(this.text, this.#field.value);
    // Nothing shows which characters were not typed, so they cannot be mended one by one.
    if (done) this.#startAgain();
    this.#say(done ? "untyped" : wrong ? "slip" : "unfinished");
    this.focus();
    return false;
  }

  /** Returns whether no listener objected. @param {string} type @param {object} [detail] */
  #tell(type, detail) {
    const how = { detail, bubbles: true, cancelable: true, composed: true };
    return this.dispatchEvent(new CustomEvent(type, how));
  }
}

/**
 * How many characters are `right` from the start, and how many follow them that are `wrong`.
 * Spaces after the end are a habit, not a slip.
 *
 * @param {string} wanted @param {string} written
 */
function progress(wanted, written) {
  const text = [...wanted];
  const typed = [...written];
  let right = 0;
  while (right < text.length && plain(typed[right] ?? "") === plain(text[right])) right++;
  const done = right > 0 && right === text.length && !typed.slice(right).join("").trim();
  return { text, right, wrong: done ? 0 : typed.length - right, done };
}

/** Phones put in capitals and curly quotes, whatever the field asks. @param {string} character */
function plain(character) {
  return character.toLowerCase().replace(/[‘’]/, "'").replace(/[“”„]/, '"').replace(/\s/, " ");
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string>} attributes
 */
function make(tag, attributes) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** @type {CSSStyleSheet | undefined} */
let sheet;

/** Safari before 16.4 shows the parts unstyled. @param {Document | ShadowRoot} root */
function adoptStyle(root) {
  if (!root.adoptedStyleSheets) return;
  if (!sheet) (sheet = new CSSStyleSheet()).replaceSync(STYLE);
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
}

if (globalThis.customElements && !customElements.get("watchword-challenge")) {
  customElements.define("watchword-challenge", WatchwordChallenge);
}
