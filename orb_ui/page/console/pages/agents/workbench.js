// Runs an agent on a prompt, and shows its result, what it wants to do, and each step.

import { call } from "../../daemon.js";
import { withFixes } from "../../fixes.js";
import { counted, duration, usd } from "../../format.js";
import { field, form } from "../../forms.js";
import { link, useStyle } from "../../navigation.js";
import { badge, card, h, shown } from "../../parts.js";
import { region } from "../../region.js";
import { questionRow } from "../activity/question.js";

await useStyle("pages/activity/waiting.css");

const ENDINGS = { held: ["Held for you", "amber"], failed: ["Failed", "red"] };

/** Each agent's last prompt and run, for someone who goes to change a skill and comes back. */
const latest = new Map();

export const modelNeeded = ({ model }) =>
  model === "none" && h("p.caution", "An agent needs a hosted model, and none is chosen. Choose one in ", link("Settings", "settings"), ".");

function step({ kind, name, arguments: sent, text, ending, ms, input_tokens, output_tokens, usd: cost }) {
  const isTurn = kind === "model";
  const figures = [duration(ms), isTurn && counted(input_tokens + output_tokens, "token"), isTurn && usd(cost)];
  const title = h("p.trace-title", badge(isTurn ? "Model" : "Tool", isTurn ? "violet" : "teal"), h("bdi.strong.clipped", name), ENDINGS[ending] && badge(...ENDINGS[ending]));
  const detail = (label, content) => content && h("div.trace-detail", h("span.small", label), h("pre", { dir: "auto" }, content));
  return h(
    "li.trace-step",
    h("div.spread", title, h("p.small.figure", shown(figures).join(" · "))),
    isTurn ? text && h("p.agent-words", { dir: "auto" }, text) : [detail("Sent", sent !== "{}" && sent), detail("Result", text)],
  );
}

/** The same questions as in the orb, so one that is answered there closes here. */
function heldCalls(waiting) {
  const list = h("ul.rows", { "aria-label": "Held calls" });
  const rows = new Map();
  function draw({ questions }) {
    const open = new Map(questions.filter(({ id }) => waiting.includes(id)).map((each) => [each.id, each]));
    for (const [id, question] of open) {
      if (!rows.has(id)) list.append(rows.set(id, questionRow(question, { refresh: batch.refresh, isSteady: () => true })).get(id).element);
      else if (!rows.get(id).open && !rows.get(id).busy) rows.get(id).ask(question);
    }
    for (const [id, row] of rows) if (!open.has(id) && row.open && !row.busy) row.close("That has been dealt with.");
    return ![...rows.values()].some((row) => row.open) && h("p.small", "Nothing more waits. What was done is under ", link("Activity", "activity"), ".");
  }
  // An answer changes its row after the batch has changed, so the same batch is drawn again.
  const batch = region(async () => ({ ...(await call("batch")), at: performance.now() }), draw);
  return h("section.card.waiting", h("h2", "It asks before it changes anything"), list, batch);
}

function outcome({ id, result, error, steps, waiting, usd: cost }) {
  const words = error ? h("p.failure", { role: "alert" }, h("span", withFixes(error))) : h("p.agent-words", { dir: "auto" }, result || "It had nothing to report.");
  const total = h("span.small", `${duration(steps.reduce((sum, each) => sum + each.ms, 0))} · ${usd(cost)}`);
  return [
    card("Result", words),
    waiting.length > 0 && heldCalls(waiting),
    steps.length > 0 && card(["Trace", total, link("See the run", "runs", { run: id })], h("ol.rows", { "aria-label": "Steps" }, steps.map(step))),
  ];
}

export function workbench(agent) {
  if (!latest.has(agent)) latest.set(agent, { prompt: "", run: null, working: false });
  const kept = latest.get(agent);
  const hint = "This is a real run. The agent reads freely, and anything that could change something waits for you.";
  const prompt = field("What should it do?", "prompt", { type: "area", value: kept.prompt, required: true, hint });
  const results = h("div.stack.agent-results", { tabindex: -1 });
  const working = () => h("p.loading", { role: "status" }, "The agent is working…");
  kept.show = () => results.replaceChildren(...shown(kept.working ? working() : kept.run && outcome(kept.run)));
  kept.show();
  prompt.control.addEventListener("input", () => (kept.prompt = prompt.control.value));

  async function run(values) {
    if (kept.working) return "It is still working on the last prompt.";
    Object.assign(kept, { run: null, working: true }).show();
    try {
      kept.run = await call("run_agent", { agent, ...values });
    } finally {
      Object.assign(kept, { working: false }).show();
    }
    if (document.activeElement === prompt.control) return;
    results.focus({ preventScroll: true });
    results.scrollIntoView({ block: "start" });
  }

  const asking = h("div", { hidden: true }, form(prompt, "Run", run));
  function draw(settings) {
    asking.hidden = Boolean(modelNeeded(settings));
    return modelNeeded(settings);
  }
  return [card("Workbench", region(() => call("settings"), draw, { on: ["settings"] }), asking), results];
}
