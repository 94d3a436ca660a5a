// Builds and finds elements. Strings become text nodes, never markup.

/** @typedef {Node | string} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes `false` and `undefined` leave an attribute out.
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === undefined) continue;
    element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Attributes} attributes
 * @param {Child} label
 * @param {() => void} onClick
 */
export function button(attributes, label, onClick) {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", onClick);
  return element;
}

/**
 * One choice of a radio group, drawn as a pill.
 * @param {Attributes} attributes Of the radio button.
 * @param {Child} label
 * @param {() => void} onPick
 */
export function chip(attributes, label, onPick) {
  const radio = html("input", { type: "radio", ...attributes });
  radio.addEventListener("change", onPick);
  return html("label", { class: "chip" }, radio, label);
}

/**
 * @param {string} label
 * @param {string[]} headings
 * @param {Child[][]} rows The first cell of each names the row.
 */
export function table(label, headings, rows) {
  const head = html("tr", {}, ...headings.map((text) => html("th", { scope: "col" }, text)));
  const body = rows.map(([name, ...cells]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, name),
      ...cells.map((cell) => html("td", {}, cell)),
    ),
  );
  return html(
    "table",
    { "aria-label": label },
    html("thead", {}, head),
    html("tbody", {}, ...body),
  );
}

/**
 * A description from the API, with its `backticked` parts as code.
 * @param {string} description
 */
export function prose(description) {
  return description.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));
}

/**
 * The element of index.html with this id.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new TypeError(`The page has no ${type.name} #${id}`);
  return element;
}

/**
 * Draws a list again, and keeps its scroll and the focus, on the element with the same `data-key`.
 * @param {HTMLElement} list
 * @param {() => void} draw
 */
export function keepingPlace(list, draw) {
  const { scrollTop } = list;
  const key = list.querySelector(":focus")?.getAttribute("data-key");
  draw();
  list.scrollTop = scrollTop;
  const same = key && list.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (same instanceof HTMLElement) same.focus({ preventScroll: true });
}

/**
 * Tells a screen reader of a change that happened away from the focus.
 * @param {string} message
 */
export function announce(message) {
  byId("announcer", HTMLElement).replaceChildren(html("span", {}, message));
}
