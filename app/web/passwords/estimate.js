// Runs an estimate as a job: starts it, follows its progress, and cancels it when it is not wanted.

import { call, Latest, Problem, send } from "../api.js";
import { curlDrawer } from "../curl.js";
import { announce, byId, html } from "../dom.js";
import { collisions, estimateFigures } from "./figures.js";

const PATH = "v1/estimates";
const POLL_MS = 300;

const measureButton = byId("measure", HTMLButtonElement);
const samplesMenu = byId("samples", HTMLSelectElement);
const running = byId("estimate-running", HTMLElement);
const progressBar = byId("progress", HTMLProgressElement);
const result = byId("estimate-result", HTMLElement);
const problem = byId("estimate-problem", HTMLElement);
const showCurl = curlDrawer(byId("estimate-curl", HTMLElement), PATH);
const measurement = new Latest();

/** @type {object | null} */
let recipe = null;
let plotPath = "";
/** @type {string[]} */
const blobUrls = [];

const request = () => ({ ...recipe, samples: Number(samplesMenu.value) });

/** @param {"idle" | "running" | "finished"} stage */
function setStage(stage) {
  byId("estimate-hint", HTMLElement).hidden = stage !== "idle";
  byId("plot-card", HTMLElement).hidden = stage !== "finished";
  running.hidden = stage !== "running";
  measureButton.textContent = stage === "running" ? "Cancel" : "Measure";
}

/** @param {{status: string, progress: number}} job */
function showProgress({ status, progress }) {
  progressBar.value = progress;
  const text = status === "queued" ? "Queued" : `${Math.floor(100 * progress)}%`;
  byId("progress-text", HTMLElement).textContent = text;
}

/**
 * @param {AbortSignal} signal Cancels the job.
 * @throws {Problem} Unless the job succeeds.
 */
async function finishedJob(signal) {
  // Not abortable: only the reply says which job there is to cancel.
  let job = await call("POST", PATH, { body: request() });
  while (job.status === "queued" || job.status === "running") {
    if (signal.aborted) await send("DELETE", `${PATH}/${job.id}`);
    signal.throwIfAborted();
    showProgress(job);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    job = await call("GET", `${PATH}/${job.id}`);
  }
  if (job.status !== "succeeded") throw new Problem(job.error ?? `The estimate was ${job.status}.`);
  return job;
}

/**
 * A link to the service would not carry the key, so the plot is fetched and kept in the page.
 * @param {string} path
 * @param {AbortSignal} signal
 */
async function blobUrl(path, signal) {
  const url = URL.createObjectURL(await (await send("GET", path, { signal })).blob());
  blobUrls.push(url);
  return url;
}

/** @param {AbortSignal} signal */
async function download(signal) {
  html("a", { href: await blobUrl(plotPath, signal), download: "strength.svg" }).click();
}

/** @param {AbortSignal} signal */
async function measure(signal) {
  showProgress({ status: "queued", progress: 0 });
  setStage("running");
  const job = await finishedJob(signal);
  showProgress(job);
  result.replaceChildren(...estimateFigures(job.result));
  plotPath = `${PATH}/${job.id}/plot.svg`;
  byId("plot", HTMLImageElement).src = await blobUrl(`${plotPath}?summary=false`, signal);
  byId("collisions", HTMLElement).textContent = collisions(job.result);
  setStage("finished");
  announce("The strength is measured.");
}

/** @param {string} message */
function reset(message = "") {
  measurement.abort();
  for (const url of blobUrls.splice(0)) URL.revokeObjectURL(url);
  result.replaceChildren();
  problem.textContent = message;
  setStage("idle");
}

/**
 * Drops the figures of the last recipe, which must never stand beside another's passwords.
 * @param {object | null} next `null` while there is no recipe that works.
 */
export function setEstimateRecipe(next) {
  if (next && JSON.stringify(next) === JSON.stringify(recipe)) return;
  recipe = structuredClone(next);
  reset();
  measureButton.disabled = recipe === null;
  showCurl(recipe && request());
}

measureButton.addEventListener("click", () => {
  const cancelling = !running.hidden;
  reset();
  if (cancelling) announce("Cancelled.");
  else measurement.run(measure, reset);
});
byId("download", HTMLButtonElement).addEventListener("click", () => {
  measurement.run(download, (message) => (problem.textContent = message));
});
samplesMenu.addEventListener("change", () => showCurl(recipe && request()));
