import { announce, button } from "./dom.js";

const CONFIRMATION_MS = 1500;

/**
 * A button that copies text, and says whether it could.
 * @param {string} label
 * @param {() => string} text
 * @param {string} [accessibleName] For a label that many buttons share.
 */
export function copyButton(label, text, accessibleName) {
  const element = button({ class: "quiet copy", "aria-label": accessibleName }, label, async () => {
    let outcome = "Copied";
    try {
      await navigator.clipboard.writeText(text());
    } catch {
      // Browsers give the clipboard only to HTTPS and loopback, and the user may refuse it.
      outcome = "Copy it by hand";
    }
    element.textContent = outcome;
    announce(outcome);
    setTimeout(() => (element.textContent = label), CONFIRMATION_MS);
  });
  return element;
}
