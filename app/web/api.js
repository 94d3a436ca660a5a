// The public API, called with the user's key.

const KEY_ITEM = "watchword-key";

/** A failure whose message is fit to show. */
export class Problem extends Error {}

/** Fires `refused`, with the reason as its `detail`, when the service does not know the key. */
export const keyEvents = new EventTarget();

export const storedKey = () => sessionStorage.getItem(KEY_ITEM);

/** @param {string | null} key `null` forgets it. */
export function storeKey(key) {
  if (key === null) sessionStorage.removeItem(KEY_ITEM);
  else sessionStorage.setItem(KEY_ITEM, key);
}

/**
 * Relative to the page, so that the service can sit under a proxy's prefix.
 * @param {string} path
 */
export const address = (path) => new URL(path, document.baseURI).href;

/** @typedef {{body?: object, signal?: AbortSignal}} Options */

/**
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 * @throws {Problem} With the reply's `detail`, unless it is a success.
 */
export async function send(method, path, { body, signal } = {}) {
  const headers = {
    Authorization: `Bearer ${storedKey()}`,
    ...(body && { "Content-Type": "application/json" }),
  };
  const request = { method, headers, signal, body: body && JSON.stringify(body) };
  const reply = await fetch(address(path), request).catch(() => {
    signal?.throwIfAborted();
    throw new Problem("Watchword does not answer. Is it still running?");
  });
  if (reply.ok) return reply;

  // A proxy's error page is not JSON.
  const problem = await reply.json().catch(() => ({}));
  signal?.throwIfAborted();
  const detail = problem.detail ?? `The service answered with status ${reply.status}.`;
  if (reply.status === 401) keyEvents.dispatchEvent(new CustomEvent("refused", { detail }));
  throw new Problem(detail);
}

/**
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 * @returns {Promise<any>} The reply's JSON.
 */
export async function call(method, path, options) {
  return (await send(method, path, options)).json();
}

/**
 * Runs one task at a time. A new one aborts the last, so a slow reply never overwrites a newer one.
 */
export class Latest {
  #controller = new AbortController();

  /**
   * @param {(signal: AbortSignal) => Promise<void>} task
   * @param {(message: string) => void} onProblem
   */
  async run(task, onProblem) {
    this.abort();
    this.#controller = new AbortController();
    const { signal } = this.#controller;
    try {
      await task(signal);
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Problem)) throw error;
      onProblem(error.message);
    }
  }

  abort() {
    this.#controller.abort();
  }
}
