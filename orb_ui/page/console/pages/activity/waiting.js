// The questions that wait, answered in place. Rows are only ever added, and at the end, so a
// second click or a repeated Enter cannot land on a question that nobody has read.

import { call } from "../../daemon.js";
import { counted, number } from "../../format.js";
import { withStyle } from "../../navigation.js";
import { button, h } from "../../parts.js";
import { region } from "../../region.js";
import { questionRow } from "./question.js";

const MORE = 10;
const SETTLING_MS = 800;

/** `atOnce` open questions are shown, and the next joins when one is answered. */
export function waitingCard({ atOnce = 5 } = {}) {
  const title = h("h2", "Waiting for you");
  const list = h("ul.rows", { "aria-label": "Questions", hidden: true });
  const rows = [];
  let movedAt = -Infinity;
  let lastHeld = "";
  let asks = 0;

  const rowOf = ({ decisions }) => rows.find((row) => row.question.decisions.some((id) => decisions.includes(id)));
  const openRows = (held) => rows.filter((row) => row.open && row.question.held === held);
  const isSteady = () => performance.now() - movedAt > SETTLING_MS;

  function add(question) {
    rows.push(questionRow(question, { refresh: footer.refresh, isSteady }));
    list.append(rows.at(-1).element);
    list.hidden = false;
  }

  /** Returns how many have no row yet. */
  function follow(questions) {
    const unseen = [];
    const current = new Set();
    for (const question of questions) {
      const row = rowOf(question);
      if (!row || current.has(row)) {
        unseen.push(question);
        continue;
      }
      current.add(row);
      const changed = JSON.stringify(question) !== JSON.stringify(row.question);
      if (row.busy || (row.open && !changed)) continue;
      if (changed) movedAt = performance.now();
      row.ask(question);
    }
    for (const row of openRows(false)) if (!current.has(row) && !row.busy) row.close("That has been dealt with.");
    unseen.splice(0, Math.max(0, atOnce - openRows(false).length)).forEach(add);
    return unseen.length;
  }

  /** The keyboard goes on from the first new row. */
  async function extend(work) {
    const before = rows.length;
    await work();
    await footer.refresh();
    rows[before]?.element.focus();
  }

  async function addHeld() {
    const page = await call("held", { after: lastHeld, limit: MORE });
    // Past the end, it starts again with those that have come since.
    lastHeld = page.length === MORE ? page.at(-1).id : "";
    page.filter((question) => !rowOf(question)).forEach(add);
  }

  function draw({ questions, held }) {
    const [unseen, unasked] = [follow(questions), held - openRows(true).length];
    title.textContent = questions.length ? `${counted(questions.length, "question")} for you` : "Nothing is waiting for you";
    const more = (words, label, work) => h("div.spread", h("p.soft", words), button(label, () => extend(work), { kind: "plain" }));
    return [
      !rows.length && !held && h("p.soft", "When Handoff is unsure of something, it asks here."),
      unseen > 0 && more(`${counted(unseen, "more question")}.`, "Show more questions", () => (atOnce += MORE)),
      unasked > 0 && more(`${number(unasked)} left unasked and untouched, because the day's questions were used up.`, "Show what was left", addHeld),
    ];
  }

  // The rows have a state of their own, so the same batch may still need drawing.
  const load = async () => ({ ...(await withStyle("pages/activity/waiting.css", call("batch"))), ask: ++asks });
  const footer = region(load, draw);
  return h("section.card.waiting", title, list, footer);
}
