// An estimate's result: the four entropies, the crack times, and the plot.

import { html } from "../dom.js";
import { duration, floorBits, magnitude } from "../format.js";

/** @typedef {{value: number, low: number, high: number, exact: boolean}} Bits */
/** @typedef {{attacker: string, guesses_per_second: number, median_seconds: number}} CrackTime */
/** @typedef {Record<string, any>} Estimate */

const FIGURES = [
  ["min_entropy_bits", "Min-entropy", "against the best first guess"],
  ["collision_bits", "Collision", "until two users share one"],
  ["shannon_bits", "Shannon", "on average"],
  ["count_bits", "Count", "of distinct passwords"],
];

/**
 * @param {string} field
 * @param {Bits} bits
 */
function certainty(field, { low, high, exact }) {
  if (exact) return "exact";
  const range = `${floorBits(low, 2)} to ${(Math.ceil(high * 100) / 100).toFixed(2)}`;
  return `${field === "min_entropy_bits" ? "proven" : "95%"}: ${range}`;
}

/** @param {Estimate} estimate */
function entropies(estimate) {
  const tiles = FIGURES.map(([field, name, meaning]) => {
    /** @type {Bits | null} */
    const bits = estimate[field];
    const value = bits ? [floorBits(bits.value), html("small", {}, " bits")] : ["–"];
    return html(
      "div",
      {},
      html("dt", {}, name),
      html("dd", { class: "figure" }, ...value),
      html("dd", { class: "hint" }, meaning),
      html("dd", { class: "hint" }, bits ? certainty(field, bits) : estimate.missing[field]),
    );
  });
  return html("dl", { class: "entropies" }, ...tiles);
}

/** @param {CrackTime[]} times */
function crackTimes(times) {
  const headings = ["Attacker", "Guesses a second", "Even odds after"];
  const rows = times.map(({ attacker, guesses_per_second: rate, median_seconds: seconds }) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, attacker),
      html("td", {}, magnitude(Math.log2(rate))),
      html("td", {}, duration(seconds)),
    ),
  );
  return html(
    "table",
    { "aria-label": "Time to crack" },
    html(
      "thead",
      {},
      html("tr", {}, ...headings.map((text) => html("th", { scope: "col" }, text))),
    ),
    html("tbody", {}, ...rows),
  );
}

/** @param {Estimate} estimate */
function collisions({ occupancy: { samples, distinct, median_bits: median, low_bits: low } }) {
  const repeats = (samples - distinct).toLocaleString("en");
  const draws = `${samples.toLocaleString("en")} draws`;
  return median === null
    ? `None of ${draws} repeated, which by itself shows only ${floorBits(low)} bits.`
    : `${repeats} of ${draws} repeated, which by itself suggests ${floorBits(median)} bits.`;
}

/**
 * @param {Estimate} estimate
 * @param {string} plotUrl
 */
export function estimateFigures(estimate, plotUrl) {
  const alt = "The posterior over the number of passwords, and the guessing curve.";
  const download = html("a", { href: plotUrl, download: "strength.svg" }, "Download the plot");
  const plot = html(
    "figure",
    { class: "plot" },
    html(
      "div",
      { tabindex: 0, role: "group", "aria-label": "Plot" },
      html("img", { src: plotUrl, alt }),
    ),
    html("figcaption", { class: "hint" }, collisions(estimate), " ", download),
  );
  const times = estimate.crack_times.length ? [crackTimes(estimate.crack_times)] : [];
  return [entropies(estimate), ...times, plot];
}
