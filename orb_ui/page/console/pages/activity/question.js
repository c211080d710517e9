// One question of the waiting card. Once answered it keeps its place and its height.

import { describe } from "../../../actions.js";
import { guessOf, isFromAgent, subjectsOf, titleOf } from "../../../questions.js";
import { call } from "../../daemon.js";
import { field, form } from "../../forms.js";
import { badge, button, dialog, h, shown, toast } from "../../parts.js";

function message(question) {
  const { sender, sender_name, decisions, details, excerpt, held } = question;
  const grouped = decisions.length > 1;
  const title = titleOf(question);
  return [
    h("div.spread", h(isFromAgent(question) ? "h3" : "h3.clipped", { dir: "auto", title }, title), held && badge("Left unasked")),
    // Anyone can choose any name, so the address is always there too.
    h("p.small.sender", sender_name && sender_name !== sender && h("bdi.clipped", sender_name), h("bdi", sender)),
    grouped && h("ul.soft", subjectsOf(question).map((text) => h("li.clipped", { dir: "auto" }, text))),
    !grouped && (details ? h("pre", details) : excerpt && h("p.excerpt", { dir: "auto" }, excerpt)),
  ];
}

const doubt = (question) => h("p.small", h("span.guess", `${guessOf(question).words}.`), " ", h("bdi", question.why));

/** `isSteady()` says whether the list has stood still for long enough to aim a click at it. */
export function questionRow(first, { refresh, isSteady }) {
  const element = h("li.question", { tabindex: -1 });
  const words = h("div.words");
  const answers = h("div.answers");
  const row = { element, question: first, open: true, busy: false, ask, close };
  element.append(words, answers);

  // Focus goes to the row, where Enter does nothing, and never on to another button.
  function swap(...controls) {
    if (element.contains(document.activeElement)) element.focus({ preventScroll: true });
    answers.replaceChildren(...shown(controls));
    element.dataset.open = row.open;
  }

  async function change(work) {
    if (row.busy) return;
    row.busy = true;
    try {
      await work();
    } finally {
      row.busy = false;
      refresh();
    }
  }

  async function answer(action, always) {
    const { asks } = describe(action);
    const decide = (more) => call("decide", { decisions: row.question.decisions, action, always, ...more });
    const withWords = (done) => form(field("Your words", "words", { required: true }), "Send", async (given) => done(await decide(given)));
    const decided = await (asks ? dialog(asks, withWords) : decide());
    if (!decided) return;
    const { applied, reply } = decided;
    if (applied.length && applied.length < row.question.decisions.length) toast(reply);
    const undo = () => change(() => call("undo", { decision: applied[0] }).then(({ undone, reply }) => (undone.length ? ask(row.question) : toast(reply))));
    close(reply, applied.length > 0 && action !== "call" && button("Undo", undo, { kind: "plain" }));
  }

  function ask(question) {
    Object.assign(row, { question, open: true });
    const fromAgent = isFromAgent(question);
    const always = h("input", { type: "checkbox", role: "switch" });
    const option = (action) =>
      button(describe(action).name, () => change(() => answer(action, always.checked)), { kind: action === question.suggestion ? "suggested" : "" });
    const original = async () => (await call("open_original", { decision: question.id })).reply;
    words.replaceChildren(...shown([message(question), !fromAgent && doubt(question)]));
    swap(
      h("div.controls", question.options.map(option)),
      !fromAgent && h(
        "div.controls",
        h("label.always", { title: "Do the same with ones like this from now on" }, always, "Always"),
        !question.details && button("Open", original, { kind: "plain", "aria-label": "Open the original" }),
      ),
    );
  }

  function close(outcome, undo) {
    row.open = false;
    answers.style.minHeight = `${answers.offsetHeight}px`;
    swap(h("p.outcome", { role: "status", dir: "auto" }, outcome), undo);
  }

  element.addEventListener("click", (event) => event.detail && !isSteady() && event.stopPropagation(), { capture: true });
  ask(first);
  return row;
}
