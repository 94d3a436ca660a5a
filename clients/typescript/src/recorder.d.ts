import type { Input, Sample } from "./replies.js";

export type { Input, Key, Sample } from "./replies.js";

export interface Recorder {
  /** What was typed. A key that is still down has `up: null`. */
  sample(): Required<Sample>;
  /** Forgets the timings, and leaves the field's text alone. */
  reset(): void;
  /** Stops listening. The sample stays as it is. */
  destroy(): void;
}

export interface LoginRecorder {
  /** For a JSON body. Both are `null` when the user sends the same typing a second time. */
  samples(): { sample: Required<Sample> | null; username_sample: Required<Sample> | null };
  /** Forgets the timings, and leaves the fields' text alone. */
  reset(): void;
  /** Stops listening, and adds nothing more to the form. */
  destroy(): void;
}

/**
 * Starts recording one field: an input, a text area, or a web component that holds one. It never
 * cancels an event or changes the field.
 */
export function record(field: HTMLElement, options?: { input?: Input }): Recorder;

/**
 * Records a login form's password and user name. The form is then sent with two more fields,
 * `sample` and `username_sample`, and a double click sends it once. If the page draws the form
 * again, the new one is recorded.
 */
export function recordLogin(
  form: HTMLFormElement,
  options?: { password?: HTMLElement; username?: HTMLElement | null; input?: Input },
): LoginRecorder;
