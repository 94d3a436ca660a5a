// The strength card and the plot, which only ever show the estimate of the recipe in the form.

import { fetchFile, Latest, patiently } from "../api.js";
import { curlDrawer } from "../curl.js";
import { announce, byId, html } from "../dom.js";
import { keepChoice } from "../kept.js";
import { collisions, estimateFigures } from "./figures.js";
import {
  cancelUnwanted,
  currentOrder,
  dropOrder,
  ESTIMATES,
  follow,
  placeOrder,
  takeUp,
} from "./job.js";

/** @import { Problem } from "../api.js" */
/** @import { Order } from "./job.js" */

const INVITATION =
  "Measure the recipe to see its entropies, how long attackers would need, and the plot.";

const measureButton = byId("measure", HTMLButtonElement);
const samplesMenu = byId("samples", HTMLSelectElement);
const hint = byId("estimate-hint", HTMLElement);
const running = byId("estimate-running", HTMLElement);
const result = byId("estimate-result", HTMLElement);
const problem = byId("estimate-problem", HTMLElement);
const plotProblem = byId("plot-problem", HTMLElement);
const showCurl = curlDrawer(byId("estimate-curl", HTMLElement), ESTIMATES);
const measurement = new Latest();
const downloading = new Latest();

/** @type {{preset?: string} | null | undefined} */
let recipe;
let recipeWorks = false;
/** @type {string[]} */
const blobUrls = [];
/** @type {Map<string, Order>} What has been measured, by its recipe as JSON. */
const measured = new Map();

/** @type {(a: unknown, b: unknown) => boolean} */
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const plotPath = () => `${ESTIMATES}/${currentOrder()?.id}/plot.svg`;

function renderControls() {
  const isRunning = !running.hidden;
  measureButton.textContent = isRunning ? "Cancel" : "Measure";
  measureButton.disabled = !isRunning && !recipeWorks;
  samplesMenu.disabled = isRunning;
  showCurl(recipeWorks ? { ...recipe, samples: Number(samplesMenu.value) } : null);
}

/** @param {"idle" | "running" | "finished"} stage */
function setStage(stage) {
  hint.hidden = stage !== "idle";
  byId("plot-card", HTMLElement).hidden = stage !== "finished";
  running.hidden = stage !== "running";
  problem.textContent = plotProblem.textContent = "";
  renderControls();
}

/** @param {{status: string, progress: number}} job */
function showProgress({ status, progress }) {
  problem.textContent = "";
  byId("progress", HTMLProgressElement).value = progress;
  const text = status === "queued" ? "Queued" : `${Math.floor(100 * progress)}%`;
  byId("progress-text", HTMLElement).textContent = text;
}

/** @param {Problem} cause */
function showProblem({ message }) {
  if (problem.textContent !== message) problem.textContent = message;
}

/**
 * A link to the service would not carry the key, so the plot is fetched and kept in the page.
 * @param {string} path
 * @param {AbortSignal} signal
 */
async function blobUrl(path, signal) {
  const url = URL.createObjectURL(await fetchFile(path, signal));
  blobUrls.push(url);
  return url;
}

/** @param {AbortSignal} signal */
async function download(signal) {
  const href = await blobUrl(plotPath(), signal);
  plotProblem.textContent = "";
  html("a", { href, download: `strength-${recipe?.preset ?? "recipe"}.svg` }).click();
}

/** @param {string} [why] Why there is nothing to see. */
function reset(why = "") {
  measurement.abort();
  downloading.abort();
  dropOrder();
  for (const url of blobUrls.splice(0)) URL.revokeObjectURL(url);
  result.replaceChildren();
  hint.textContent = `${why} ${INVITATION}`.trim();
  setStage("idle");
}

/** @param {Order} order */
function measure(order) {
  samplesMenu.value = String(order.samples);
  showProgress({ status: "queued", progress: 0 });
  setStage("running");
  measurement.run(
    async (signal) => {
      const job = await follow(order, showProgress, showProblem, signal);
      measured.set(JSON.stringify(order.recipe), order);
      result.replaceChildren(...estimateFigures(job.result));
      const fetchPlot = () => blobUrl(`${plotPath()}?summary=false`, signal);
      byId("plot", HTMLImageElement).src = await patiently(fetchPlot, showProblem, signal);
      byId("collisions", HTMLElement).textContent = collisions(job.result);
      setStage("finished");
      announce("The strength is measured.");
    },
    (cause) => {
      // The order may be older than the service keeps estimates, or than this key.
      const isGone = cause.status === 404;
      measured.delete(JSON.stringify(order.recipe));
      reset(isGone ? "The service no longer has the last estimate." : "");
      if (!isGone) showProblem(cause);
    },
  );
}

/**
 * Takes up the recipe's own estimate after a reload or a look at another, and drops any other recipe's.
 * @param {object | null} next `null` while the form holds no recipe.
 */
export function setEstimateRecipe(next) {
  if (recipe !== undefined && same(next, recipe)) return;
  recipe = next;
  recipeWorks = false;
  const order = currentOrder();
  if (order && same(order.recipe, next)) measure(order);
  else {
    const wasRunning = order && !order.ended;
    reset(wasRunning ? "The recipe changed, so its estimate was stopped." : "");
    const earlier = measured.get(JSON.stringify(next));
    if (earlier) measure(takeUp(earlier));
  }
  cancelUnwanted();
}

/** @param {boolean} works Whether the service draws from the recipe. */
export function setRecipeWorks(works) {
  recipeWorks = works;
  renderControls();
}

measureButton.addEventListener("click", ({ detail: clicks }) => {
  // The first click of a double click has turned the button into its opposite.
  if (clicks > 1) return;
  const cancelling = !running.hidden;
  reset();
  if (cancelling) announce("Cancelled.");
  else if (recipe) measure(placeOrder(recipe, Number(samplesMenu.value)));
});
byId("download", HTMLButtonElement).addEventListener("click", () => {
  downloading.runPatiently(download, ({ message }) => (plotProblem.textContent = message));
});
keepChoice(samplesMenu);
samplesMenu.addEventListener("change", () => {
  problem.textContent = "";
  renderControls();
});
