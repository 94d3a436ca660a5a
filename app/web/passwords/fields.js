// The controls for one step's fields. Each writes straight into the step; the service validates.

import { html, prose } from "../dom.js";
import { controlFor, numberIn } from "./controls.js";
import { assign, edited } from "./edits.js";
import { cleanPastedWords } from "./pasting.js";
import { SourceMenu } from "./source-menu.js";
import { CORPORA, TEXTS, WORD_LISTS } from "./sources.js";

/** @import { Field, Step } from "./catalog.js" */
/** @import { Shelf } from "./sources.js" */

const COUNT_FIELDS = ["n", "n_min", "n_max"];
/** A step with more fields than this shows only its first few, and folds the rest away. */
const MOST_UNFOLDED = 5;
const MAIN_FIELDS = 3;

/**
 * Fields that name a source. `typed` is the field that holds the user's own, in its place, and
 * `unset` is the source that the service takes when it is given neither.
 * @type {Record<string, {shelf: Shelf, typed?: string, unset?: string}>}
 */
const SOURCE_FIELDS = {
  list: { shelf: WORD_LISTS, typed: "words", unset: "eff_long" },
  text_id: { shelf: TEXTS, typed: "text" },
  corpus: { shelf: CORPORA },
};

/** @type {WeakMap<Step, SourceMenu>} The latest that was made for each step. */
const menus = new WeakMap();

/**
 * @param {Field} field
 * @param {Step} step
 * @param {string} place The step's, such as `pipeline[2]`.
 */
function valueField(field, step, place) {
  const { name, schema } = field;
  const id = `${place}.${name}`;
  const { element, frame, read } = controlFor(field)(
    field,
    step[name] ?? schema.default ?? undefined,
  );
  element.id = id;
  element.setAttribute("aria-describedby", `${id}-hint`);
  element.addEventListener("input", () => {
    assign(step, name, read());
    edited(element, { typed: element.matches("textarea, input:not([type=checkbox])") });
  });
  const wrapper = html(
    "div",
    { class: schema.type === "boolean" ? "field tick" : "field", "data-place": id },
    html("label", { for: id, class: "mono" }, name),
    frame ?? element,
    html("p", { id: `${id}-hint`, class: "hint" }, ...prose(schema.description ?? "")),
  );
  if (name === "words" && element instanceof HTMLTextAreaElement) {
    wrapper.append(cleanPastedWords(element));
  }
  return wrapper;
}

/**
 * A menu of sources and, below it, a box for the user's own. A step takes one or the other, so
 * each gives way to the one that was used last.
 * @param {string} name
 * @param {Field | undefined} typedField
 * @param {Step} step
 * @param {string} place
 */
function sourceFields(name, typedField, step, place) {
  const { shelf, typed = "", unset = "" } = SOURCE_FIELDS[name];
  const typedWrapper = typedField && valueField(typedField, step, place);
  const box = typedWrapper?.querySelector("textarea");
  const show = () => menu.show(step[name] ?? (step[typed] ? "" : unset));

  const menu = new SourceMenu({
    shelf,
    place: `${place}.${name}`,
    label: html("span", { class: "mono" }, name),
    none: box ? `The ${typed} typed below` : undefined,
    onPick(id) {
      const loss = id && step[typed] ? `That took the place of the ${typed} you typed.` : undefined;
      assign(step, name, id || undefined);
      if (id) delete step[typed];
      if (box && id) box.value = "";
      edited(menu.element, { loss });
      if (id) return;
      // Until something is typed there, the step still has its usual source.
      if (unset) show();
      box?.focus();
    },
  });
  const giveWay = () => {
    if (step[typed]) delete step[name];
    show();
  };
  typedWrapper?.addEventListener("edit", giveWay);
  show();
  menus.get(step)?.handOver(menu);
  menus.set(step, menu);
  return typedWrapper ? [menu.element, typedWrapper] : [menu.element];
}

/**
 * `n`, `n_min` and `n_max` as one range, as a step takes either the first or the other two.
 * @param {Step} step
 * @param {string} place
 */
function countRange(step, place) {
  const [least, most] = ["n_min", "n_max"].map((name) =>
    html("input", {
      type: "number",
      min: 0,
      "aria-label": name,
      value: step[name] ?? step.n ?? undefined,
    }),
  );
  const places = COUNT_FIELDS.map((name) => `${place}.${name}`).join(" ");
  const range = html(
    "div",
    { class: "field", "data-place": places },
    html("span", { class: "label mono" }, "n"),
    html("div", { class: "range" }, least, "to", most),
    html("p", { class: "hint" }, "How many: from the fewest to the most."),
  );
  range.addEventListener("input", () => {
    const low = numberIn(least) ?? numberIn(most);
    const high = numberIn(most) ?? low;
    assign(step, "n", low === high ? low : undefined);
    assign(step, "n_min", low === high ? undefined : low);
    assign(step, "n_max", low === high ? undefined : high);
    edited(range, { typed: true });
  });
  return range;
}

/**
 * @param {Field[]} fields
 * @param {Step} step
 * @param {string} place
 */
export function fieldControls(fields, step, place) {
  /** @param {Field} field */
  const controls = (field) => {
    const { name } = field;
    if (name === "n") return [countRange(step, place)];
    if (!(name in SOURCE_FIELDS)) return [valueField(field, step, place)];
    const typedField = fields.find((other) => other.name === SOURCE_FIELDS[name].typed);
    return sourceFields(name, typedField, step, place);
  };
  /** @param {Field[]} some */
  const grid = (some) => html("div", { class: "fields" }, ...some.flatMap(controls));

  const inOthers = ["n_min", "n_max", ...fields.map(({ name }) => SOURCE_FIELDS[name]?.typed)];
  const own = fields.filter(({ name }) => !inOthers.includes(name));
  const split = own.length > MOST_UNFOLDED ? MAIN_FIELDS : own.length;
  const [main, more] = [own.slice(0, split), own.slice(split)];
  // Menus take a whole row, so they go after the fields that can share one.
  main.sort((a, b) => Number(a.name in SOURCE_FIELDS) - Number(b.name in SOURCE_FIELDS));
  if (more.length === 0) return [grid(main)];

  const summary = html("summary", { id: `${place}-more`, class: "hint" }, "More options");
  const open = more.some(({ name }) => name in step);
  return [grid(main), html("details", { class: "more", open }, summary, grid(more))];
}
