// The public API, called with the user's key.

import { keep, recall } from "./kept.js";

const NO_ANSWER = 0;
const PASSING_STATUSES = [NO_ANSWER, 429, 502, 503, 504];
const FIRST_RETRY_MS = 500;
const SLOWEST_RETRY_MS = 5000;

/** A failure whose message is fit to show. */
export class Problem extends Error {
  /**
   * @param {string} message
   * @param {number} [status] The reply's, if the problem came from a request.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Fires `refused`, with the reason as its `detail`, when the service does not know the key. */
export const keyEvents = new EventTarget();

/** @returns {string | null} */
export const storedKey = () => recall(sessionStorage, "key");

/** @param {string | null} key `null` forgets it. */
export const storeKey = (key) => keep(sessionStorage, "key", key);

/**
 * Relative to the page, so that the service can sit under a proxy's prefix.
 * @param {string} path
 */
export const address = (path) => new URL(path, document.baseURI).href;

/** @param {Uint8Array} bytes */
export const hex = (bytes) => Array.from(bytes, (b) => b.toString(16).padStart(2, "0")).join("");

/**
 * An id as part of a path, with nothing left in it for a browser or a proxy to decode or resolve.
 * @param {string} id
 * @throws {Problem} If the path could name something else.
 */
export function inPath(id) {
  if (id === "" || /\p{Surrogate}/u.test(id)) throw new Problem("That is not a valid id.");
  return /^[a-z0-9_-]+$/.test(id) ? id : `hex/${hex(new TextEncoder().encode(id))}`;
}

/**
 * @typedef {object} Options
 * @property {object} [body] Sent as JSON.
 * @property {Blob | string} [text] Sent as it is, in place of `body`.
 * @property {string} [charset] Of `text`.
 * @property {string} [idempotencyKey]
 * @property {AbortSignal} [signal]
 */

/** @param {AbortSignal} [signal] */
const noAnswer = (signal) => () => {
  signal?.throwIfAborted();
  throw new Problem("Watchword does not answer. Is it still running?", NO_ANSWER);
};

/**
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 * @throws {Problem} With the reply's `detail`, unless it is a success.
 */
export async function send(method, path, { body, text, charset, idempotencyKey, signal } = {}) {
  const headers = {
    Authorization: `Bearer ${storedKey()}`,
    ...(body && { "Content-Type": "application/json" }),
    ...(text && { "Content-Type": charset ? `text/plain; charset=${charset}` : "text/plain" }),
    ...(idempotencyKey && { "Idempotency-Key": idempotencyKey }),
  };
  const request = { method, headers, signal, body: body ? JSON.stringify(body) : text };
  const reply = await fetch(address(path), request).catch(noAnswer(signal));
  if (reply.ok) return reply;

  // A proxy's error page is not JSON.
  const problem = await reply.json().catch(() => ({}));
  signal?.throwIfAborted();
  const detail = problem.detail ?? `The service answered with status ${reply.status}.`;
  if (reply.status === 401) keyEvents.dispatchEvent(new CustomEvent("refused", { detail }));
  throw new Problem(detail, reply.status);
}

/**
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 * @returns {Promise<any>} The reply's JSON.
 */
export async function call(method, path, options) {
  const signal = options?.signal;
  const json = await (await send(method, path, options)).json().catch(noAnswer(signal));
  signal?.throwIfAborted();
  return json;
}

/**
 * @param {string} path
 * @param {AbortSignal} signal
 */
export async function fetchFile(path, signal) {
  return (await send("GET", path, { signal })).blob().catch(noAnswer(signal));
}

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Repeats a task while the network is cut, or the service is down or busy.
 * @template T
 * @param {() => Promise<T>} task Safe to repeat.
 * @param {(problem: Problem) => void} [onWait] Called after each failure.
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function patiently(task, onWait, signal) {
  for (let waitMs = FIRST_RETRY_MS; ; waitMs = Math.min(2 * waitMs, SLOWEST_RETRY_MS)) {
    signal?.throwIfAborted();
    try {
      return await task();
    } catch (error) {
      if (!(error instanceof Problem && PASSING_STATUSES.includes(error.status ?? -1))) throw error;
      signal?.throwIfAborted();
      onWait?.(new Problem(`${error.message} Trying again…`, error.status));
    }
    await sleep(waitMs);
  }
}

/**
 * Runs one task at a time. A new one aborts the last, so a slow reply never overwrites a newer one.
 */
export class Latest {
  #controller = new AbortController();

  /**
   * @param {(signal: AbortSignal) => Promise<void>} task
   * @param {(problem: Problem) => void} onProblem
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
      onProblem(error);
    }
  }

  /**
   * As `run`, for a task that is safe to repeat until the service answers.
   * @param {(signal: AbortSignal) => Promise<void>} task
   * @param {(problem: Problem) => void} onProblem
   */
  runPatiently(task, onProblem) {
    return this.run((signal) => patiently(() => task(signal), onProblem, signal), onProblem);
  }

  abort() {
    this.#controller.abort();
  }
}
