// The controls for one step's fields. Each writes straight into the step; the service validates.

import { html } from "../dom.js";

/** @import { Field, Step } from "./catalog.js" */

const COUNT_FIELDS = ["n", "n_min", "n_max"];
const VERBATIM = { class: "mono", spellcheck: "false", autocapitalize: "off", autocomplete: "off" };

/**
 * @typedef {object} Control
 * @property {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} element
 * @property {() => unknown} read `undefined` leaves the field out.
 */

/** @param {HTMLInputElement} input */
export const numberIn = (input) => (input.value === "" ? undefined : input.valueAsNumber);

/**
 * Sets a field, or removes it for `undefined`.
 * @param {Step} step
 * @param {string} name
 * @param {unknown} value
 */
export function assign(step, name, value) {
  if (value === undefined) delete step[name];
  else step[name] = value;
}

/** @type {(field: Field, value: any) => Control} */
function checkbox(_, value) {
  const element = html("input", { type: "checkbox", checked: value === true });
  return { element, read: () => element.checked };
}

/** @type {(field: Field, value: any) => Control} */
function choice({ schema }, value) {
  /** @type {string[]} */
  const names = schema.enum;
  const element = html("select", {}, ...names.map((name) => html("option", {}, name)));
  element.value = value;
  return { element, read: () => element.value };
}

/** @type {(field: Field, value: any) => Control} */
function number(_, value) {
  const element = html("input", { type: "number", value });
  return { element, read: () => numberIn(element) };
}

/** @type {(field: Field, value: any) => Control} */
function text({ name, nullable }, value = "") {
  const element =
    name === "text" ? html("textarea", { ...VERBATIM, rows: 4 }) : html("input", VERBATIM);
  element.value = value;
  return { element, read: () => (nullable && element.value === "" ? undefined : element.value) };
}

/** @type {(field: Field, value: any) => Control} */
function lines(_, value = []) {
  const element = html("textarea", { ...VERBATIM, rows: 3, placeholder: "one a line" });
  element.value = [value].flat().join("\n");
  const read = () => {
    const items = element.value
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
    return items.length ? items : undefined;
  };
  return { element, read };
}

/** @type {(field: Field, value: any) => Control} */
function json(_, value) {
  const element = html("input", { ...VERBATIM, value: JSON.stringify(value) });
  const read = () => {
    try {
      return JSON.parse(element.value);
    } catch {
      // Sent as it stands, so that the service says what it expected here.
      return element.value || undefined;
    }
  };
  return { element, read };
}

/** @param {Field} field */
function controlFor({ schema }) {
  if (schema.enum) return choice;
  if (schema.type === "boolean") return checkbox;
  if (schema.type === "integer") return number;
  if (schema.type === "string") return text;
  if (schema.items?.type === "string") return lines;
  return json;
}

/**
 * @param {Field} field
 * @param {Step} step
 * @param {string} place The step's, such as `pipeline[2]`.
 */
function labelled(field, step, place) {
  const { name, schema, suggestions } = field;
  const id = `${place}.${name}`;
  const kind = controlFor(field);
  const { element, read } = kind(field, step[name] ?? schema.default ?? undefined);
  element.id = id;
  element.setAttribute("aria-describedby", `${id}-hint`);
  element.addEventListener("input", () => assign(step, name, read()));

  const wrapper = html(
    "div",
    { class: kind === checkbox ? "field tick" : "field", "data-place": id },
    html("label", { for: id, class: "mono" }, name),
    element,
    html("p", { id: `${id}-hint`, class: "hint" }, ...prose(schema.description ?? "")),
  );
  if (suggestions.length) {
    element.setAttribute("list", `${id}-list`);
    const options = suggestions.map((value) => html("option", { value }));
    wrapper.append(html("datalist", { id: `${id}-list` }, ...options));
  }
  return wrapper;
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
  });
  return range;
}

/**
 * A description from the API, with its `backticked` parts as code.
 * @param {string} description
 */
export function prose(description) {
  return description.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));
}

/**
 * @param {Field[]} fields
 * @param {Step} step
 * @param {string} place
 */
export function fieldControls(fields, step, place) {
  return fields.flatMap((field) => {
    if (field.name === "n") return [countRange(step, place)];
    return COUNT_FIELDS.includes(field.name) ? [] : [labelled(field, step, place)];
  });
}
