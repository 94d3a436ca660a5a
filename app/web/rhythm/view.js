// The typing half: enrol in the page's memory, and score attempts with a route that stores nothing.

import { call, Latest } from "../api.js";
import { curlDrawer } from "../curl.js";
import { announce, byId, chip, html } from "../dom.js";
import { percent } from "../format.js";
import { drawRhythm } from "./chart.js";
import { typingEntry } from "./entry.js";
import { posterior, priorSlider, showVerdict } from "./verdict.js";

/** @import { Sample } from "../recorder.js" */

const PATH = "v1/comparisons";
const REQUIRED_TYPINGS = 5;

const phraseInput = byId("phrase", HTMLInputElement);
const chart = byId("chart", HTMLElement);
const attemptChips = byId("attempts", HTMLElement);
const showCurl = curlDrawer(byId("comparison-curl", HTMLElement), PATH);
const comparison = new Latest();

/** @type {Sample[]} */
let enrollment = [];
/** @type {Sample[]} */
let attempts = [];
/** @type {(number | null)[]} One for each attempt whose reply has come. */
let logRatios = [];
let shownAttempt = 0;

const phrase = () => phraseInput.value.trim();

const teach = typingEntry("teach", phrase, (sample) => {
  enrollment.push(sample);
  render();
  if (enrollment.length === REQUIRED_TYPINGS) attempt.input.focus();
  if (attempts.length) compare();
});

const attempt = typingEntry("try", phrase, (sample) => {
  shownAttempt = attempts.push(sample) - 1;
  render();
  compare();
});

/** Scores every attempt, as a longer enrolment changes the earlier ones too. */
function compare() {
  const body = { enrollment, probes: attempts };
  showCurl(body);
  comparison.run(
    async (signal) => {
      logRatios = (await call("POST", PATH, { body, signal })).log_likelihood_ratios;
      renderAttempts();
      announce(showVerdict(logRatios[shownAttempt]));
    },
    (message) => (attempt.problem.textContent = message),
  );
}

function renderProgress() {
  const count = enrollment.length;
  const dots = Array.from({ length: Math.max(count, REQUIRED_TYPINGS) }, (_, index) =>
    html("span", { class: index < count && "done" }),
  );
  byId("teach-dots", HTMLElement).replaceChildren(...dots);
  byId("teach-status", HTMLElement).textContent =
    count < REQUIRED_TYPINGS
      ? `${count} of ${REQUIRED_TYPINGS} typings`
      : `Ready, with ${count} typings. More make it surer.`;
  attempt.input.disabled = count < REQUIRED_TYPINGS;
}

function renderChart() {
  chart.hidden = enrollment.length === 0;
  byId("chart-hint", HTMLElement).hidden = !chart.hidden;
  if (chart.clientWidth === 0) return;
  drawRhythm(chart, { phrase: phrase(), enrollment, attempt: attempts[shownAttempt] });
}

function renderAttempts() {
  const chips = logRatios.map((logRatio, index) => {
    const label = `Try ${index + 1}: ${logRatio === null ? "not scored" : percent(posterior(logRatio))}`;
    return chip({ name: "attempt", checked: index === shownAttempt }, label, () => {
      shownAttempt = index;
      renderChart();
      announce(showVerdict(logRatios[index]));
    });
  });
  attemptChips.replaceChildren(...chips);
}

function render() {
  renderProgress();
  renderChart();
  renderAttempts();
  showVerdict(logRatios[shownAttempt]);
}

function startOver() {
  comparison.abort();
  enrollment = [];
  attempts = [];
  logRatios = [];
  teach.clear();
  attempt.clear();
  showCurl(null);
  render();
}

phraseInput.addEventListener("input", startOver);
phraseInput.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  teach.input.focus();
});
byId("restart", HTMLButtonElement).addEventListener("click", () => {
  startOver();
  teach.input.focus();
});
priorSlider.addEventListener("input", () => {
  renderAttempts();
  showVerdict(logRatios[shownAttempt]);
});
// Drawing changes the chart's height, which the observer would report as a loop.
new ResizeObserver(() => requestAnimationFrame(renderChart)).observe(chart);
startOver();
