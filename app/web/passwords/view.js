// The password half: draws again whenever the recipe changes.

import { call, Latest } from "../api.js";
import { curlDrawer } from "../curl.js";
import { announce, button, byId } from "../dom.js";
import { setBatchVisible, showBatch } from "./batch.js";
import { readCatalog } from "./catalog.js";
import { setEstimateRecipe } from "./estimate.js";
import { clearPlacedProblem, placeProblem } from "./places.js";
import {
  canRedesign,
  readRecipe,
  recipeEvents,
  redesign,
  setUpRecipe,
  showDesign,
} from "./recipe.js";

const PATH = "v1/passwords";
const TYPING_PAUSE_MS = 250;

const card = byId("batch", HTMLElement);
const countMenu = byId("count", HTMLSelectElement);
const problem = byId("batch-problem", HTMLElement);
const showCurl = curlDrawer(byId("batch-curl", HTMLElement), PATH);
const drawing = new Latest();

let pause = 0;
let formIsLoaded = false;

/** @param {string} message */
function showProblem(message) {
  card.ariaBusy = null;
  setBatchVisible(false);
  setEstimateRecipe(null);
  showCurl(null);
  const note = placeProblem(message);
  if (note) {
    const show = button({ class: "link" }, "Show where", () => note.focus());
    problem.replaceChildren("The recipe needs a change. ", show);
  } else {
    problem.replaceChildren(message);
    announce(message);
  }
  if (canRedesign())
    problem.append(" ", button({ class: "link" }, "Design one that fits", redesign));
}

/** @param {AbortSignal} signal */
async function loadForm(signal) {
  const paths = ["openapi.json", "v1/presets", "v1/wordlists", "v1/corpora", "v1/texts"];
  const [openapi, { presets }, { builtin, wordlists }, { corpora }, { texts }] = await Promise.all(
    paths.map((path) => call("GET", path, { signal })),
  );
  /** @type {(items: Record<string, string>[], field: string) => string[]} */
  const each = (items, field) => items.map((item) => item[field]);
  const suggestions = {
    list: each([...builtin, ...wordlists], "id"),
    corpus: each(corpora, "name"),
    text_id: each(texts, "id"),
  };
  setUpRecipe(presets, readCatalog(openapi, suggestions));
  formIsLoaded = true;
}

/** @param {AbortSignal} signal */
async function drawBatch(signal) {
  if (!formIsLoaded) await loadForm(signal);
  const recipe = readRecipe();
  const body = { ...recipe, count: Number(countMenu.value) };
  const batch = await call("POST", PATH, { body, signal });
  const { tree } = await call("POST", "v1/pipelines/describe", { body: recipe, signal });
  clearPlacedProblem();
  problem.replaceChildren();
  showDesign(batch.pipeline);
  showBatch(batch, tree);
  showCurl(body);
  setEstimateRecipe(recipe);
  card.ariaBusy = null;
}

function draw() {
  card.ariaBusy = "true";
  drawing.run(drawBatch, showProblem);
}

/** Starts with a new key, whose app has word lists and texts of its own. */
export function loadPasswords() {
  formIsLoaded = false;
  draw();
}

recipeEvents.addEventListener("change", () => {
  drawing.abort();
  card.ariaBusy = "true";
  setEstimateRecipe(null);
  clearTimeout(pause);
  pause = setTimeout(draw, TYPING_PAUSE_MS);
});
// A problem has to find its place again in the other view.
recipeEvents.addEventListener("toggle", () => problem.hasChildNodes() && draw());
byId("draw", HTMLButtonElement).addEventListener("click", draw);
countMenu.addEventListener("change", draw);
