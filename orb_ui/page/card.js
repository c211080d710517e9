// The decision card: one question of the batch.

import { withKeys } from "./actions.js";
import { byId, element, enter, write } from "./dom.js";
import { guessOf, isFromAgent, subjectsOf, titleOf } from "./questions.js";

let drawn = { id: null, json: "" };

function optionButton({ label, name, key }, suggestion) {
  const button = element("button", "", { "data-action": label, title: name });
  button.append(element("span", name));
  if (key) {
    button.setAttribute("aria-keyshortcuts", key);
    button.append(element("kbd", key, { "aria-hidden": "true" }));
  }
  button.classList.toggle("suggested", label === suggestion);
  return button;
}

function drawMessage(question) {
  const name = question.sender_name || question.sender.split("@")[0] || "Unknown sender";
  const title = titleOf(question);
  const grouped = question.decisions.length > 1;
  write("initial", name.match(/[\p{L}\p{N}]/u)?.[0].toUpperCase() ?? "?");
  write("sender-name", name);
  // Anyone can choose any name, so the address is always there too.
  const [, mailbox, domain = ""] = question.sender.match(/^(.*?)(@[^@]*)?$/s);
  write("mailbox", mailbox === name && !question.mail ? "" : mailbox);
  write("domain", domain);
  byId("from").title = question.sender;
  write("subject", title);
  byId("subject").title = grouped ? "" : title;
  write("excerpt", grouped ? "" : question.details || question.excerpt);
  byId("excerpt").classList.toggle("whole", Boolean(question.details));
  byId("subjects").replaceChildren(...subjectsOf(question).map((text) => element("li", text, { dir: "auto" })));
}

function drawDoubt(question) {
  const { words, percent } = guessOf(question);
  write("why", question.why);
  write("sure", words);
  byId("confidence").hidden = percent === null;
  byId("confidence").style.setProperty("--sure", `${percent ?? 0}%`);
}

function drawOptions(question) {
  const { options, suggestion } = question;
  const group = byId("options");
  const focused = group.contains(document.activeElement) && document.activeElement.dataset.action;
  const buttons = withKeys(options).map((option) => optionButton(option, suggestion));
  group.replaceChildren(...buttons);
  const fromAgent = isFromAgent(question);
  group.classList.toggle("roomy", fromAgent || [2, 4].includes(options.length));
  byId("card").classList.toggle("from-agent", fromAgent);
  for (const part of [byId("doubt"), byId("original"), byId("always").parentElement]) part.hidden = fromAgent;
  if (focused) (buttons.find((button) => button.dataset.action === focused) ?? buttons[0])?.focus();
}

export function drawCard({ questions, index, answered, always, changing }, visible) {
  const question = visible ? questions[index] : undefined;
  const position = `${answered.length + index + 1} of ${answered.length + questions.length}`;
  byId("card").hidden = !question;
  byId("card").setAttribute("aria-busy", changing);
  byId("always").checked = always;
  const json = JSON.stringify(question);
  if (question && json !== drawn.json) {
    drawMessage(question);
    drawDoubt(question);
    drawOptions(question);
  }
  if (question?.id !== drawn.id) {
    const parts = ["sender-name", "subject", "sure"].map((id) => byId(id).textContent);
    write("announcement", question ? `Question ${position}, from ${parts.join(". ")}.` : "");
    byId("message").scrollTop = 0;
    enter(byId("from"), byId("message"));
  }
  drawn = { id: question?.id, json };
  write("position", position);
  // Not `disabled`, which would drop the keyboard's place at either end.
  byId("previous").setAttribute("aria-disabled", index <= 0);
  byId("next").setAttribute("aria-disabled", index >= questions.length - 1);
}
