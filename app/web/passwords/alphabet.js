// Requires a class of characters, without widening the alphabet that a site's rules state.

const PRINTABLE = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));
/** @type {Record<string, RegExp>} */
const CLASSES = {
  upper: /[A-Z]/,
  lower: /[a-z]/,
  digit: /\d/,
  special: /[^A-Za-z\d]/,
  "ascii-printable": /./,
  unicode: /./,
};
// A custom class may hold `;` and `:`, so it is read before they are.
const TOKENS = /\[(?<custom>[^\]]*\]?)\]|(?<rule>[a-z-]+)\s*:|(?<name>[a-z-]+)/gi;

/** @param {string} name */
const membersOf = (name) => PRINTABLE.filter((character) => CLASSES[name]?.test(character));

/**
 * The characters of the `allowed` and `required` rules, which together make the alphabet.
 * @param {string} rules
 * @returns {Set<string> | null} `null` if there is no such rule.
 */
function statedAlphabet(rules) {
  /** @type {string[][]} */
  const classes = [];
  let isAlphabet = false;
  for (const { groups: { rule, name, custom } = {} } of rules.matchAll(TOKENS)) {
    if (rule) isAlphabet = /^(allowed|required)$/i.test(rule);
    else if (isAlphabet && name) classes.push(membersOf(name.toLowerCase()));
    // A hyphen counts only when it comes first.
    else if (isAlphabet) classes.push([...custom].filter((each, at) => each !== "-" || at === 0));
  }
  return classes.length ? new Set(classes.flat()) : null;
}

/**
 * The rule that asks for one of the class, from among those that `rules` allow.
 * @param {string} name Such as `digit`.
 * @param {string} rules
 * @returns {string | null} `null` if they allow none.
 */
export function requirement(name, rules) {
  const alphabet = statedAlphabet(rules);
  // Alone, `required` would become the whole alphabet.
  if (!alphabet) return `required: ${name}; allowed: ascii-printable;`;
  const members = membersOf(name);
  const allowed = members.filter((character) => alphabet.has(character));
  if (allowed.length === members.length) return `required: ${name};`;
  /** @type {(character: string) => number} A hyphen must come first, and a bracket last. */
  const rank = (character) => Number(character === "]") - Number(character === "-");
  allowed.sort((a, b) => rank(a) - rank(b));
  return allowed.length ? `required: [${allowed.join("")}];` : null;
}
