// Edits a pipeline in place, step by step. An element's `data-place` is its path in the request.

import { button, html, prose } from "../dom.js";
import { withVisibleSpaces } from "../format.js";
import { numberIn } from "./controls.js";
import { assign, edited, onEdit } from "./edits.js";
import { fieldControls } from "./fields.js";
import { withUploadNames } from "./sources.js";

/** @import { Catalog, Step } from "./catalog.js" */

/** More than fits on a line. */
const LONGEST_DIGEST = 200;
/** Their values speak for themselves. */
const UNNAMED_FIELDS = ["chars", "corpus", "separator", "style", "value", "words"];

/**
 * A step's fields on one line.
 * @param {Step} step
 */
function digest({ type, options, weights, n, n_min, n_max, ...fields }) {
  if (options) return `one of ${options.length}`;
  const count = n_min === undefined ? n : `${n_min}–${n_max}`;
  const values = Object.entries(fields).map(([name, value]) => {
    const json = JSON.stringify(value).slice(0, LONGEST_DIGEST);
    if (name === "list" || name === "text_id") return withUploadNames(json);
    if (name === "text" || name === "rules") return json;
    return `${UNNAMED_FIELDS.includes(name) ? "" : `${name}: `}${withVisibleSpaces(json)}`;
  });
  return (count === undefined ? values : [`×${count}`, ...values]).join(" ");
}

/**
 * Opens a step, and has its controls made at once.
 * @param {Element | null} [details]
 */
export function unfold(details) {
  details?.setAttribute("open", "");
  details?.dispatchEvent(new Event("unfold"));
}

export class Builder {
  /** @type {Step[]} */
  #steps = [];
  /** @type {WeakSet<Step>} */
  #unfolded = new WeakSet();
  /** @type {WeakSet<Step>} Those that have had controls, of which one may still be at work. */
  #filled = new WeakSet();
  #container;
  #catalog;

  /**
   * @param {HTMLElement} container Gets an `edit` event after every edit.
   * @param {Catalog} catalog
   */
  constructor(container, catalog) {
    this.#container = container;
    this.#catalog = catalog;
  }

  /**
   * @param {Step[]} steps
   * @param {{keepFolds?: boolean}} [options] Opens the steps in the places that are open now.
   */
  show(steps, { keepFolds = false } = {}) {
    const open = keepFolds ? [...this.#container.querySelectorAll("details[open] > summary")] : [];
    this.#steps = steps;
    this.#container.replaceChildren(...this.#pipeline(steps, "pipeline"));
    for (const { id } of open) unfold(document.getElementById(id)?.parentElement);
  }

  /**
   * @param {string[]} focusIds Where the focus goes: the first of these that can take it.
   * @param {string} [loss]
   */
  #restructured(focusIds, loss) {
    this.show(this.#steps);
    const targets = focusIds.map((id) => document.getElementById(id));
    targets.find((target) => target?.matches(":not(:disabled)"))?.focus();
    edited(this.#container, { loss });
  }

  /** @type {(steps: Step[], place: string) => HTMLElement[]} */
  #pipeline(steps, place) {
    const items = steps.map((step, index) =>
      html(
        "li",
        { class: "step", "data-place": `${place}[${index}]` },
        this.#step(step, `${place}[${index}]`),
        this.#tools(steps, index, place),
      ),
    );
    return [html("ol", { class: "steps" }, ...items), this.#adder(steps, place)];
  }

  /** @type {(steps: Step[], place: string) => HTMLElement} */
  #adder(steps, place) {
    const types = [...this.#catalog.keys()].map((type) => html("option", {}, type));
    const menu = html(
      "select",
      { class: "mono", "aria-label": `Step to add to ${place}` },
      ...types,
    );
    const label = { id: `${place}-add`, class: "quiet", "aria-label": `Add step to ${place}` };
    const add = button(label, "Add step", () => {
      const step = structuredClone(this.#catalog.get(menu.value)?.example);
      if (!step) return;
      this.#unfolded.add(step);
      this.#restructured([`${place}[${steps.push(step) - 1}]-summary`]);
    });
    return html("div", { class: "row adder" }, menu, add);
  }

  /** @type {(steps: Step[], index: number, place: string) => HTMLElement} */
  #tools(steps, index, place) {
    /** @type {(action: string, symbol: string, disabled: boolean, run: () => void) => HTMLElement} */
    const tool = (action, symbol, disabled, run) => {
      const label = `${action}: ${place}[${index}]`;
      const id = `${place}[${index}]-${symbol}`;
      return button(
        { id, class: "icon", "aria-label": label, title: action, disabled },
        symbol,
        run,
      );
    };
    /** @type {(action: string, symbol: string, to: number) => HTMLElement} */
    const mover = (action, symbol, to) =>
      tool(action, symbol, to < 0 || to >= steps.length, () => {
        [steps[index], steps[to]] = [steps[to], steps[index]];
        this.#restructured([`${place}[${to}]-${symbol}`, `${place}[${to}]-summary`]);
      });
    const remover = tool("Remove", "×", false, () => {
      steps.splice(index, 1);
      this.#restructured([`${place}[${index}]-summary`, `${place}-add`], "The step is removed.");
    });
    const movers = [mover("Move up", "↑", index - 1), mover("Move down", "↓", index + 1)];
    return html("div", { class: "tools" }, ...movers, remover);
  }

  /** @type {(step: Step, place: string) => HTMLElement} */
  #step(step, place) {
    // The JSON view lets anything in.
    const kind = this.#catalog.get(step?.type);
    const isSwitch = step?.type === "switch";
    const hasOptions = Array.isArray(step?.options) && step.options.every(Array.isArray);
    if (!kind || isSwitch !== hasOptions)
      return html("code", { class: "unknown" }, JSON.stringify(step));

    const line = html("span", { class: "digest" }, digest(step));
    const summary = html(
      "summary",
      { id: `${place}-summary` },
      html("b", {}, step.type),
      " ",
      line,
    );
    const details = html("details", {}, summary);
    // A preset may have thousands of controls, so a step gets its own when it is first opened.
    const fill = () => {
      if (details.lastChild !== summary) return;
      this.#filled.add(step);
      const body = isSwitch ? this.#options(step, place) : fieldControls(kind.fields, step, place);
      const help = html("p", { class: "hint" }, ...prose(kind.help));
      details.append(html("div", { class: "stack" }, help, ...body));
    };
    for (const type of ["click", "toggle", "unfold"]) details.addEventListener(type, fill);
    if (this.#filled.has(step)) fill();
    if (this.#unfolded.has(step)) unfold(details);
    onEdit(details, () => (line.textContent = digest(step)));
    details.addEventListener("toggle", () => this.#unfolded[details.open ? "add" : "delete"](step));
    return details;
  }

  /** @type {(step: Step, place: string) => HTMLElement[]} */
  #options(step, place) {
    /** @type {Step[][]} */
    const options = step.options;
    const weights = options.map((_, index) => {
      const label = `Weight of ${place}.options[${index}]`;
      const value = step.weights?.[index] ?? 1;
      return html("input", { type: "number", min: 0, step: "any", "aria-label": label, value });
    });
    const storeWeights = () => {
      const values = weights.map((input) => numberIn(input) ?? 1);
      assign(step, "weights", values.every((value) => value === 1) ? undefined : values);
    };

    const boxes = options.map((steps, index) => {
      const at = `${place}.options[${index}]`;
      weights[index].addEventListener("input", () => {
        storeWeights();
        edited(weights[index], { typed: true });
      });
      const remove = button(
        { class: "icon", "aria-label": `Remove: ${at}`, title: "Remove" },
        "×",
        () => {
          options.splice(index, 1);
          weights.splice(index, 1);
          storeWeights();
          this.#restructured([`${place}-option`], "The option is removed.");
        },
      );
      const name = `Option ${index + 1}`;
      const weight = html("label", { class: "row hint" }, "weight", weights[index]);
      return html(
        "div",
        { class: "option", role: "group", "aria-label": name, "data-place": at },
        html("div", { class: "row" }, html("b", {}, name), weight, remove),
        ...this.#pipeline(steps, at),
      );
    });

    const label = { id: `${place}-option`, class: "quiet", "aria-label": `Add option to ${place}` };
    const add = button(label, "Add option", () => {
      weights.push(html("input"));
      storeWeights();
      this.#restructured([`${place}.options[${options.push([]) - 1}]-add`]);
    });
    return [...boxes, add];
  }
}
