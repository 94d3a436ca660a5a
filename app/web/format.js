// Numbers as people say them. Strength is always rounded down.

const YEAR_S = 365.25 * 86400;
/** @type {[string, number][]} */
const UNITS_S = [
  ["year", YEAR_S],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];
const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

const inWords = new Intl.NumberFormat("en", {
  notation: "compact",
  compactDisplay: "long",
  maximumSignificantDigits: 2,
  roundingMode: "floor",
});

/**
 * @param {number} bits
 * @param {number} [decimals]
 */
export function floorBits(bits, decimals = 1) {
  const scale = 10 ** decimals;
  // A sum of logarithms can fall a hair short of a whole number, as 121.99999999999999 does.
  return (Math.floor(bits * scale + 1e-9) / scale).toFixed(decimals);
}

/**
 * "4.5 million", or a power of ten where there is no common word.
 * @param {number} bits The base-2 logarithm, as the number itself may not fit a float.
 */
export function magnitude(bits) {
  const digits = bits * Math.log10(2);
  if (digits < 15) return inWords.format(2 ** bits * (1 + 1e-9));
  return `10${String(Math.floor(digits)).replace(/\d/g, (digit) => SUPERSCRIPTS[Number(digit)])}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  const unit = UNITS_S.find(([, length]) => seconds >= length);
  if (!unit) return "under a second";
  const [name, length] = unit;
  const count = Math.floor(seconds / length);
  return `${magnitude(Math.log2(count))} ${name}${count === 1 ? "" : "s"}`;
}

/**
 * Never rounds to certainty.
 * @param {number} probability
 */
export function percent(probability) {
  if (probability > 0.999) return ">99.9%";
  if (probability < 0.001) return "<0.1%";
  return `${Number((100 * probability).toFixed(1))}%`;
}
