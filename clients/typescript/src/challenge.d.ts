// Importing this module defines the element `<watchword-challenge>`.

import type { Sample } from "./replies.js";

/** What the element says. The `data-` attribute of the same name replaces each. */
export const WORDS: Readonly<
  Record<"prompt" | "send" | "decline" | "slip" | "unfinished" | "untyped" | "done", string>
>;

/**
 * Shows a challenge's text and follows the typing. Inside a form it sends `sample`, or else
 * `declined=1`.
 */
export class WatchwordChallenge extends HTMLElement {
  /** Setting it empties the field, even for the same text. */
  text: string;
}

declare global {
  interface HTMLElementTagNameMap {
    "watchword-challenge": WatchwordChallenge;
  }

  /** Both bubble. `preventDefault()` keeps a surrounding form from being sent. */
  interface HTMLElementEventMap {
    typed: CustomEvent<{ text: string; sample: Required<Sample> }>;
    declined: CustomEvent<null>;
  }
}
