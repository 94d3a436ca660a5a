// The estimate that this tab ordered. It is followed through reloads and network cuts, and
// cancelled once it is not wanted, so that it never holds up the next.

import { call, hex, patiently, Problem, send, sleep } from "../api.js";
import { keep, recall, take } from "../kept.js";

/**
 * @typedef {object} Order
 * @property {object} recipe
 * @property {number} samples
 * @property {string} token Its idempotency key: asking again finds the job whose reply was lost.
 * @property {string} [id]
 * @property {boolean} [ended]
 */

/** @typedef {{id: string, status: string, progress: number, result: any, error: string | null}} Job */

export const ESTIMATES = "v1/estimates";
const POLL_MS = 300;

// A tab that is closed leaves its unfinished orders to the next one.
const leftBehind = take(localStorage, "estimates");
/** @type {{wanted: Order | null, unwanted: Order[]}} */
const orders = recall(sessionStorage, "estimates") ?? leftBehind ?? { wanted: null, unwanted: [] };
/** @type {Set<Order>} */
const beingCancelled = new Set();

export const currentOrder = () => orders.wanted;

function save() {
  keep(sessionStorage, "estimates", orders.wanted || orders.unwanted.length ? orders : null);
}

/** @param {Order} order */
async function pathOf(order) {
  const options = {
    body: { ...order.recipe, samples: order.samples },
    idempotencyKey: order.token,
  };
  order.id ??= (await call("POST", ESTIMATES, options)).id;
  save();
  return `${ESTIMATES}/${order.id}`;
}

/** @param {Order} order */
async function cancel(order) {
  beingCancelled.add(order);
  try {
    await patiently(async () => send("DELETE", await pathOf(order)));
  } catch (error) {
    // A refusal means that there is no such job to stop.
    if (!(error instanceof Problem)) throw error;
  }
  orders.unwanted = orders.unwanted.filter((other) => other !== order);
  beingCancelled.delete(order);
  save();
}

/** Stops the jobs that are not wanted, among them any that a reload interrupted. */
export function cancelUnwanted() {
  for (const order of orders.unwanted) if (!beingCancelled.has(order)) cancel(order);
}

export function dropOrder() {
  if (orders.wanted && !orders.wanted.ended) orders.unwanted.push(orders.wanted);
  orders.wanted = null;
  save();
  cancelUnwanted();
}

/** @param {Order} order */
export function takeUp(order) {
  dropOrder();
  orders.wanted = order;
  save();
  return order;
}

/** @type {(recipe: object, samples: number) => Order} */
export const placeOrder = (recipe, samples) =>
  takeUp({ recipe, samples, token: hex(crypto.getRandomValues(new Uint8Array(16))) });

/**
 * @param {Order} order
 * @param {(job: Job) => void} onProgress
 * @param {(problem: Problem) => void} onWait
 * @param {AbortSignal} signal Stops the following, and not the job.
 * @returns {Promise<Job>} Once it has succeeded.
 * @throws {Problem} If it ends in any other way.
 */
export async function follow(order, onProgress, onWait, signal) {
  const read = async () => call("GET", await pathOf(order), { signal });
  for (; ; await sleep(POLL_MS)) {
    /** @type {Job} */
    const job = await patiently(read, onWait, signal);
    onProgress(job);
    if (job.status === "queued" || job.status === "running") continue;
    order.ended = true;
    save();
    if (job.status === "succeeded") return job;
    throw new Problem(job.error ?? `The estimate was ${job.status}.`);
  }
}

addEventListener("pagehide", () => {
  const running = orders.wanted && !orders.wanted.ended;
  if (running || orders.unwanted.length) keep(localStorage, "estimates", orders);
});
