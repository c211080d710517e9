// A question in words, which are the same in the orb and in the console.

import { describe } from "./actions.js";

const subjectOr = (text) => text || "(no subject)";

export const isFromAgent = ({ options }) => options.includes("answer");

export function titleOf({ decisions, subject, mail, group }) {
  if (decisions.length < 2) return subjectOr(subject);
  return `${decisions.length.toLocaleString("en")} ${mail ? "messages" : "items"} ${group || "like this"}`;
}

/** The lines beneath the title of a group. One message has none. */
export function subjectsOf({ decisions, subjects }) {
  if (decisions.length < 2) return [];
  const unlisted = decisions.length - subjects.length;
  return [...subjects.map(subjectOr), ...(unlisted > 0 ? [`and ${unlisted} more`] : [])];
}

/** `percent` is null where there is no guess. */
export function guessOf({ confidence, suggestion, decisions }) {
  if (!suggestion || !Number.isFinite(confidence)) return { words: "No guess", percent: null };
  // Never 100: had it been certain, it would not be asking.
  const percent = Math.min(99, Math.round(confidence * 100));
  const { name, offer = name, offerAll = name } = describe(suggestion);
  return { words: `Best guess: ${decisions.length > 1 ? offerAll : offer}, ${percent}% sure`, percent };
}
