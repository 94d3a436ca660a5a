// A menu of word lists, texts or corpora, from which files are also uploaded and deleted.

import { Problem } from "../api.js";
import { button, html, prose } from "../dom.js";
import { confirmed, showNotice } from "../notices.js";

/** @import { Shelf, Source } from "./sources.js" */

/**
 * @typedef {object} Options
 * @property {Shelf} shelf
 * @property {string} place Its path in the request, and the menu's id.
 * @property {Node | string} label
 * @property {string} [none] What it means to choose no source, if that is allowed.
 * @property {(id: string) => void} onPick Gets "" for none.
 */

const CHARSETS = {
  "windows-1252": "Western European",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  "windows-1253": "Greek",
  "windows-1254": "Turkish",
  "windows-1255": "Hebrew",
  "windows-1256": "Arabic",
  "windows-1257": "Baltic",
  macintosh: "Older Macs",
  shift_jis: "Japanese",
  "euc-kr": "Korean",
  gb18030: "Simplified Chinese",
  big5: "Traditional Chinese",
  "utf-16le": "Unicode",
};

/** @type {(label: string, sources: Source[]) => HTMLElement[]} */
function group(label, sources) {
  const options = sources.map(({ id, name, detail }) =>
    html("option", { value: id }, `${name} · ${detail}`),
  );
  return options.length ? [html("optgroup", { label }, ...options)] : [];
}

export class SourceMenu {
  #options;
  #menu = html("select", { autocomplete: "off" });
  #description = html("p", { class: "hint" });
  #report = html("p", { class: "hint", role: "status" });
  #problem = html("p", { class: "problem", role: "alert" });
  #remover = button({ class: "link" }, "Delete this upload", () => this.#remove());
  /** @type {SourceMenu | undefined} */
  #successor;

  /** @param {Options} options */
  constructor(options) {
    this.#options = options;
    const { shelf, place, label, onPick } = options;
    this.#menu.id = place;
    this.#menu.addEventListener("change", () => {
      this.show(this.#menu.value);
      onPick(this.#menu.value);
    });
    // Another menu may have uploaded a file since this one was filled.
    this.#menu.addEventListener("focus", () => this.#fill(this.#menu.value));
    this.element = html(
      "div",
      { class: "field wide", "data-place": place },
      html("label", { for: place }, label),
      this.#menu,
      this.#description,
    );
    if (shelf.uploading) this.element.append(this.#uploader(), this.#report, this.#problem);
  }

  /** @param {string} id The source in use, or "" for none. */
  show(id) {
    this.#report.textContent = this.#problem.textContent = "";
    this.#fill(id);
  }

  /**
   * The form was drawn again, so `next` gets the outcome of whatever is under way here.
   * @param {SourceMenu} next
   */
  handOver(next) {
    next.#report.replaceWith(this.#report);
    next.#problem.replaceWith(this.#problem);
    [next.#report, next.#problem, this.#successor] = [this.#report, this.#problem, next];
  }

  /** @param {string} chosen */
  #fill(chosen) {
    const { shelf, none } = this.#options;
    this.#menu.replaceChildren(
      ...(none ? [html("option", { value: "" }, none)] : []),
      ...group("Your uploads", shelf.uploads),
      ...group("Built in", shelf.builtIn),
    );
    if (![...this.#menu.options].some(({ value }) => value === chosen)) {
      this.#menu.prepend(html("option", { value: chosen }, `${chosen} · not found`));
    }
    this.#menu.value = chosen;
    const { description = "" } = shelf.builtIn.find(({ id }) => id === chosen) ?? {};
    this.#description.replaceChildren(...(description ? prose(description) : []));
    this.#remover.hidden = !shelf.uploads.some(({ id }) => id === chosen);
  }

  /**
   * @param {string} id
   * @returns {string | null} What the menu now says; `null` if the form shows another recipe.
   */
  #pick(id) {
    if (this.#successor) return this.#successor.#pick(id);
    if (!this.element.isConnected || this.element.closest("#steps[hidden]")) return null;
    this.#fill(id);
    this.#options.onPick(id);
    return this.#menu.selectedOptions[0].text;
  }

  #uploader() {
    const chooser = html("input", { type: "file", hidden: true });
    chooser.addEventListener("change", () => {
      const [file] = chooser.files ?? [];
      if (file) this.#upload(file);
      // Choosing the same file again, once it is mended, must count as a change.
      chooser.value = "";
    });
    const upload = button({ class: "link" }, "Upload a file", () => chooser.click());
    return html("div", { class: "row hint" }, chooser, upload, this.#remover);
  }

  /** @type {(file: File, charset?: string) => Promise<void>} */
  async #upload(file, charset) {
    const refusal = await this.#attempt(`Reading ${file.name}…`, async () => {
      const { id, report } = await this.#options.shelf.upload(file, charset);
      if (this.#pick(id) === null) {
        showNotice(`${file.name} is uploaded. Its step was gone by then, so pick it from a menu.`);
      }
      return report;
    });
    if (refusal?.includes("charset")) this.#problem.append(this.#charsetChooser(file, charset));
  }

  /** @type {(file: File, tried?: string) => HTMLElement} */
  #charsetChooser(file, tried) {
    const options = Object.entries(CHARSETS).map(([value, script]) =>
      html("option", { value, selected: value === tried }, `${value} · ${script}`),
    );
    const menu = html("select", { "aria-label": "Charset" }, ...options);
    const again = button({}, "Read it as this", () => this.#upload(file, menu.value));
    return html("span", { class: "row" }, menu, again);
  }

  async #remove() {
    const { shelf } = this.#options;
    const upload = shelf.uploads.find(({ id }) => id === this.#menu.value);
    const consequence = "Every recipe of this app that uses it stops working.";
    if (!upload || !(await confirmed(`Delete ${upload.name}?`, consequence, "Delete"))) return;
    this.#attempt("Deleting…", async () => {
      await shelf.remove(upload.id);
      const inUse = this.#pick("");
      return `Deleted ${upload.name}. In its place, this recipe now uses: ${inUse}.`;
    });
  }

  /**
   * @param {string} meanwhile
   * @param {() => Promise<string>} task Gives its report.
   * @returns {Promise<string | undefined>} Why it failed.
   */
  async #attempt(meanwhile, task) {
    this.#problem.textContent = "";
    this.#report.textContent = meanwhile;
    try {
      this.#report.textContent = await task();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      this.#report.textContent = "";
      this.#problem.textContent = error.message;
      if (!this.#problem.isConnected) showNotice(`${meanwhile} That failed: ${error.message}`);
      return error.message;
    }
  }
}
