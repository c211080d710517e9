// One run: every node, model turn and tool call on one line of time, and then what it did.

import { describe } from "../../../actions.js";
import { call } from "../../daemon.js";
import { withFixes } from "../../fixes.js";
import { capital, counted, duration, number, usd } from "../../format.js";
import { link, withStyle } from "../../navigation.js";
import { badge, button, card, confirm, empty, h, table } from "../../parts.js";
import { region } from "../../region.js";
import { doneList } from "../activity/done.js";
import { nameOf, resultOf, startOf, stateOf } from "./wording.js";

const NODES = { start: "Start up", trigger: "Fetch what is new", executor: "Judge and act", resume: "Pick up again", completer: "Finish", answers: "Wait for your answers" };
const KINDS = { node: ["Stage", "blue"], model: ["Model turn", "violet"], tool: ["Tool call", "teal"], wait: ["Waiting", "amber"] };
const PLACES = { imap: "mailbox", maildir: "mailbox", graph: "mailbox", folder: "tickets folder", github: "GitHub", pulls: "GitHub", linear: "Linear", slack: "Slack", freeform: "tool server" };
/** A wait of hours would squeeze the work into nothing, so it gets this much of the work's width. */
const WAIT_SHARE = 0.15;
const HOUR_MS = 3600000;

const length = (ms) => (ms < HOUR_MS ? duration(ms) : ms < 48 * HOUR_MS ? `${(ms / HOUR_MS).toFixed(1)} h` : `${Math.round(ms / 24 / HOUR_MS)} days`);

/** Its name, and what there is to add. */
function wordsFor({ kind, name, place, items, times }) {
  const many = items > 0 && counted(items, "item");
  if (!name) return [counted(times, `more ${KINDS[kind][0].toLowerCase()}`), "added up"];
  if (kind === "node" || kind === "wait") return [NODES[name] ?? name, many];
  if (kind === "model") return place ? [name, place] : ["The local judge", many];
  if (place === "gate") return ["The acting tool", items > 0 && `${number(items)} let through`];
  if (place.startsWith("server:")) return [name, place.slice("server:".length)];
  return [name === "call" ? "Make the call" : capital(describe(name).name), many, PLACES[place] ?? place];
}

function endingOf({ kind, ending }, status) {
  if (ending === "failed") return badge("Failed", "red");
  if (ending === "held") return badge("Held back", "amber");
  if (ending !== "unfinished") return null;
  return status === (kind === "wait" ? "needs_you" : "running") ? badge("Now", "blue") : badge("Cut off");
}

function waterfall({ spans, status }) {
  const wait = spans.find((span) => span.kind === "wait") ?? { start_ms: Infinity, ms: 0 };
  const isAfter = (span) => span.start_ms > wait.start_ms;
  const worked = (span) => span.start_ms - (isAfter(span) ? wait.ms : 0);
  const work = Math.max(1, ...spans.map((span) => worked(span) + (span === wait ? 0 : span.ms)));
  const gap = spans.includes(wait) ? work * WAIT_SHARE : 0;
  const share = (ms) => `${(100 * ms) / (work + gap)}%`;
  const rows = spans.map((span) => {
    const [name, ...notes] = wordsFor(span);
    const [kind, tone] = KINDS[span.kind];
    const style = { "--from": share(worked(span) + (isAfter(span) ? gap : 0)), "--length": share(span === wait ? gap : span.ms) };
    const tokens = span.input_tokens + span.output_tokens > 0;
    return [
      h("div.step", { "data-kind": span.kind }, h("bdi", name), " ", h("span.small", notes.filter(Boolean).join(", ")), " ", endingOf(span, status)),
      h("div.track", { role: "img", "aria-label": `${kind}, from ${length(span.start_ms)}` }, h("i", { style, "data-kind": span.kind, "data-tone": span.ending === "failed" ? "red" : tone })),
      span.ending === "unfinished" && !span.ms ? "" : length(span.ms),
      tokens && `${number(span.input_tokens)} / ${number(span.output_tokens)}`,
      tokens && usd(span.usd),
    ];
  });
  const columns = ["Step", "When", "Time>", "Tokens in / out>", "Cost>"].slice(0, rows.some((row) => row[3]) ? 5 : 3);
  const key = Object.values(KINDS).map(([name, tone]) => h("span.small", h("i", { "data-tone": tone }), name));
  return h("div.waterfall.stack", table("Timeline", columns, rows.map((row) => row.slice(0, columns.length))), h("div.controls.key", { "aria-hidden": true }, key));
}

function draw(run) {
  const problems = [run.error, ...run.problems, run.model_trouble && `It went on without the hosted model. ${run.model_trouble}`].filter(Boolean);
  const cost = run.usage.calls ? `about ${usd(run.usage.usd)} for ${counted(run.usage.calls, "hosted call")}` : "no cost";
  return [
    card(
      [nameOf(run), run.status === "needs_you" && link("Answer", "activity", {}, { class: "button" }), stateOf(run)],
      h("div", h("p", `${resultOf(run)}.`), h("p.soft", [startOf(run), run.ms > 0 && `${length(run.ms)} of work`, cost].filter(Boolean).join(" · "))),
      problems.map((text) => h("p.failure", h("bdi", withFixes(text)))),
    ),
    card("Timeline", run.spans ? waterfall(run) : empty("This run has no timeline", "It was made by another version of Handoff, or has only just begun.")),
  ];
}

/** An action outlasts its run, and still links to it. */
function unlessGone(error) {
  if (!error.message.startsWith("There is no run ")) throw error;
  return null;
}

const gone = () =>
  card(null, empty("There is no record of this run", ["Old runs are trimmed after the days of history in ", link("Settings", "settings"), ". Their actions are kept."]));

/** Live, for any page. */
export function runInspector(runId) {
  async function undoAll() {
    if (await confirm("Undo this run?", "All that it did alone is taken back, and counts as a mistake to learn from.", "Undo it all")) return (await call("undo", { run: runId })).reply;
  }

  const all = button("Undo it all", undoAll, { hidden: true });
  const did = card(["What it did alone", all], doneList(() => ({ run: runId }), () => h("p.soft", "Nothing.")));
  did.hidden = true;
  const load = () => withStyle("pages/runs/waterfall.css", call("inspect_run", { run: runId }).catch(unlessGone));
  const reveal = (run) => {
    [did.hidden, all.hidden] = [false, !run?.handled];
    return run ? draw(run) : gone();
  };
  return h("div.stack", region(load, reveal, { on: ["changed", "run", "node", "tool"] }), did);
}
