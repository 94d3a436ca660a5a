// What can make the steps: a preset, a design for the demands, or the user.

import { call, Latest, sleep } from "../api.js";
import { byId, chip, html, prose } from "../dom.js";
import { floorBits } from "../format.js";

/** @import { Step } from "./catalog.js" */

/**
 * @typedef {object} Preset
 * @property {string} name
 * @property {string} description
 * @property {boolean} for_accounts
 * @property {Step[]} pipeline
 * @property {number | null} min_entropy_bits `null` if its corpus is not installed, and 0 while
 *   that is being read.
 */

// No preset's name has a space.
export const AUTOMATIC = "an automatic design";
export const OWN = "your own";

/** @type {Record<string, string>} */
const HINTS = {
  [AUTOMATIC]: "Watchword designs the easiest pipeline that meets the site's demands.",
  [OWN]: "Each step takes the string so far and returns a new one.",
};

const POLL_MS = 2000;

const container = byId("presets", HTMLElement);
const measuring = new Latest();

/** @type {Preset[]} */
let presets = [];

/** @param {string} choice */
export const presetNamed = (choice) => presets.find(({ name }) => name === choice);

/** Asks again while any is being measured. @param {Preset[]} all */
function showStrengths(all) {
  for (const { name, min_entropy_bits: bits } of all) {
    const strength = bits
      ? `${floorBits(bits, 0)} bits`
      : bits === 0
        ? "measuring…"
        : "not installed";
    document.getElementById(`strength-of-${name}`)?.replaceChildren(strength);
  }
  measuring.abort();
  if (all.every(({ min_entropy_bits: bits }) => bits !== 0)) return;
  measuring.runPatiently(
    async (signal) => {
      await sleep(POLL_MS);
      showStrengths((await call("GET", "v1/presets", { signal })).presets);
    },
    // Drawing reports a service that is down.
    () => {},
  );
}

/**
 * @param {Preset[]} all
 * @param {(choice: string) => void} onPick
 */
export function setUpChoices(all, onPick) {
  presets = all;
  /** @type {(value: string, label: Node | string) => HTMLElement} */
  const option = (value, label) => chip({ name: "preset", value }, label, () => onPick(value));
  /** @param {Preset} preset */
  const presetOption = ({ name }) =>
    option(name, html("span", {}, name, " ", html("small", { id: `strength-of-${name}` })));
  /** @type {(title: string, options: HTMLElement[]) => HTMLElement} */
  const group = (title, options) =>
    html("fieldset", { class: "chips" }, html("legend", { class: "hint" }, title), ...options);

  container.replaceChildren(
    group("Fit for an account", presets.filter((preset) => preset.for_accounts).map(presetOption)),
    group("Too weak for one", presets.filter((preset) => !preset.for_accounts).map(presetOption)),
    group("Made to measure", [option(AUTOMATIC, "Automatic"), option(OWN, "Your own")]),
  );
  showStrengths(all);
}

/** @param {string} choice */
export function markChoice(choice) {
  for (const radio of container.querySelectorAll("input")) radio.checked = radio.value === choice;
  const hint = HINTS[choice] ?? presetNamed(choice)?.description ?? "";
  byId("preset-hint", HTMLElement).replaceChildren(...prose(hint));
}

export const focusChoice = () =>
  /** @type {HTMLElement | null} */ (container.querySelector(":checked"))?.focus({
    preventScroll: true,
  });
