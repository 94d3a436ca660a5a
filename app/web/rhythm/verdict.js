// Prior, evidence and posterior. The service gives the evidence; Bayes' rule is one addition.

import { byId, svg } from "../dom.js";
import { magnitude, percent } from "../format.js";

/** The service's own default. */
const THRESHOLD = 0.5;
const SCALE_TICKS = [0.01, 0.1, 0.5, 0.9, 0.99];
/** The log-odds at either end of the scale. */
const SCALE_END = 7;

const WORDING = {
  waiting: ["No verdict yet", "It takes your rhythm, and then an attempt."],
  inconclusive: [
    "Not scored",
    "Too many timings are missing, or they look machine-made. A login would ask for another factor.",
  ],
  accept: ["That looks like you", "A login would go through."],
  reject: ["That may not be you", "A login would ask for another factor."],
};

export const priorSlider = byId("prior", HTMLInputElement);

const prior = () => priorSlider.valueAsNumber / 100;

/** @param {number} probability */
const logit = (probability) => Math.log(probability / (1 - probability));

/**
 * The chance that the typist is the owner, at the slider's prior.
 * @param {number} logRatio The natural log of the likelihood ratio.
 */
export const posterior = (logRatio) => 1 / (1 + Math.exp(-logit(prior()) - logRatio));

/**
 * The evidence as a move from the prior. In log-odds its length is the same for every prior.
 * @param {number | null | undefined} logRatio
 */
function oddsScale(logRatio) {
  /** @param {number} logOdds */
  const x = (logOdds) => `${50 + 48 * Math.min(Math.max(logOdds / SCALE_END, -1), 1)}%`;
  const from = x(logit(prior()));
  const scale = svg(
    "svg",
    { width: "100%", height: 64 },
    svg("rect", { class: "zone attempt", width: "50%", y: 22, height: 20 }),
    svg("rect", { class: "zone owner", x: "50%", width: "50%", y: 22, height: 20 }),
    svg("text", { class: "tick middle", x: from, y: 15 }, "Prior"),
    ...SCALE_TICKS.map((tick) =>
      svg("text", { class: "tick middle", x: x(logit(tick)), y: 58 }, percent(tick)),
    ),
  );
  if (typeof logRatio === "number") {
    const to = x(logit(prior()) + logRatio);
    scale.append(
      svg("line", { class: "move", x1: from, x2: to, y1: 32, y2: 32 }),
      svg("circle", { class: "posterior", cx: to, cy: 32, r: 8 }),
    );
  }
  scale.append(svg("circle", { class: "prior", cx: from, cy: 32, r: 5 }));
  return scale;
}

/** @param {number | null | undefined} logRatio */
function decide(logRatio) {
  if (logRatio === undefined) return "waiting";
  if (logRatio === null) return "inconclusive";
  return posterior(logRatio) >= THRESHOLD ? "accept" : "reject";
}

/** @param {number | null | undefined} logRatio */
function figures(logRatio) {
  if (typeof logRatio !== "number") {
    return {
      "evidence-value": "–",
      "evidence-text": "How much likelier the typing is from you than from someone else.",
      "posterior-value": "–",
    };
  }
  const times = magnitude(Math.abs(logRatio) / Math.LN2);
  const [sign, likelier] = logRatio >= 0 ? ["×", "you"] : ["÷", "someone else"];
  return {
    "evidence-value": `Odds ${sign} ${times}`,
    "evidence-text":
      `This typing is ${times} times as likely from ${likelier}. ` +
      `Log-likelihood ratio ${logRatio.toFixed(2)}.`,
    "posterior-value": percent(posterior(logRatio)),
  };
}

/**
 * @param {number | null | undefined} logRatio `null` if not scored; `undefined` with no attempt.
 * @returns {string} The verdict in a sentence or two.
 */
export function showVerdict(logRatio) {
  const decision = decide(logRatio);
  const [headline, consequence] = WORDING[decision];
  const texts = {
    "verdict-title": headline,
    "verdict-text": consequence,
    "prior-value": percent(prior()),
    ...figures(logRatio),
  };
  for (const [id, text] of Object.entries(texts)) byId(id, HTMLElement).textContent = text;
  byId("rhythm-view", HTMLElement).dataset.decision = decision;
  byId("odds-scale", HTMLElement).replaceChildren(oddsScale(logRatio));

  const result =
    typeof logRatio === "number" ? `posterior ${texts["posterior-value"]}` : "no posterior";
  priorSlider.ariaValueText = `${texts["prior-value"]}, ${result}`;
  return `${headline}: ${result}. ${consequence}`;
}
