// The challenges page: enrol five sentences in the page's memory, and score each one that follows.

import { call, Latest } from "../api.js";
import { WatchwordChallenge } from "../challenge.js";
import { curlDrawer } from "../curl.js";
import { announce, byId, chip } from "../dom.js";
import { askBeforeLeaving } from "../kept.js";
import { clearLoss, showLoss } from "../notices.js";
import { drawSentences } from "../rhythm/chart.js";
import { showProgress } from "../rhythm/progress.js";
import { Trial } from "../rhythm/trial.js";
import { evidenceInWords, notCounted, unscored, VERDICTS } from "../rhythm/wording.js";

/** @import { Sample } from "../recorder.js" */
/** @import { Comparison } from "../rhythm/trial.js" */

const PATH = "v1/comparisons";
/** @type {Record<string, string>} */
const OUTCOMES = { accept: "passed", reject: "did not pass" };

const challenge = byId("challenge", WatchwordChallenge);
const languageMenu = byId("challenge-language", HTMLSelectElement);
const chart = byId("challenge-chart", HTMLElement);
const typingProblem = byId("challenge-problem", HTMLElement);
const textProblem = byId("text-problem", HTMLElement);
const serviceProblem = byId("challenges-problem", HTMLElement);
const showCurl = curlDrawer(byId("challenge-curl", HTMLElement), PATH);
const fetching = new Latest();
const comparison = new Latest();

/** @type {WeakMap<Sample, string>} */
const texts = new WeakMap();
let trial = new Trial();
let declined = false;

/** @param {Sample} sample */
const textOf = (sample) => texts.get(sample) ?? "";

const request = () => ({
  ...trial.request,
  enrollment_texts: trial.enrollment.map(textOf),
  probe_texts: trial.attempts.map(textOf),
});

function nextText() {
  challenge.text = "";
  fetching.runPatiently(
    async (signal) => {
      const path = `v1/challenge-text?language=${languageMenu.value}`;
      challenge.text = (await call("GET", path, { signal })).text;
      challenge.querySelector(".watchword-text")?.setAttribute("lang", languageMenu.value);
      textProblem.textContent = "";
      announce(`Type: ${challenge.text}`);
    },
    ({ message }) => (textProblem.textContent = message),
  );
}

export function loadChallenges() {
  if (!challenge.text) nextText();
}

/** Has the service count the sentences and score the attempts. */
function compare() {
  render();
  comparison.runPatiently(
    async (signal) => settle(await call("POST", PATH, { body: request(), signal })),
    ({ message }) => (serviceProblem.textContent = message),
  );
}

/** @param {Comparison} reply */
function settle(reply) {
  serviceProblem.textContent = "";
  trial.settle(reply);
  for (const { reason } of reply.skipped) typingProblem.textContent = notCounted(reason);
  render();
}

/** @returns {[decision: string, ...wording: string[]]} */
function verdict() {
  if (declined) return ["declined", ...VERDICTS.declined];
  if (trial.shown === null) return ["none", ...VERDICTS.none];
  const result = trial.results[trial.shown];
  if (!result) return ["waiting", ...VERDICTS.waiting];
  if ("reason" in result) return ["unscored", ...unscored(result.reason)];
  const [headline, consequence] = VERDICTS[result.decision];
  return [result.decision, headline, `${evidenceInWords(result.logRatio)} ${consequence}`];
}

function renderVerdict() {
  const [decision, headline, consequence] = verdict();
  byId("challenges-view", HTMLElement).dataset.decision = decision;
  byId("challenge-verdict", HTMLElement).textContent = headline;
  byId("challenge-verdict-text", HTMLElement).textContent = consequence;
}

function renderChart() {
  const { enrollment, attempts, shown } = trial;
  chart.hidden = enrollment.length === 0;
  byId("challenge-chart-hint", HTMLElement).hidden = !chart.hidden;
  if (chart.clientWidth === 0) return;
  drawSentences(chart, { textOf, enrollment, attempt: attempts[shown ?? -1] });
}

function renderAttempts() {
  const chips = trial.results.map((result, index) => {
    const outcome = "reason" in result ? "not scored" : OUTCOMES[result.decision];
    const attributes = { name: "answer", checked: index === trial.shown };
    return chip(attributes, `Try ${index + 1}: ${outcome}`, () => {
      [trial.shown, declined] = [index, false];
      renderChart();
      renderVerdict();
    });
  });
  byId("answers", HTMLElement).replaceChildren(...chips);
}

function render() {
  byId("enrol-stage", HTMLElement).hidden = trial.isFull;
  byId("answer-stage", HTMLElement).hidden = !trial.isFull;
  showProgress("challenge", trial, "sentences", "Type one more, then hand over.");
  renderChart();
  renderAttempts();
  renderVerdict();
  showCurl(trial.attempts.length ? request() : null);
}

/** @param {Trial} next */
function switchTo(next) {
  comparison.abort();
  [trial, declined] = [next, false];
  serviceProblem.textContent = typingProblem.textContent = "";
  if (trial.enrollment.length) compare();
  else render();
  nextText();
  challenge.focus();
}

challenge.addEventListener("typed", (event) => {
  const { text, sample } = /** @type {CustomEvent<{text: string, sample: Sample}>} */ (event)
    .detail;
  texts.set(sample, text);
  declined = false;
  typingProblem.textContent = "";
  clearLoss();
  if (trial.isFull) trial.attempt(sample);
  else if (trial.takes(sample)) trial.teach(sample);
  else typingProblem.textContent = notCounted("other_input");
  compare();
  nextText();
  challenge.focus();
});
challenge.addEventListener("declined", () => {
  [trial.shown, declined] = [null, true];
  render();
  nextText();
});
languageMenu.addEventListener("change", nextText);
byId("challenge-restart", HTMLButtonElement).addEventListener("click", () => {
  const dropped = trial;
  switchTo(new Trial());
  if (dropped.enrollment.length) showLoss("Your sentences are cleared.", () => switchTo(dropped));
});
// Drawing changes the chart's height, which the observer would report as a loop.
new ResizeObserver(() => requestAnimationFrame(renderChart)).observe(chart);
askBeforeLeaving(() => trial.enrollment.length > 0);
render();
