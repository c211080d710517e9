// Switching the chore on, its first run, and that run's questions.

import { call, listen } from "../../daemon.js";
import { withFixes } from "../../fixes.js";
import { counted, moment } from "../../format.js";
import { button, card, h, shown } from "../../parts.js";
import { region } from "../../region.js";
import { waitingCard } from "../activity/waiting.js";
import { liveSwitch } from "../connections/controls.js";
import { saying } from "./chore.js";
import { keepQuiet } from "./spell.js";

const NODES = { trigger: "Fetching what is new…", executor: "Judging each one…", completer: "Finishing…" };

const offer = (name, label, hint, settings) => liveSwitch(label, settings[name], (value) => call("set_setting", { name, value }), { hint });

const offers = (settings) => [
  offer("start_at_login", "Start when I log in", "Chores run only while Handoff does. It waits in the tray.", settings),
  offer("hands_free", "Hands-free", `Keeps the microphone open for “${settings.wake_word}”, which is listened for on this computer.`, settings),
];

function outcome({ items, handled, asked, held, error, template }, { next, active }) {
  const counts = [`${handled} handled alone`, `${asked} for you`, held && `${held} left untouched`].filter(Boolean).join(", ");
  return [
    (items > 0 || !error) && h("p.strong", items ? `${counted(items, template === "inbox" ? "new message" : "new item")}: ${counts}.` : "There was nothing new this time."),
    error && h("p.unused", withFixes(error)),
    asked > 0 && h("p.soft", "Each answer teaches me, so I ask less next time."),
    active && h("p.soft", next ? `The chore is on. Its next run: ${moment(next)}.` : "The chore is on."),
  ];
}

export default function start({ setup, footer, finish, turnTo }) {
  const progress = h("p.loading", "Starting…");
  const switches = card("", region(() => call("settings"), offers, { on: ["settings"] }));
  const questions = h("div", { hidden: true });
  const slot = h("div.controls");
  let running = false;

  async function run(before) {
    await before();
    running = true;
    progress.textContent = "Starting…";
    state.refresh();
    await call("run", { workflow: setup.workflow }).finally(() => {
      running = false;
      return state.refresh();
    });
    // The button that had the keyboard has gone.
    if (questions.isConnected) state.focus();
  }

  async function load() {
    const [workflows, runs] = await Promise.all([call("workflows"), call("runs")]);
    const workflow = workflows.find(({ id }) => id === setup.workflow);
    if (!workflow) throw new Error("That chore has been removed. Go back, and pick one.");
    const own = runs.filter((each) => each.workflow === workflow.id);
    return { workflow, last: own[0], count: own.length, busy: running || own[0]?.status === "running" };
  }

  function draw({ workflow, last, count, busy }) {
    const [ran, isOn] = [Boolean(last) && !busy, workflow.active || !workflow.triggered];
    const switchOn = () => isOn || call("edit_workflow", { workflow: workflow.id, active: true });
    if (ran && !questions.children.length) questions.append(waitingCard({ atOnce: 3 }));
    questions.hidden = !questions.children.length;
    done.hidden = !ran;
    later.hidden = ran || busy;
    own.hidden = !(ran && setup.sample);
    const failed = last?.status === "failed";
    const main = !busy && (!ran || failed || !isOn) && button(failed ? "Try again" : isOn ? "Run it now" : "Switch it on and run it", () => run(switchOn), { kind: "primary" });
    const hadFocus = slot.contains(document.activeElement);
    slot.replaceChildren(...shown(main));
    if (hadFocus) state.focus();
    done.classList.toggle("primary", !main);
    if (busy) return card("", saying(progress));
    const tomorrow = setup.sample && count === 1 && !main && button("Bring the next morning's mail", () => run(() => call("more_sample")));
    return card("", saying(ran ? outcome(last, workflow) : h("p", { dir: "auto" }, workflow.reading)), h("div.controls.end", tomorrow));
  }

  const done = button("Go to the overview", finish, { kind: "primary", hidden: true });
  const later = button("Not now", finish, { kind: "plain", hidden: true });
  const own = button("Connect my own mail", () => turnTo("mail"), { hidden: true });
  const state = region(load, draw, { on: ["run", "changed"] });
  Object.assign(state, { tabIndex: -1, ariaLive: "polite" });
  listen(state, ["node", "tool"], ({ type, node, state: phase, action, count }) => {
    if (type === "tool") progress.textContent = `Acting on what it is sure of (${action}: ${count})…`;
    else if (phase === "started") progress.textContent = NODES[node] ?? progress.textContent;
  });
  // The questions are on this page, so the orb need not open over it.
  keepQuiet(state);
  return [state, questions, switches, footer(later, own, done, slot)];
}
