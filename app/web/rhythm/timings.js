// What the charts draw of a sample. All times are in ms; `null` is a time that was not seen.

/** @import { Sample } from "../recorder.js" */
/** @typedef {(number | null)[]} Series One time for each key. */

/**
 * From the previous key's press to this one's.
 * @param {Sample} sample
 * @returns {Series}
 */
export function intervals({ keys }) {
  return keys.map((key, index) =>
    index === 0 || key.gap ? null : key.down - keys[index - 1].down,
  );
}

/**
 * @param {Sample} sample
 * @returns {Series}
 */
export function holds({ keys }) {
  return keys.map((key) => (key.up === null ? null : key.up - key.down));
}

/** @param {Series} series */
export const known = (series) => series.filter((time) => time !== null);

/**
 * @param {number[]} values At least one.
 */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** @param {Series} series */
const medianOfKnown = (series) => (known(series).length ? median(known(series)) : null);

/**
 * Each key's median over several typings.
 * @param {Series[]} typings At least one.
 * @returns {Series}
 */
export function typical(typings) {
  return typings[0].map((_, index) => medianOfKnown(typings.map((series) => series[index])));
}

/**
 * The median time of each of `letters`, wherever it stands in the text.
 * @param {Series} series
 * @param {string} text
 * @param {string[]} letters
 * @returns {Series}
 */
export function byLetter(series, text, letters) {
  const typed = [...text];
  return letters.map((letter) => medianOfKnown(series.filter((_, at) => typed[at] === letter)));
}

/**
 * Each key's press and release, from the first press.
 * @param {Sample} sample
 */
export function presses({ keys }) {
  const start = Math.min(...keys.map((key) => key.down));
  return keys.map((key) => ({ from: key.down - start, to: (key.up ?? key.down) - start }));
}

/** @param {Sample} sample */
export const length = (sample) => Math.max(...presses(sample).map((press) => press.to));
