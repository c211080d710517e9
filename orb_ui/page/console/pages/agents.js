// The list of agents. With `?agent=ID`, one of them and its workbench.

import { call } from "../daemon.js";
import { withFixes } from "../fixes.js";
import { counted } from "../format.js";
import { go, link } from "../navigation.js";
import { badge, button, card, confirm, empty, facts, h, heading, toast } from "../parts.js";
import { region } from "../region.js";
import { chooseWorkflows, editAgent } from "./agents/editor.js";
import { modelNeeded, workbench } from "./agents/workbench.js";

const row = ({ id, name, prompt, skills, workflows, lacks }) =>
  h(
    "li.spread",
    h("div", link(name, "agents", { agent: id }, { class: "strong agent-name", dir: "auto" }), h("p.soft.clipped", { dir: "auto" }, prompt)),
    h(
      "div.controls",
      lacks && badge("Lacks a tool server", "amber"),
      skills.length > 0 && badge(counted(skills.length, "skill")),
      workflows.length > 0 && badge(`In ${counted(workflows.length, "workflow")}`, "blue"),
    ),
  );

async function create() {
  const made = await editAgent();
  if (made) await go("agents", { agent: made.id });
}

async function remove({ id, name, workflows }) {
  const used = workflows.length ? ` ${workflows.join(", ")} will go on without it.` : "";
  if (!(await confirm(`Remove ${name}?`, `Its skills stay, and so does the record of what it did.${used}`, "Remove"))) return;
  await call("remove_agent", { agent: id, force: workflows.length > 0 });
  await go("agents");
  toast(`Removed ${name}.`);
}

const about = ({ prompt, model, tools, skills, workflows, lacks }) =>
  card(
    null,
    facts({
      Instructions: h("p.agent-prompt", { dir: "auto" }, prompt),
      Model: model || "The one in Settings",
      Tools: tools.join(", ") || "None",
      Skills: skills.length ? skills.map((skill, at) => [at > 0 && ", ", link(skill, "skills", { skill })]) : "None",
      "Used by": workflows.join(", ") || "No workflow yet",
    }),
    lacks && h("p.caution", withFixes(lacks)),
  );

function oneAgent(id) {
  // The heading is outside the region, so that the page has one while it loads or fails.
  const load = () => call("show_agent", { agent: id });
  const edit = button("Edit", async () => (await editAgent(await load())) && "Saved. It counts from the next run.");
  const top = heading("Agent", null, button("Use in a workflow", () => chooseWorkflows(id)), edit, button("Remove", async () => remove(await load()), { kind: "danger" }));
  const bench = h("div.stack", { hidden: true }, workbench(id));
  function draw(agent) {
    top.querySelector("h1").textContent = agent.name;
    bench.hidden = false;
    return about(agent);
  }
  return [h("p", link("‹ All agents", "agents")), top, region(load, draw), bench];
}

export default function agents({ agent }) {
  if (agent) return oneAgent(agent);
  const none = () => empty("No agents yet", "Make one for a kind of work, such as research or answering customers. Try it out here, then give it to a workflow.");
  const load = () => Promise.all([call("agents"), call("settings")]);
  const draw = ([found, settings]) => [modelNeeded(settings), card(null, found.length ? h("ul.rows", found.map(row)) : none())];
  return [
    heading("Agents", "An agent has its own instructions, model, tools and skills. Any workflow can use one.", button("New agent", create, { kind: "primary" })),
    region(load, draw, { on: ["changed", "settings"] }),
  ];
}
