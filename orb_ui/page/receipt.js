// The receipt: what was done alone, with undo for an item, a rule or a run.

import { describe } from "./actions.js";
import { byId, capital, element, moment, parent, whenChanged, write } from "./dom.js";

function heading(kind, { id, name, at, standing }, armed) {
  const title = parent("h3", [element("bdi", name), kind === "run" && element("span", ` · ${moment(at)}`)]);
  const text = armed === id ? `Really undo ${standing}?` : `Undo all ${standing}`;
  const undo = { class: armed === id ? "link armed" : "link", [`data-undo-${kind}`]: id, "aria-label": `${text}: ${name}` };
  return parent("div", [title, standing > 1 && element("button", text, undo)], { class: "group" });
}

function row({ id, decision, subject, sender, action, state, why }, opened) {
  const undone = state === "undone";
  const title = subject || "(no subject)";
  const deed = undone ? "Taken back" : capital(describe(action).done);
  const details = parent("details", [
    parent("summary", [element("bdi", title), element("span", `${deed} · ${sender}`)], { id: `line-${id}` }),
    element("p", why),
    element("button", "Open the original", { class: "link", "data-original": decision }),
  ]);
  details.open = opened.has(`line-${id}`);
  const undo = { class: "link", "data-undo-action": id, "aria-label": `Undo: ${title}` };
  return parent("li", [details, !undone && action !== "call" && element("button", "Undo", undo)], { class: undone ? "undone" : "" });
}

function groups(receipt, kind, rows, armed, opened) {
  const actions = receipt.actions.filter((action) => action[kind]);
  const listed = actions.slice(0, rows);
  const made = receipt[`${kind}s`].flatMap((group) => {
    const own = listed.filter((action) => action[kind] === group.id).map((action) => row(action, opened));
    return own.length ? [heading(kind, group, armed), parent("ul", own)] : [];
  });
  const left = actions.length - listed.length;
  if (left) made.push(element("button", `Show more (${left} left)`, { class: "link", "data-more": "" }));
  return made;
}

export const drawReceipt = whenChanged((receipt, grouping, rows, armed) => {
  const list = byId("receipt-groups");
  const stops = () => [...list.querySelectorAll("summary, li > button, .group > button, :scope > button")];
  const place = stops().indexOf(document.activeElement);
  const opened = new Set([...list.querySelectorAll("[open] summary")].map((summary) => summary.id));
  write("receipt-since", receipt ? `since ${moment(receipt.since)}` : "");
  write("receipt-summary", receipt?.summary ?? "");
  byId("grouping").hidden = !receipt?.rules.length;
  for (const button of byId("grouping").children) button.setAttribute("aria-pressed", button.dataset.grouping === grouping);
  list.replaceChildren(...(receipt ? groups(receipt, grouping, rows, armed, opened) : []));
  // The keyboard keeps its place, though the button that it was on may have gone.
  if (place >= 0) (stops()[place] ?? stops().pop() ?? byId("back")).focus({ preventScroll: true });
});
