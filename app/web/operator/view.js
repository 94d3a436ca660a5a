// The operator's page: the report and the policy side by side, and the users and events below.

import { call, Latest } from "../api.js";
import { byId, prose } from "../dom.js";
import { loadEvents, resetEvents } from "./events.js";
import { policyEvents, resetPolicy, showPolicy } from "./policy.js";
import { loadReport, markRate, resetReport } from "./report.js";
import { refreshUser, resetUser, userEvents } from "./user.js";
import { loadUsers, resetUsers } from "./users.js";

const pages = byId("operator-pages", HTMLElement);
const problem = byId("operator-problem", HTMLElement);
const loading = new Latest();

/** Reads everything again. Edits to the policy that are not saved yet stay. */
export function loadOperator() {
  loading.runPatiently(
    async (signal) => {
      showPolicy(await call("GET", "v1/policy", { signal }));
      problem.textContent = "";
      pages.hidden = false;
      loadReport();
      loadUsers();
      refreshUser();
      loadEvents();
    },
    ({ message, status }) => {
      const advice = " `watchword keys create APP` makes a key that has it.";
      problem.replaceChildren(...prose(message + (status === 403 ? advice : "")));
    },
  );
}

/** Shows nothing of the last key's app to the next key. */
export function resetOperator() {
  loading.abort();
  pages.hidden = true;
  problem.textContent = "";
  resetPolicy();
  resetReport();
  resetUsers();
  resetUser();
  resetEvents();
}

byId("refresh", HTMLButtonElement).addEventListener("click", loadOperator);
policyEvents.addEventListener("change", markRate);
// Whether a device's factor is due depends on the policy.
policyEvents.addEventListener("save", refreshUser);
policyEvents.addEventListener("save", loadEvents);
userEvents.addEventListener("change", loadUsers);
userEvents.addEventListener("change", loadEvents);
