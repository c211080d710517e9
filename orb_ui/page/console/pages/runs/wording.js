// A run in words.

import { capital, counted, moment, number } from "../../format.js";
import { link } from "../../navigation.js";
import { badge, h } from "../../parts.js";

const STATES = { running: ["Running", "blue"], done: ["Done", "green"], needs_you: ["Needs you", "amber"], failed: ["Failed", "red"] };
const CAUSES = { request: "on request", schedule: "on schedule", new_mail: "for new mail", folder: "for a new file", webhook: "by a webhook" };

export const stateOf = (run) => badge(...STATES[run.status]);
export const nameOf = (run) => run.name ?? "A removed workflow";

export function startOf({ started, cause, late, missed }) {
  const notes = [late && "late", missed > 0 && `in place of ${counted(missed, "earlier run")}`].filter(Boolean).join(", ");
  return `${capital(moment(started))}, ${CAUSES[cause] ?? cause}${notes && ` (${notes})`}`;
}

export function resultOf({ status, template, items, handled, asked, held, passed }) {
  const parts = Object.entries({ "handled alone": handled, "put to you": asked, "left unasked": held, "passed over": passed });
  const counts = parts.filter(([, count]) => count).map(([words, count]) => `${number(count)} ${words}`).join(", ");
  if (items) return counted(items, template === "inbox" ? "new message" : "new item") + (counts && `: ${counts}`);
  return counts || { running: "Under way", failed: "It stopped early" }[status] || "Nothing new";
}

export const runRow = (run) =>
  h(
    "li.spread",
    h(
      "div",
      h("p.clipped", link(h("bdi.strong", nameOf(run)), "runs", { run: run.id }), " ", h("span.small", startOf(run))),
      h("p.soft.clipped", { title: run.error }, run.error ?? resultOf(run)),
    ),
    stateOf(run),
  );
