// Writing a skill. What is typed outlasts a refusal, and a visit to another page.

import { call } from "../../daemon.js";
import { download, field, form } from "../../forms.js";
import { go, link } from "../../navigation.js";
import { button, card, confirm, h, heading, toast } from "../../parts.js";
import { region } from "../../region.js";
import { diffView, historyCard } from "./history.js";

const STARTER = `---
name: my-skill
description: What this skill is for, and when an agent should use it.
---

Say how you want the task done, as you would to a new colleague.

- Keep it short and friendly.
- Start with what needs a decision.
`;
const HINT = "The name and description go between the two lines of dashes, and the instructions below them.";

/** Unsaved texts by skill, each with the version that it began from. */
const drafts = new Map();

export const savedWords = ({ id, version, changed }) => (changed ? `Saved ${id} as version ${version}.` : "Nothing has changed.");
const back = () => h("p", link("‹ All skills", "skills"));

/** `.follow(skill)` shows the latest text, unless the person has changed theirs. */
function editor(name, onSaved) {
  const text = field("Text of the skill", "text", { type: "area", rows: 16, class: "mono", hint: HINT });
  const clash = h("div.stack.clash", { hidden: true });
  let latest = null;
  const discard = button("Discard changes", () => {
    drafts.delete(name);
    follow(latest);
    text.control.focus();
  });

  function follow(skill) {
    latest = skill;
    const wanted = drafts.get(name)?.text ?? skill.text;
    if (text.control.value !== wanted) text.control.value = wanted;
    discard.hidden = !drafts.has(name);
    clash.hidden ||= discard.hidden;
  }

  text.control.addEventListener("input", () => {
    drafts.set(name, { version: latest.version, ...drafts.get(name), text: text.control.value });
    follow(latest);
  });

  /** Once they have seen the other change, saving again goes on top of it. */
  async function showClash(draft) {
    const diff = await call("compare_skill", { skill: name, old: draft.version });
    if (diff.new === draft.version) return;
    clash.replaceChildren(h("h2", "What changed while you were editing"), h("div.stack", diffView(diff)));
    clash.hidden = false;
    drafts.set(name, { text: text.control.value, version: diff.new });
  }

  async function save() {
    const draft = drafts.get(name) ?? latest;
    const request = { text: draft.text, name: "The text", skill: name || null, based_on: draft.version };
    const saved = await call("save_skill", request).catch(async (error) => {
      if (name && error.message.includes("changed meanwhile")) await showClash(draft);
      throw error;
    });
    // They may have typed on while it was being saved.
    if (name && text.control.value !== draft.text) drafts.set(name, { text: text.control.value, version: saved.version });
    else drafts.delete(name);
    follow(saved);
    await onSaved?.(saved);
    return savedWords(saved);
  }

  return Object.assign(card(null, form([text, clash], "Save", save, discard)), { follow });
}

export function newSkill() {
  const made = editor("", ({ id }) => go("skills", { skill: id }, { replace: true }));
  made.follow({ text: STARTER, version: 0 });
  return [back(), heading("New skill", "Change the name, the description and the instructions, then save."), made];
}

async function remove(name) {
  const { agents } = await call("show_skill", { skill: name });
  const used = agents.length ? ` It will be taken away from ${agents.join(", ")}.` : "";
  if (!(await confirm(`Remove ${name}?`, `All its versions go with it.${used}`, "Remove"))) return;
  await call("remove_skill", { skill: name, force: agents.length > 0 });
  drafts.delete(name);
  await go("skills");
  toast(`Removed ${name}.`);
}

export function oneSkill(name) {
  const load = () => call("show_skill", { skill: name });
  const made = editor(name);
  const rest = h("div.stack", { hidden: true }, made, historyCard(name, () => drafts.has(name)));
  function draw(skill) {
    made.follow(skill);
    rest.hidden = false;
    const used = skill.agents.length ? `Used by ${skill.agents.join(", ")}.` : ["No agent uses it yet. Give it to one under ", link("Agents", "agents"), "."];
    return [
      h("p.soft", `Version ${skill.version}. `, used),
      skill.left_out.length > 0 && h("p.caution", `Left out: ${skill.left_out.join(", ")}. Handoff keeps only this text, and never runs a skill's scripts.`),
    ];
  }
  const exported = button("Export", async () => download("SKILL.md", (await load()).text));
  return [back(), heading(name, null, exported, button("Remove", () => remove(name), { kind: "danger" })), region(load, draw), rest];
}
