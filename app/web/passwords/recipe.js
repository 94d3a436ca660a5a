// The form that holds the recipe: a preset or a pipeline, and what the site demands.

import { Problem } from "../api.js";
import { announce, byId } from "../dom.js";
import { clearLoss, showLoss } from "../notices.js";
import { Builder } from "./builder.js";
import { AUTOMATIC, focusChoice, markChoice, OWN, presetNamed, setUpChoices } from "./choices.js";
import { hasDemands, readDemands, renderDemands } from "./demands.js";
import { clearDraft, commit, draft, draftStatus, redo, takeDisplaced, undo } from "./draft.js";
import { onEdit } from "./edits.js";
import { readWishes, renderList, renderWishes } from "./wishes.js";

/** @import { Catalog, Step } from "./catalog.js" */
/** @import { Preset } from "./choices.js" */
/** @import { Draft } from "./draft.js" */
/** @import { Edit } from "./edits.js" */

const FIRST_PRESET = "sentence";

const stepsView = byId("steps", HTMLElement);
const jsonView = byId("json-view", HTMLElement);
const jsonInput = byId("json", HTMLTextAreaElement);
const jsonToggle = byId("json-toggle", HTMLButtonElement);
const undoButton = byId("undo", HTMLButtonElement);
const redoButton = byId("redo", HTMLButtonElement);
const clearButton = byId("clear-recipe", HTMLButtonElement);

/** @type {Step[]} What the builder and the JSON view show. */
let steps = [];
/** Whose steps those are. */
let shownChoice = "";
/** Whether the offer to bring work back outlasts further edits. */
let offerLasts = false;
/** @type {Builder | undefined} */
let builder;

/** Fires `change` when the recipe has changed, and `toggle` between the steps and the JSON. */
export const recipeEvents = new EventTarget();

/** Until the user chooses, they see a preset, and then a design once the site demands anything. */
const choice = () => draft.choice ?? (hasDemands() ? AUTOMATIC : FIRST_PRESET);
const brokenJson = () => (choice() === OWN ? draft.brokenJson : null);

/** @param {boolean} asJson */
function setJsonView(asJson) {
  jsonToggle.ariaPressed = String(asJson);
  jsonView.hidden = !asJson;
  stepsView.hidden = asJson;
}

function renderSteps() {
  const lines = steps.map((step) => `  ${JSON.stringify(step)}`);
  jsonInput.value = brokenJson() ?? `[\n${lines.join(",\n")}\n]`;
  if (brokenJson() !== null) setJsonView(true);
  builder?.show(steps, { keepFolds: shownChoice === choice() });
  shownChoice = choice();
}

function renderChoice() {
  steps = choice() === OWN ? draft.steps : structuredClone(presetNamed(choice())?.pipeline ?? []);
  renderSteps();
}

function renderStatus() {
  const { canUndo, canRedo, isBlank, isKept } = draftStatus();
  undoButton.disabled = !canUndo;
  redoButton.disabled = !canRedo;
  clearButton.disabled = isBlank;
  byId("kept-note", HTMLElement).textContent = isKept
    ? "The recipe is kept in this browser."
    : "The recipe is too large to keep, so a reload would lose it. Upload long texts instead.";
  renderWishes(choice() === AUTOMATIC);
  markChoice(choice());
}

/**
 * @param {string} [loss]
 * @param {Partial<Draft>} [own] The user's steps, if an edited preset took their place.
 */
function changed(loss, own) {
  renderStatus();
  const newer = takeDisplaced();
  if (newer) offerBack("That took the place of newer work from another tab.", newer);
  else if (own) offerBack("This is now your own pipeline, in place of the one that you had.", own);
  else if (loss) {
    offerLasts = false;
    showLoss(loss, () => travel(undo));
  } else if (!offerLasts) clearLoss();
  recipeEvents.dispatchEvent(new Event("change"));
}

/**
 * Shows another draft.
 * @param {() => void} move
 * @param {string} [loss]
 */
function travel(move, loss) {
  move();
  offerLasts = false;
  renderChoice();
  renderDemands();
  renderList();
  changed(loss);
}

/** @param {string} next */
function choose(next) {
  draft.choice = next;
  commit();
  offerLasts = false;
  renderChoice();
  changed();
}

/** @type {(message: string, work: Partial<Draft>) => void} */
function offerBack(message, work) {
  offerLasts = true;
  showLoss(message, () =>
    travel(() => {
      Object.assign(draft, work, work.steps && { choice: OWN });
      commit();
    }),
  );
}

/**
 * Makes the steps on show the user's own.
 * @param {Edit} edit
 * @param {EventTarget | null} control
 * @param {string | null} [json] What was typed, if it does not parse.
 */
function stepsEdited({ typed, loss }, control, json = null) {
  const own = { steps: draft.steps, brokenJson: draft.brokenJson };
  const replacesOwn = choice() !== OWN && (own.steps.length > 0 || own.brokenJson !== null);
  Object.assign(draft, { choice: OWN, steps, brokenJson: json });
  shownChoice = OWN;
  commit(typed ? control : null);
  changed(loss, replacesOwn ? own : undefined);
}

/** @type {(edit: Edit, control: EventTarget | null) => void} */
function demandsEdited({ typed, loss }, control) {
  commit(typed ? control : null);
  if (choice() !== shownChoice) renderChoice();
  changed(loss);
}

/**
 * @param {string} json
 * @returns {Step[]}
 * @throws {Problem} If it is no list.
 */
function parseSteps(json) {
  try {
    const parsed = JSON.parse(json);
    if (Array.isArray(parsed)) return parsed;
    throw new SyntaxError("a pipeline is a list of steps, in [ ]");
  } catch (error) {
    throw error instanceof SyntaxError ? new Problem(`pipeline: ${error.message}`) : error;
  }
}

function jsonEdited() {
  let broken = null;
  try {
    steps = parseSteps(jsonInput.value);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    broken = jsonInput.value;
  }
  stepsEdited({ typed: true }, jsonInput, broken);
}

function toggleJson() {
  if (brokenJson() !== null) {
    // The steps could show only the last JSON that parsed, and what was typed since would be lost.
    jsonInput.focus();
    return;
  }
  setJsonView(Boolean(jsonView.hidden));
  renderSteps();
  recipeEvents.dispatchEvent(new Event("toggle"));
}

/**
 * @param {Preset[]} presets
 * @param {Catalog} catalog
 */
export function setUpRecipe(presets, catalog) {
  builder = new Builder(stepsView, catalog);
  setUpChoices(presets, choose);
  renderChoice();
  renderDemands();
  renderList();
  renderStatus();
}

/**
 * The recipe as the API takes it.
 * @throws {Problem} If the JSON view does not parse.
 */
export function readRecipe() {
  const json = brokenJson();
  const source =
    choice() === OWN
      ? { pipeline: json === null ? structuredClone(steps) : parseSteps(json) }
      : choice() === AUTOMATIC
        ? readWishes()
        : { preset: choice() };
  return { ...source, ...readDemands() };
}

/**
 * Shows what the service designed, if it was left to.
 * @param {Step[]} pipeline As run; empty if there is no design.
 */
export function showDesign(pipeline) {
  if (choice() !== AUTOMATIC || JSON.stringify(pipeline) === JSON.stringify(steps)) return;
  steps = pipeline;
  renderSteps();
}

/** Whether a pipeline was chosen that the service could replace with one made for the demands. */
export const canRedesign = () => choice() !== AUTOMATIC && hasDemands();

export function redesign() {
  choose(AUTOMATIC);
  focusChoice();
}

onEdit(stepsView, stepsEdited);
onEdit(byId("demands", HTMLElement), demandsEdited);
onEdit(byId("wishes", HTMLElement), () => choose(AUTOMATIC));
jsonInput.addEventListener("input", jsonEdited);
jsonToggle.addEventListener("click", toggleJson);
undoButton.addEventListener("click", () => travel(undo));
redoButton.addEventListener("click", () => travel(redo));
clearButton.addEventListener("click", () => travel(clearDraft, "The recipe is cleared."));
addEventListener("keydown", (event) => {
  // A text field has an undo of its own.
  const inText = document.activeElement?.matches(":read-write");
  const isUndo = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
  if (!isUndo || inText || undoButton.closest("[hidden]")) return;
  event.preventDefault();
  const [control, move] = event.shiftKey ? [redoButton, redo] : [undoButton, undo];
  if (control.disabled) return;
  travel(move);
  announce(event.shiftKey ? "Redone." : "Undone.");
});
renderDemands();
