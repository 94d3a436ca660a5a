// What a policy does, in sentences that hold for every value of its fields.

import { exactPercent } from "../format.js";

/** @import { Policy } from "./policy.js" */

/**
 * Where typing that matches skips the factor.
 * @param {Policy} policy
 */
function where({ unknown_device: unknown, factor_days: days }) {
  const skipped = "if the typing matches, the factor is skipped";
  if (days === 0 && unknown === "ask") {
    return "every device is asked for the factor. Typing decides only if the app never names one.";
  }
  if (days === 0) return `${skipped} on an unknown device, and never on a known one.`;
  const when = days === null ? "at any time" : `in the last ${days === 1 ? "day" : `${days} days`}`;
  return unknown === "ask"
    ? `${skipped} only on a device that it confirmed ${when}.`
    : `${skipped} on an unknown device too, and on one that it confirmed ${when}.`;
}

/** @type {(check: string, rate: number | null) => string} */
const cap = (check, rate) =>
  rate === null
    ? `${check} has no cap on other people: only the prior and the threshold decide.`
    : `${check} is calibrated to let in at most ${exactPercent(rate)} of other people at one try.`;

/** @param {Policy} policy */
export function policyInWords(policy) {
  const { mode, spot_check_rate: spotChecks, autofill, factor_days: days } = policy;
  if (mode === "shadow") return "In force: typing is scored, and no login skips the factor.";
  if (spotChecks === 1) return "In force: every login is spot-checked, so none skips the factor.";
  const trustsDevices = autofill === "trust_device" && days !== 0;
  const sentences = [
    `In force: ${where(policy)}`,
    trustsDevices && "With a password manager, such a known device is enough.",
    spotChecks > 0 && `Spot checks ask ${exactPercent(spotChecks)} of those logins all the same.`,
    cap("A password's rhythm", policy.false_accept_rate),
    cap("A challenge", policy.challenge_false_accept_rate),
  ];
  return sentences.filter(Boolean).join(" ");
}
