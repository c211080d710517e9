// Actions as rows: what, who decided and why, and the way back.

import { describe, stands } from "../../../actions.js";
import { call } from "../../daemon.js";
import { capital, moment } from "../../format.js";
import { link, withStyle } from "../../navigation.js";
import { badge, button, h, shown } from "../../parts.js";
import { paged } from "./paged.js";

export const DECIDERS = { person: ["You", "amber"], rule: ["A rule", "teal"], model: ["The model", "violet"] };
const STATES = {
  queued: ["On its way to the cloud", "blue"],
  intended: ["Under way", "blue"],
  undoing: ["Being undone", "blue"],
  undone: ["Undone"],
  gone: ["Already gone"],
  failed: ["Failed", "red"],
};

const canUndo = (action) => stands(action) && action.action !== "call";

function origins({ at, decided_by, workflow, workflow_name, rule, rule_reading, cause }, inRun) {
  const itsRule = { search: rule_reading, workflow };
  const parts = shown([
    capital(moment(at)),
    !inRun && h("bdi", workflow_name ?? "A removed workflow"),
    !inRun && decided_by !== "person" && link("See the run", "runs", { run: cause }),
    rule && (rule_reading ? link("See the rule", "rules", itsRule, { title: rule_reading }) : "By a rule since forgotten"),
  ]);
  return h("p.small", parts.map((part, at) => [at > 0 && " · ", part]));
}

function row(action, inRun) {
  const subject = action.subject || "(no subject)";
  const [who, tone] = DECIDERS[action.decided_by];
  const undo = async () => (await call("undo", { action: action.id })).reply;
  return h(
    "li.action",
    { tabindex: -1, "data-id": action.id, "data-state": action.state },
    h("div.verdict", h("p.strong", { dir: "auto" }, capital(describe(action.action).done)), badge([h("span.unseen", "Decided by "), who], tone)),
    h(
      "div",
      h("p.clipped", { title: `${subject}\n${action.sender}` }, h("bdi.strong", subject), " ", h("bdi.small", action.sender)),
      h("p.soft", { dir: "auto" }, action.why),
      action.detail && (action.action === "call" ? h("pre", { tabindex: 0 }, action.detail) : h("p.small", "Result: ", h("bdi", action.detail))),
      origins(action, inRun),
    ),
    canUndo(action) ? button("Undo", undo, { "aria-label": `Undo: ${subject}` }) : STATES[action.state] && badge(...STATES[action.state]),
  );
}

/** `wanted()` gives the arguments of `activity`, and `none()` the empty state. */
export function doneList(wanted, none) {
  const load = (page) => withStyle("pages/activity/done.css", call("activity", { ...wanted(), ...page }));
  return paged(load, (actions) => {
    const list = h("ul.rows", { "aria-label": "Actions" }, actions.map((action) => row(action, Boolean(wanted().run))));
    // There is no redo, so the keyboard stays with its action and never slips to another's Undo.
    const held = document.activeElement.closest("li.action")?.dataset.id;
    if (held) queueMicrotask(() => ([...list.children].find((each) => each.dataset.id === held) ?? list.parentElement)?.focus({ preventScroll: true }));
    return actions.length ? list : none();
  });
}
