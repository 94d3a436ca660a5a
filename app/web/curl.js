// A request as a line for a POSIX shell.

import { address, storedKey } from "./api.js";
import { copyButton } from "./copy.js";
import { html } from "./dom.js";

/**
 * Nothing is special inside single quotes, so a quote itself has to step outside them.
 * @param {string} text
 */
const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/**
 * @param {string} path
 * @param {object} body
 * @param {string} authorization The header, already quoted.
 */
function curlLine(path, body, authorization) {
  const headers = `-H ${authorization} -H 'Content-Type: application/json'`;
  return `curl ${quote(address(path))} ${headers} -d ${quote(JSON.stringify(body))}`;
}

/**
 * Shows a POST with a button to copy it. Only the copy holds the key: screens get shared.
 * @param {HTMLElement} container
 * @param {string} path
 * @returns {(body: object | null) => void} Sets the body; `null` hides the request.
 */
export function curlDrawer(container, path) {
  /** @type {object} */
  let current = {};
  const shown = html("pre", { class: "wrapped" });
  const withKey = () => curlLine(path, current, quote(`Authorization: Bearer ${storedKey()}`));
  const drawer = html(
    "div",
    { class: "curl" },
    html(
      "details",
      {},
      html("summary", {}, html("code", {}, `POST /${path}`)),
      shown,
      html("p", { class: "hint" }, "The copy has your key in place of the variable."),
    ),
    copyButton("Copy as curl", withKey),
  );
  container.append(drawer);
  container.hidden = true;

  return (body) => {
    container.hidden = body === null;
    current = body ?? {};
    shown.textContent = curlLine(path, current, '"Authorization: Bearer $WATCHWORD_KEY"');
  };
}
