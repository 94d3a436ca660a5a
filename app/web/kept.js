// What the page keeps in the browser. Never passwords or timings.

/**
 * Two services under different prefixes of one host share the browser's storage.
 * @param {string} name
 */
const item = (name) => `watchword ${location.pathname} ${name}`;

/**
 * @param {Storage} storage
 * @param {string} name
 * @returns {any} `null` if there is nothing.
 */
export const recall = (storage, name) => JSON.parse(storage.getItem(item(name)) ?? "null");

/**
 * @param {Storage} storage
 * @param {string} name
 * @param {unknown} value `null` removes it.
 * @returns {boolean} Whether there was room.
 */
export function keep(storage, name, value) {
  try {
    if (value === null) storage.removeItem(item(name));
    else storage.setItem(item(name), JSON.stringify(value));
    return true;
  } catch (error) {
    if (error instanceof DOMException && error.name === "QuotaExceededError") return false;
    throw error;
  }
}

/**
 * Recalls a value that is meant for one page only.
 * @param {Storage} storage
 * @param {string} name
 */
export function take(storage, name) {
  const value = recall(storage, name);
  keep(storage, name, null);
  return value;
}

/**
 * Keeps a menu's choice through a reload, and through a visit to another page.
 * @param {HTMLSelectElement} menu With `autocomplete="off"`: a browser that restores the menus
 *   itself goes by their order, and so gives one the choice of another that a script made.
 */
export function keepChoice(menu) {
  menu.value = recall(sessionStorage, menu.id) ?? menu.value;
  menu.addEventListener("change", () => keep(sessionStorage, menu.id, menu.value));
}

/**
 * Has the browser ask before it leaves the page.
 * @param {() => boolean} wouldLoseWork
 */
export function askBeforeLeaving(wouldLoseWork) {
  addEventListener("beforeunload", (event) => {
    if (wouldLoseWork()) event.preventDefault();
  });
}
