// What the site demands of a password.

import { byId } from "../dom.js";
import { requirement } from "./alphabet.js";
import { itemsIn } from "./controls.js";
import { draft } from "./draft.js";
import { assign, edited, onEdit } from "./edits.js";
import { showSpaces } from "./spaces.js";

const rulesInput = byId("rules", HTMLTextAreaElement);
const excludeInput = byId("exclude", HTMLInputElement);
const ruleMenu = byId("rule-menu", HTMLSelectElement);
const ruleNote = byId("rule-note", HTMLElement);
const inputs = {
  rules: rulesInput,
  exclude: excludeInput,
  forbid: byId("forbid", HTMLInputElement),
  min_bits: byId("min-bits", HTMLInputElement),
};
const examples = [...byId("rule-examples", HTMLElement).querySelectorAll("button")];

export function renderDemands() {
  for (const [name, input] of Object.entries(inputs)) {
    const value = draft.demands[name] ?? "";
    if (input.value !== value) input.value = value;
  }
  excludeInput.dispatchEvent(new Event("redraw"));
  ruleNote.textContent = "";
}

/** As the API takes them. */
export function readDemands() {
  const { rules = "", exclude, forbid = "", min_bits: bits } = draft.demands;
  return {
    rules: rules.trim() ? rules : undefined,
    exclude,
    forbid: itemsIn(forbid),
    min_bits: bits === undefined ? undefined : Number(bits),
  };
}

export const hasDemands = () => Object.values(readDemands()).some((value) => value !== undefined);

/**
 * @param {string} rules
 * @param {string} [loss]
 */
function setRules(rules, loss) {
  rulesInput.value = rules;
  assign(draft.demands, "rules", rules || undefined);
  edited(rulesInput, { loss });
}

for (const [name, input] of Object.entries(inputs)) {
  input.addEventListener("input", () => {
    assign(draft.demands, name, input.value || undefined);
    edited(input, { typed: true });
  });
}
for (const example of examples) {
  example.addEventListener("click", () => {
    const wereOwn = !examples.some(({ value }) => value === rulesInput.value.trim());
    setRules(example.value, wereOwn ? "That took the place of your rules." : undefined);
  });
}
byId("add-rule", HTMLButtonElement).addEventListener("click", () => {
  const before = rulesInput.value.trim().replace(/[^;]$/, "$&;");
  const { required: kind } = ruleMenu.selectedOptions[0].dataset;
  const rule = kind ? requirement(kind, before) : ruleMenu.value;
  if (rule === null) {
    ruleNote.textContent = `The rules allow no such character. If the site does, add “allowed: ${kind};”.`;
  } else if (before.includes(rule)) {
    // A second `required` would ask for a second character.
    ruleNote.textContent = "The rules have that already.";
  } else setRules(`${before} ${rule}`.trim());
});
onEdit(byId("demands", HTMLElement), () => (ruleNote.textContent = ""));
showSpaces(excludeInput);
