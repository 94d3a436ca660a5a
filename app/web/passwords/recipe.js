// The form that holds the recipe: a preset or a pipeline, and what the site demands.

import { Problem } from "../api.js";
import { byId, chip } from "../dom.js";
import { Builder } from "./builder.js";
import { numberIn } from "./fields.js";

/** @import { Catalog, Step } from "./catalog.js" */
/** @typedef {{name: string, pipeline: Step[]}} Preset */
/** @typedef {{label: string, hint: string, preset?: Preset}} Choice */

/** @type {Choice} */
const AUTOMATIC = {
  label: "Automatic",
  hint: "Watchword designs a pipeline for the site's rules: words where they fit, else characters.",
};
/** @type {Choice} */
const CUSTOM = {
  label: "Your own",
  hint: "Each step takes the string so far and returns a new one.",
};

const stepsView = byId("steps", HTMLElement);
const jsonView = byId("json-view", HTMLElement);
const jsonInput = byId("json", HTMLTextAreaElement);
const jsonToggle = byId("json-toggle", HTMLButtonElement);
const rulesInput = byId("rules", HTMLTextAreaElement);
const excludeInput = byId("exclude", HTMLInputElement);
const minBitsInput = byId("min-bits", HTMLInputElement);

/** @type {Map<Choice, HTMLLabelElement>} */
let chips = new Map();
let choice = AUTOMATIC;
/** @type {Step[]} What the builder and the JSON view show. */
let steps = [];
/** @type {Step[]} The user's own pipeline, which a look at a preset must not lose. */
let ownSteps = [];
let jsonProblem = "";
/** @type {Builder | undefined} */
let builder;

/** Fires `change` when the recipe has changed, and `toggle` between the steps and the JSON. */
export const recipeEvents = new EventTarget();

const changed = () => recipeEvents.dispatchEvent(new Event("change"));

function renderSteps() {
  jsonProblem = "";
  jsonInput.value = `[\n${steps.map((step) => `  ${JSON.stringify(step)}`).join(",\n")}\n]`;
  builder?.show(steps);
}

/** @param {Choice} next */
function markChoice(next) {
  choice = next;
  const radio = chips.get(next)?.control;
  if (radio instanceof HTMLInputElement) radio.checked = true;
  byId("preset-hint", HTMLElement).textContent = next.hint;
}

/** @param {Choice} next */
function choose(next) {
  markChoice(next);
  steps = next === CUSTOM ? ownSteps : structuredClone(next.preset?.pipeline ?? []);
  renderSteps();
  changed();
}

function stepsEdited() {
  ownSteps = steps;
  markChoice(CUSTOM);
  changed();
}

function readJson() {
  try {
    const parsed = JSON.parse(jsonInput.value);
    if (!Array.isArray(parsed)) throw new SyntaxError("a pipeline is a list of steps, in [ ]");
    steps = parsed;
    jsonProblem = "";
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    jsonProblem = `pipeline: ${error.message}`;
  }
  stepsEdited();
}

function toggleJson() {
  if (jsonProblem) {
    // The steps could show only the last JSON that parsed, and what was typed since would be lost.
    jsonInput.focus();
    return;
  }
  const asJson = jsonView.hidden;
  jsonToggle.ariaPressed = String(asJson);
  jsonView.hidden = !asJson;
  stepsView.hidden = asJson;
  renderSteps();
  recipeEvents.dispatchEvent(new Event("toggle"));
}

/**
 * @param {Preset[]} presets
 * @param {Catalog} catalog
 */
export function setUpRecipe(presets, catalog) {
  builder = new Builder(stepsView, catalog);
  const hint = "Open a step to change it, and the pipeline becomes your own.";
  const named = presets.map((preset) => ({ label: preset.name, hint, preset }));
  chips = new Map(
    [AUTOMATIC, ...named, CUSTOM].map((option) => [
      option,
      chip({ name: "preset" }, option.label, () => choose(option)),
    ]),
  );
  byId("presets", HTMLElement).replaceChildren(...chips.values());
  markChoice(choice === CUSTOM ? CUSTOM : AUTOMATIC);
  renderSteps();
}

/**
 * The recipe as the API takes it.
 * @throws {Problem} If the JSON view does not parse.
 */
export function readRecipe() {
  if (jsonProblem) throw new Problem(jsonProblem);
  return {
    preset: choice.preset?.name,
    pipeline: choice === CUSTOM ? steps : undefined,
    rules: rulesInput.value.trim() ? rulesInput.value : undefined,
    exclude: excludeInput.value || undefined,
    min_bits: numberIn(minBitsInput),
  };
}

/**
 * Shows what the service designed, if it was left to.
 * @param {Step[]} pipeline As run.
 */
export function showDesign(pipeline) {
  if (choice !== AUTOMATIC || JSON.stringify(pipeline) === JSON.stringify(steps)) return;
  steps = pipeline;
  renderSteps();
}

/** Whether a pipeline was chosen that the service could replace with one made for the demands. */
export const canRedesign = () =>
  choice !== AUTOMATIC && Boolean(rulesInput.value || minBitsInput.value);

export function redesign() {
  choose(AUTOMATIC);
  chips.get(AUTOMATIC)?.control?.focus({ preventScroll: true });
}

stepsView.addEventListener("input", stepsEdited);
jsonInput.addEventListener("input", readJson);
jsonToggle.addEventListener("click", toggleJson);
for (const input of [rulesInput, excludeInput, minBitsInput])
  input.addEventListener("input", changed);
for (const example of byId("rule-examples", HTMLElement).querySelectorAll("button")) {
  example.addEventListener("click", () => {
    rulesInput.value = example.value;
    changed();
  });
}
