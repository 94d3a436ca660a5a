// Prior, evidence and posterior. The service gives the evidence; Bayes' rule is one addition.

import { byId, svg } from "../dom.js";
import { percent } from "../format.js";
import { evidenceInWords, timesAsLikely, unscored, VERDICTS } from "./wording.js";

/** @import { Score } from "./trial.js" */
/** @typedef {Score | {reason: string} | "none" | "waiting" | "refused"} Result */

/** The service's own default, which the policy may raise. */
const THRESHOLD = 0.5;
const SCALE_TICKS = [0.01, 0.1, 0.5, 0.9, 0.99];
/** The log-odds at either end of the scale. */
const SCALE_END = 7;

export const priorSlider = byId("prior", HTMLInputElement);

const prior = () => priorSlider.valueAsNumber / 100;

/** @param {number} probability */
const logit = (probability) => Math.log(probability / (1 - probability));

/**
 * The chance that the typist is the owner, at the slider's prior.
 * @param {number} logRatio The natural log of the likelihood ratio.
 */
export const posterior = (logRatio) => 1 / (1 + Math.exp(-logit(prior()) - logRatio));

/** @param {Score} [score] */
const threshold = (score) => Math.max(THRESHOLD, score ? posterior(score.leastLogRatio) : 0);

/**
 * The evidence as a move from the prior. In log-odds its length is the same for every prior.
 * @param {Score} [score]
 */
function oddsScale(score) {
  /** @param {number} logOdds */
  const x = (logOdds) => `${50 + 48 * Math.min(Math.max(logOdds / SCALE_END, -1), 1)}%`;
  const from = x(logit(prior()));
  const cut = x(logit(threshold(score)));
  const scale = svg(
    "svg",
    { width: "100%", height: 64 },
    svg("rect", { class: "zone attempt", width: cut, y: 22, height: 20 }),
    svg("rect", { class: "zone owner", x: cut, width: "100%", y: 22, height: 20 }),
    svg("text", { class: "tick middle", x: from, y: 15 }, "Prior"),
    ...SCALE_TICKS.map((tick) =>
      svg("text", { class: "tick middle", x: x(logit(tick)), y: 58 }, percent(tick)),
    ),
  );
  if (score) {
    const to = x(logit(prior()) + score.logRatio);
    scale.append(
      svg("line", { class: "move", x1: from, x2: to, y1: 32, y2: 32 }),
      svg("circle", { class: "posterior", cx: to, cy: 32, r: 8 }),
    );
  }
  scale.append(svg("circle", { class: "prior", cx: from, cy: 32, r: 5 }));
  return scale;
}

/**
 * @param {Result} result
 * @returns {[decision: string, ...wording: string[]]}
 */
function decide(result) {
  if (typeof result === "string") return [result, ...VERDICTS[result]];
  if ("reason" in result) return ["unscored", ...unscored(result.reason)];
  const decision = posterior(result.logRatio) >= threshold(result) ? "accept" : "reject";
  return [decision, ...VERDICTS[decision]];
}

/** @param {Score} [score] */
function figures(score) {
  if (!score) {
    return {
      "evidence-value": "–",
      "evidence-text": "How much likelier the typing is from you than from someone else.",
      "posterior-value": "–",
      "posterior-text": `The chance that it is you. To pass takes at least ${percent(THRESHOLD)}.`,
    };
  }
  const { logRatio } = score;
  const why = threshold(score) > THRESHOLD ? ", so that at most one other person in ten does" : "";
  return {
    "evidence-value": `Odds ${logRatio >= 0 ? "×" : "÷"} ${timesAsLikely(logRatio)}`,
    "evidence-text": `${evidenceInWords(logRatio)} Log-likelihood ratio ${logRatio.toFixed(2)}.`,
    "posterior-value": percent(posterior(logRatio)),
    "posterior-text":
      "The chance that it is you. " +
      `The default policy passes it from ${percent(threshold(score))} up${why}.`,
  };
}

/**
 * @param {Result} result
 * @returns {string} The verdict in a sentence or two.
 */
export function showVerdict(result) {
  const score = typeof result === "object" && "logRatio" in result ? result : undefined;
  const [decision, headline, consequence] = decide(result);
  const texts = {
    "verdict-title": headline,
    "verdict-text": consequence,
    "prior-value": percent(prior()),
    ...figures(score),
  };
  for (const [id, text] of Object.entries(texts)) byId(id, HTMLElement).textContent = text;
  byId("rhythm-view", HTMLElement).dataset.decision = decision;
  byId("odds-scale", HTMLElement).replaceChildren(oddsScale(score));

  const figure = score ? `posterior ${texts["posterior-value"]}` : "no posterior";
  priorSlider.ariaValueText = `${texts["prior-value"]}, ${figure}`;
  return `${headline}: ${figure}. ${consequence}`;
}
